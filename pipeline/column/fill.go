package column

import (
	"context"
	"slices"
	"sort"

	"batchwell/pipeline/derived"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
	"batchwell/pipeline/stream"
)

// maxRun bounds the segments that are drafted at once.
const maxRun = 16

// Filler gets columns from the state folder, or else from the records.
type Filler struct {
	Scanner stream.Scanner
	Store   *derived.Store
}

// gap is adjacent segments that lack the same columns.
type gap struct {
	segments []segment
	columns  []*Column
}

func (g *gap) first() int64 { return g.segments[0].first }

func (g *gap) end() int64 { return g.segments[len(g.segments)-1].end }

func (g *gap) takes(s segment, columns []*Column) bool {
	adjacent := g.end() == s.first && slices.Equal(g.columns, columns)
	return adjacent && len(g.segments) < maxRun && s.end-g.first() <= segmentRecords
}

// Fill gives each column all its values. It reads a record at most once.
func (f Filler) Fill(ctx context.Context, source record.Source, columns []*Column) error {
	if len(columns) == 0 {
		return nil
	}
	var gaps []gap
	for _, s := range segmentsOf(source.Parts()) {
		missing, err := f.restore(s, columns)
		switch last := len(gaps) - 1; {
		case err != nil:
			return err
		case missing == nil:
		case last >= 0 && gaps[last].takes(s, missing):
			gaps[last].segments = append(gaps[last].segments, s)
		default:
			gaps = append(gaps, gap{[]segment{s}, missing})
		}
	}
	for i := range gaps {
		if err := f.close(ctx, source, &gaps[i]); err != nil {
			return err
		}
	}
	return nil
}

func (f Filler) restore(s segment, columns []*Column) (missing []*Column, err error) {
	for _, c := range columns {
		values, ok := f.Store.Load(s.key(c))
		if !ok {
			missing = append(missing, c)
			continue
		}
		if err := c.Take(s.first, values); err != nil {
			return nil, err
		}
	}
	return missing, nil
}

// close derives, stores and hands over what a gap lacks.
func (f Filler) close(ctx context.Context, source record.Source, g *gap) error {
	arena := f.Scanner.Resources.Memory.NewArena()
	defer arena.Close()
	drafts, err := g.newDrafts(arena)
	if err != nil {
		return err
	}
	err = f.Scanner.RunRange(ctx, source, g.first(), g.end(), func(scope stream.Scope) (stream.Visitor, error) {
		return g.newVisitor(source, scope, drafts)
	})
	if err != nil {
		return err
	}
	for i, s := range g.segments {
		for k, c := range g.columns {
			values := drafts[i][k].encode()
			if c.Key != "" {
				f.Store.Save(s.key(c), values)
			}
			if err := c.Take(s.first, values); err != nil {
				return err
			}
		}
	}
	return nil
}

// newDrafts makes a draft for each segment and column.
func (g *gap) newDrafts(arena *memory.Arena) ([][]*Draft, error) {
	drafts := make([][]*Draft, len(g.segments))
	for i, s := range g.segments {
		for _, c := range g.columns {
			draft, err := c.newDraft(s, arena)
			if err != nil {
				return nil, err
			}
			drafts[i] = append(drafts[i], draft)
		}
	}
	return drafts, nil
}

func (g *gap) newVisitor(source record.Source, scope stream.Scope, drafts [][]*Draft) (stream.Visitor, error) {
	shared := &sharedSource{Source: source}
	visitor := stream.Visitor{Reader: shared}
	var derivers []Derive
	for _, c := range g.columns {
		derive, err := c.Bind(shared, scope)
		if err != nil {
			return visitor, err
		}
		derivers = append(derivers, derive)
		visitor.Waits = visitor.Waits || c.Waits
	}
	visitor.Visit = func(loaded int, number int64) error {
		at := sort.Search(len(g.segments), func(i int) bool { return number < g.segments[i].end })
		for k, derive := range derivers {
			if err := derive(loaded, number, drafts[at][k]); err != nil {
				return err
			}
		}
		return nil
	}
	return visitor, shared.bind()
}
