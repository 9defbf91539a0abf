package storage

import (
	"cmp"
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"batchwell/pipeline/fault"
)

// namesAtOnce of a range are looked up together, so that a gap ends even the longest range soon.
const namesAtOnce = 256

// globRange spells out all of a pattern's braces, as a shell does. Each result must match.
func (t *Table) globRange(ctx context.Context, pattern string) ([]Row, error) {
	if err := checkPattern(pattern); err != nil {
		return nil, err
	}
	var rows []Row
	var names []string
	flush := func() error {
		found, err := t.globEach(ctx, names)
		rows = append(rows, found...)
		names = names[:0]
		return cmp.Or(err, t.tree.files.Check(int64(len(rows))))
	}
	var err error
	for name := range expandBraces(pattern) {
		names = append(names, name)
		if len(names) == namesAtOnce {
			err = flush()
		}
		if err != nil {
			return nil, explainGap(ctx, err, len(rows))
		}
	}
	err = flush()
	return rows, explainGap(ctx, err, len(rows))
}

// globEach gives the matches of patterns in their order, up to the first that fails.
func (t *Table) globEach(ctx context.Context, patterns []string) ([]Row, error) {
	matches := make([]Matches, len(patterns))
	errs := make([]error, len(patterns))
	var group errgroup.Group
	group.SetLimit(globWorkers)
	for i, pattern := range patterns {
		group.Go(func() error {
			defer fault.Recover(&errs[i])
			matches[i], errs[i] = t.glob(ctx, pattern, false)
			return nil
		})
	}
	_ = group.Wait() // the errors are in errs
	var rows []Row
	for i := range patterns {
		if errs[i] != nil {
			return rows, errs[i]
		}
		rows = append(rows, t.sort(matches[i].Rows)...)
	}
	return rows, nil
}

// explainGap words a name that is missing after others of its range were found.
func explainGap(ctx context.Context, err error, found int) error {
	gap, ok := errors.AsType[*noMatch](err)
	if !ok || found == 0 {
		return explainNoMatch(ctx, err)
	}
	return fault.New(fault.NotFound, "file_not_found", "the range names %s, which is missing",
		fault.Quote(gap.shown())).
		WithHint("restore it, end the range before it, or write * in place of the range to take what is there").
		At(fault.Place{File: gap.shown()})
}
