package storage

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/sync/errgroup"

	"batchwell/pipeline/fault"
)

const (
	wildcards       = `*?[{\`
	maxPattern      = 4096
	maxAlternatives = 4096
	globWorkers     = 16 // each listing of a store waits a round trip
)

// Matches is what a pattern names.
type Matches struct {
	// Rows are sorted by path, within each number of a range.
	Rows []Row
	// Pattern starts as the rows' paths do. It is empty if there is a file or folder of that very name.
	Pattern string
}

// Glob gives the file or folder with exactly this name or, if there is none,
// those that match it as a pattern. Wildcards skip hidden names, and a final **
// matches files only. Matching nothing is an error, as is a gap in a range.
func (t *Table) Glob(ctx context.Context, pattern string) (Matches, error) {
	if len(pattern) > maxPattern {
		return Matches{}, badPattern(pattern, "is longer than any path")
	}
	matches, err := t.glob(ctx, pattern, true)
	if err != nil {
		return Matches{}, explainNoMatch(ctx, err)
	}
	if !hasRange(matches.Pattern) {
		matches.Rows = t.sort(matches.Rows)
	}
	return matches, nil
}

// glob leaves the rows unsorted, so that several can run at once.
func (t *Table) glob(ctx context.Context, pattern string, withRanges bool) (Matches, error) {
	at, err := t.tree.locate(ctx, pattern)
	if err != nil {
		return Matches{}, err
	}
	row, err := t.addNamed(ctx, at)
	if err == nil {
		return Matches{Rows: []Row{row}}, nil
	}
	if !errors.Is(err, errAbsent) {
		return Matches{}, about(at.shown, err)
	}
	base, rest, err := t.tree.splitPattern(ctx, pattern, at)
	if err != nil {
		return Matches{}, err
	}
	matches := Matches{Pattern: join(base.shown, rest)}
	switch {
	case withRanges && hasRange(rest):
		matches.Rows, err = t.globRange(ctx, pattern)
	case strings.ContainsAny(rest, wildcards):
		matches.Rows, err = t.expand(ctx, base, rest)
	}
	if err == nil && len(matches.Rows) == 0 {
		err = &noMatch{base, rest}
	}
	return matches, err
}

func (t *Table) addNamed(ctx context.Context, at place) (Row, error) {
	info, inStore, err := at.find(ctx)
	if err != nil {
		return 0, err
	}
	t.report(1)
	unresolved := info.store.locate(inStore)
	dir, name := splitPath(at.shown)
	location, _ := splitPath(unresolved)
	parent, err := t.addParent(parentFolder{dir, location, info.store})
	if err != nil {
		return 0, err
	}
	return t.add(parent, &entry{Info: info, name: name, linked: info.location != unresolved})
}

// splitPattern gives the folder where a pattern starts and the rest of it. The
// folder is located anew, as an absolute path to it may be ambiguous in the tree.
func (t *Tree) splitPattern(ctx context.Context, pattern string, at place) (base place, rest string, err error) {
	if !isAbsolute(pattern) {
		return place{mounts: at.mounts, watch: at.watch}, at.name, nil
	}
	m := at.mounts[0]
	rest, _ = beneath(m.name, at.name)
	top := strings.TrimSuffix(cleanAbsolute(pattern), rest)
	literal := rest[:strings.LastIndex(literalPrefix(rest), "/")+1]
	base, err = t.locate(ctx, top+literal)
	return base, rest[len(literal):], err
}

func (t *Table) expand(ctx context.Context, base place, pattern string) ([]Row, error) {
	if err := checkPattern(pattern); err != nil {
		return nil, err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(globWorkers)
	g := &globber{table: t, group: group}
	group.Go(func() (err error) {
		defer fault.Recover(&err)
		return g.match(ctx, base, pattern)
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return g.matches, nil
}

func checkPattern(pattern string) error {
	if !doublestar.ValidatePattern(pattern) {
		return badPattern(pattern, "has an unclosed [ or {")
	}
	alternatives := 1
	for _, group := range strings.Split(pattern, "{")[1:] {
		alternatives *= strings.Count(group, ",") + 1
		if alternatives > maxAlternatives {
			return badPattern(pattern, "has too many {a,b} alternatives")
		}
	}
	return nil
}

var patternMarks = regexp.MustCompile(`[][*?{}\\]`)

// EscapePattern gives the pattern that matches just this name.
func EscapePattern(name string) string { return patternMarks.ReplaceAllString(name, `\$0`) }

func badPattern(pattern, why string) error {
	return fault.New(fault.Invalid, "bad_pattern", "the pattern %s %s", fault.Quote(pattern), why).
		WithHint(`patterns take *, **, ?, [a-z], {a,b} and {000..099}; a backslash makes the next character plain`)
}
