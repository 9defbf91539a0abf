package parquet

import (
	"context"
	"fmt"
	"sync/atomic"

	"batchwell/pipeline/keep"
	"batchwell/pipeline/spec"
)

// meter reports how far a build is, from any goroutine.
type meter struct {
	build *keep.Build
	done  atomic.Int64
	total int64
	unit  string
}

func newMeter(build *keep.Build, total int64, unit string) *meter {
	build.Report(0, total, unit)
	return &meter{build: build, total: total, unit: unit}
}

func (m *meter) add(n int64) { m.build.Report(m.done.Add(n), m.total, m.unit) }

// Prepare implements record.Preparer.
func (s *source) Prepare(ctx context.Context, keys []spec.Key) error {
	var columns []*column
	for _, key := range keys {
		// NewReader says what is wrong with a key.
		if bound, err := s.bind(key); err == nil {
			columns = append(columns, s.uncopied(bound)...)
		}
	}
	if len(columns) == 0 {
		return nil
	}
	hold, err := s.preparing.Get(ctx, fmt.Sprint(keys), func(ctx context.Context, b *keep.Build) (struct{}, error) {
		return struct{}{}, s.copyAll(ctx, b, columns)
	})
	if err == nil {
		hold.Discard()
	}
	return err
}

func (s *source) uncopied(bound *binding) (columns []*column) {
	for _, section := range s.sections {
		for _, c := range bound.columnsIn(section) {
			if c != nil && c.copied.Load() == nil {
				columns = append(columns, c)
			}
		}
	}
	return columns
}

func (s *source) copyAll(ctx context.Context, b *keep.Build, columns []*column) error {
	var total int64
	for _, c := range columns {
		total += c.size
	}
	copied := newMeter(b, total, "bytes")
	return s.each(ctx, len(columns), func(i int) error {
		var counted atomic.Int64
		count := func(n int64) {
			before := counted.Add(n) - n
			copied.add(max(min(n, columns[i].size-before), 0))
		}
		_, err := s.copyOf(ctx, columns[i], count)
		count(columns[i].size)
		return err
	})
}
