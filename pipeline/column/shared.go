package column

import (
	"context"
	"slices"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
)

// sharedSource gives the columns of one goroutine readers that share one Load and one Parse.
type sharedSource struct {
	record.Source
	keys     []spec.Key
	optional []bool
	all      record.Reader

	// The last Load.
	ctx     context.Context
	records []int64
	alloc   memory.Allocator
	// parsed is the loaded record that values and err are of, or -1.
	parsed int
	values []record.Value
	err    error
}

// NewReader implements record.Source, until bind.
func (s *sharedSource) NewReader(keys []spec.Key, optional []bool) (record.Reader, error) {
	own, err := s.Source.NewReader(keys, optional)
	if err != nil {
		return nil, err
	}
	r := &sharedReader{source: s, own: own, first: len(s.keys), end: len(s.keys) + len(keys)}
	if optional == nil {
		optional = slices.Repeat([]bool{false}, len(keys))
	}
	s.keys = append(s.keys, keys...)
	s.optional = append(s.optional, optional...)
	return r, nil
}

func (s *sharedSource) bind() (err error) {
	s.all, err = s.Source.NewReader(s.keys, s.optional)
	return err
}

// Load loads for all the readers.
func (s *sharedSource) Load(ctx context.Context, records []int64, alloc memory.Allocator) error {
	s.ctx = ctx
	s.records = records
	s.alloc = alloc
	s.parsed = -1
	return s.all.Load(ctx, records, alloc)
}

// sharedReader has the keys from first up to end of its source's.
type sharedReader struct {
	source     *sharedSource
	own        record.Reader
	first, end int
}

func (r *sharedReader) Load(ctx context.Context, records []int64, alloc memory.Allocator) error {
	return r.source.Load(ctx, records, alloc)
}

func (r *sharedReader) Parse(i int) ([]record.Value, error) {
	s := r.source
	if s.parsed != i {
		s.parsed = i
		s.values, s.err = s.all.Parse(i)
	}
	if s.err == nil {
		return s.values[r.first:r.end], nil
	}
	if r.end-r.first == len(s.keys) {
		return nil, s.err
	}
	// The fault may lie in another column's keys, and a column must not depend on its company.
	if err := r.own.Load(s.ctx, s.records[i:i+1], s.alloc); err != nil {
		return nil, err
	}
	return r.own.Parse(0)
}

func (r *sharedReader) Entries(i int) ([]record.Entry, error) { return r.source.all.Entries(i) }

func (r *sharedReader) Place(i int) fault.Place { return r.source.all.Place(i) }

func (r *sharedReader) PlaceOf(i, key, element int) fault.Place {
	if key >= 0 {
		key += r.first
	}
	return r.source.all.PlaceOf(i, key, element)
}
