package storage

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"batchwell/pipeline/fault"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/sync/errgroup"
)

// A globber matches a pattern one level at a time, listing only where it must.
type globber struct {
	table   *Table
	group   *errgroup.Group
	folders atomic.Int64

	mu      sync.Mutex
	matches []Row
}

func (g *globber) match(ctx context.Context, dir place, pattern string) error {
	if g.folders.Add(1) > g.table.tree.files.Max {
		return g.table.tree.files.Exceeded()
	}
	part, rest, _ := strings.Cut(pattern, "/")
	switch {
	case part == "**" || !doublestar.ValidatePattern(part): // braces may hold a slash
		return g.matchDeep(ctx, dir, pattern)
	case rest == "":
		return g.add(ctx, dir, partQuery(part), func(e *entry) (bool, error) { return true, e.problem })
	case !strings.ContainsAny(part, wildcards):
		return g.match(ctx, dir.child(part), rest)
	}
	return g.matchFolders(ctx, dir, part, rest)
}

func (g *globber) matchFolders(ctx context.Context, dir place, part, rest string) error {
	q := partQuery(part)
	q.foldersOnly = true
	q.progress = g.table.report
	var names []string
	err := dir.list(ctx, q, func(e entry) error {
		// A symlink that leads outside may stand for a folder of data.
		if e.Dir || errors.Is(e.problem, errLinkOutside) {
			names = append(names, e.name)
		}
		return g.table.tree.files.Check(int64(len(names)))
	})
	if err != nil && !errors.Is(err, errAbsent) {
		return about(dir.shown, err)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		inside := func() (err error) {
			defer fault.Recover(&err)
			return g.match(ctx, dir.child(name), rest)
		}
		if g.group.TryGo(inside) {
			continue
		}
		if err := inside(); err != nil {
			return err
		}
	}
	return nil
}

func (g *globber) matchDeep(ctx context.Context, dir place, pattern string) error {
	parts := strings.Split(pattern, "/")
	filesOnly := parts[len(parts)-1] == "**"
	q := query{prefix: literalPrefix(parts[0]), deep: true, skip: func(name string) bool {
		spelledOut := func(part string) bool { return matchesPart(part, name) }
		return IsHidden(name) && !slices.ContainsFunc(parts, spelledOut)
	}}
	return g.add(ctx, dir, q, func(e *entry) (bool, error) {
		if e.Dir && e.problem != nil {
			return false, e.problem
		}
		if e.Dir && filesOnly || !doublestar.MatchUnvalidated(pattern, e.relativePath()) {
			return false, nil
		}
		return true, e.problem
	})
}

func (g *globber) add(ctx context.Context, dir place, q query, wanted filter) error {
	rows, err := g.table.gather(ctx, dir, q, wanted)
	if err != nil && !errors.Is(err, errAbsent) {
		return about(dir.shown, err)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.matches = append(g.matches, rows...)
	return g.table.tree.files.Check(int64(len(g.matches)))
}

func partQuery(part string) query {
	return query{prefix: literalPrefix(part), skip: func(name string) bool { return !matchesPart(part, name) }}
}

func matchesPart(part, name string) bool {
	if IsHidden(name) && !IsHidden(part) {
		return false
	}
	return doublestar.MatchUnvalidated(part, name)
}

func literalPrefix(part string) string {
	i := strings.IndexAny(part, wildcards)
	if i >= 0 {
		return part[:i]
	}
	return part
}
