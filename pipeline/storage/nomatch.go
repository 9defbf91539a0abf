package storage

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"batchwell/pipeline/fault"
)

// A hint is not worth a long listing.
const (
	hintTimeout  = 2 * time.Second
	maxHintNames = 10_000
)

// noMatch is the error of a pattern that matches nothing, before it has been worded.
type noMatch struct {
	base    place
	pattern string
}

func (n *noMatch) Error() string { return "no match" }

func (n *noMatch) shown() string { return join(n.base.shown, n.pattern) }

// explainNoMatch says what the deepest existing folder of the pattern holds instead. Other errors pass through.
func explainNoMatch(ctx context.Context, err error) error {
	n, ok := errors.AsType[*noMatch](err)
	if !ok {
		return err
	}
	problem := notFound(n.shown()).At(fault.Place{File: n.shown()})
	if strings.ContainsAny(n.pattern, wildcards) {
		problem.Detail = "no file or folder matches " + fault.Quote(n.shown())
	}
	if len(n.base.mounts) == 0 {
		return problem.WithHint("the server has no data folders: start it with --data")
	}
	ctx, cancel := context.WithTimeout(ctx, hintTimeout)
	defer cancel()
	dir, wanted := deepestFolder(ctx, n.base, n.pattern)
	names := visibleNames(ctx, dir)
	if len(names) == 0 {
		return problem
	}
	where := "the top of the data folders"
	if dir.shown != "" {
		where = fault.Quote(dir.shown)
	}
	near := fault.Near(wanted, names)
	if near == "" {
		return problem.WithHint("%s holds %s", where, fault.List(names))
	}
	nearest := fault.Quote(join(dir.shown, near))
	return problem.WithHint("the nearest is %s; %s holds %s", nearest, where, fault.List(names))
}

func deepestFolder(ctx context.Context, dir place, pattern string) (deepest place, next string) {
	for {
		part, rest, more := strings.Cut(pattern, "/")
		if !more {
			return dir, part
		}
		info, err := dir.child(part).stat(ctx)
		if err != nil || !info.Dir {
			return dir, part
		}
		dir = dir.child(part)
		pattern = rest
	}
}

func visibleNames(ctx context.Context, dir place) []string {
	var names []string
	// The names found before any error still make a hint.
	_ = dir.list(ctx, query{skip: IsHidden}, func(e entry) error {
		if e.problem == nil {
			names = append(names, e.name)
		}
		if len(names) == maxHintNames {
			return errEnough
		}
		return nil
	})
	slices.Sort(names)
	return slices.Compact(names)
}
