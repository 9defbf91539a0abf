package rowfile

import (
	"context"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
)

// reader is a Dataset's record.Reader.
type reader struct {
	loader
	parser  Parser
	values  []record.Value
	records []int64
	// With groups, numbers lists the loaded rows and the i-th record has those from bounds[i] to bounds[i+1].
	numbers []int64
	bounds  []int
}

// NewReader implements record.Source.
func (d *Dataset) NewReader(keys []spec.Key, optional []bool) (record.Reader, error) {
	if optional == nil {
		optional = make([]bool, len(keys))
	}
	parser, err := d.assembly.NewParser(keys, optional)
	if err != nil {
		return nil, err
	}
	return &reader{loader: loader{dataset: d}, parser: parser, values: make([]record.Value, len(keys))}, nil
}

// Load calls alloc at most once. A LoadingParser calls it again.
func (r *reader) Load(ctx context.Context, records []int64, alloc memory.Allocator) error {
	if err := format.CheckRecords(records, r.dataset.Len()); err != nil {
		return err
	}
	if p, ok := r.parser.(LoadingParser); ok {
		p.Use(ctx, alloc)
	}
	r.records = append(r.records[:0], records...)
	groups := r.dataset.assembly.Groups
	if groups == nil {
		return r.load(ctx, records, alloc)
	}
	r.numbers = r.numbers[:0]
	r.bounds = append(r.bounds[:0], 0)
	for _, n := range records {
		r.numbers = groups.appendRows(r.numbers, n)
		r.bounds = append(r.bounds, len(r.numbers))
	}
	return r.load(ctx, r.numbers, alloc)
}

func (r *reader) rowsOf(i int) []Row {
	if r.bounds != nil {
		return r.rows[r.bounds[i]:r.bounds[i+1]]
	}
	return r.rows[i : i+1]
}

func (r *reader) Parse(i int) ([]record.Value, error) {
	r.lookAhead(i)
	if err := r.parser.Parse(r.rowsOf(i), r.values); err != nil {
		return nil, err
	}
	return r.values, nil
}

func (r *reader) Entries(i int) ([]record.Entry, error) { return r.parser.Entries(r.rowsOf(i)) }

func (r *reader) Place(i int) fault.Place { return r.PlaceOf(i, -1, 0) }

func (r *reader) PlaceOf(i, key, element int) fault.Place {
	rows := r.rowsOf(i)
	if r.dataset.Schema().GroupBy != nil && element > 0 && element < len(rows) {
		rows = rows[element:]
	}
	first := rows[0]
	place := fault.Place{File: r.dataset.infos[first.File].Path, Record: new(r.records[i]), Offset: new(first.Offset)}
	if placer, ok := r.parser.(Placer); ok {
		return placer.Place(place, rows, key)
	}
	return place
}
