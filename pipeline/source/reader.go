package source

import (
	"context"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
	"batchwell/pipeline/source/example"
	"batchwell/pipeline/spec"
)

// Reader loads and parses records. It belongs to one goroutine, and is meant
// to be used for many Loads.
type Reader struct {
	loader
	parser  parser
	values  []record.Value
	records []int64
	// Under group_by, numbers lists the loaded rows and the i-th record has
	// those from bounds[i] to bounds[i+1].
	numbers []int64
	bounds  []int

	// abridged stands in for the one loaded record, if it is set.
	abridged       []byte
	abridgedParser *example.Parser
	abridgedValues []record.Value
}

// NewReader binds keys, which may repeat. A key that no record can have is an
// error unless it is optional. optional may be nil.
func (d *Dataset) NewReader(keys []spec.Key, optional []bool) (record.Reader, error) {
	if optional == nil {
		optional = make([]bool, len(keys))
	}
	parser, err := d.newParser(keys, optional)
	if err != nil {
		return nil, err
	}
	return &Reader{loader: loader{dataset: d}, parser: parser, values: make([]record.Value, len(keys))}, nil
}

// Load reads records, in any order, and parses nothing. It calls alloc at most
// once; parsing a gzipped tar member calls it again.
func (r *Reader) Load(ctx context.Context, records []int64, alloc memory.Allocator) error {
	d := r.dataset
	count := d.Len()
	for _, n := range records {
		if uint64(n) >= uint64(count) {
			return fault.New(fault.NotFound, "no_such_record", "there is no record %d: the dataset has %d", n, count).
				WithHint("records are numbered from 0")
		}
	}
	if p, ok := r.parser.(allocatingParser); ok {
		p.use(alloc)
	}
	r.records, r.abridged = append(r.records[:0], records...), nil
	switch {
	case d.files == nil:
		r.rows = r.rows[:0]
		for _, n := range records {
			r.rows = append(r.rows, row{file: int(n)})
		}
		return nil
	case d.groups != nil:
		r.numbers, r.bounds = r.numbers[:0], append(r.bounds[:0], 0)
		for _, n := range records {
			r.numbers = append(r.numbers, d.groups.rows[d.groups.starts[n]:d.groups.starts[n+1]]...)
			r.bounds = append(r.bounds, len(r.numbers))
		}
		return r.load(ctx, r.numbers, alloc)
	}
	return r.load(ctx, records, alloc)
}

func (r *Reader) rowsOf(i int) []row {
	if r.bounds != nil {
		return r.rows[r.bounds[i]:r.bounds[i+1]]
	}
	return r.rows[i : i+1]
}

// Parse checks the i-th loaded record and returns a Value for each key. The
// values and their lists are valid until the next Parse. The bytes they point
// to are read-only, and valid until the allocator frees them.
func (r *Reader) Parse(i int) ([]record.Value, error) {
	if r.abridged != nil {
		return r.parseAbridged()
	}
	r.lookAhead(i)
	if err := r.parser.parse(r.rowsOf(i), r.values); err != nil {
		return nil, err
	}
	return r.values, nil
}

// Entries returns every key of the i-th loaded record. It allocates.
func (r *Reader) Entries(i int) ([]record.Entry, error) { return r.parser.entries(r.rowsOf(i)) }

// Place says where the i-th loaded record is. It may be slow.
func (r *Reader) Place(i int) fault.Place { return r.PlaceOf(i, -1, 0) }

// PlaceOf is Place with the line and column of a CSV's cell. key is a position
// in the Reader's keys, and row one in a group's Value.Bytes.
func (r *Reader) PlaceOf(i, key, row int) fault.Place {
	rows := r.rowsOf(i)
	if row > 0 && row < len(rows) {
		rows = rows[row:]
	}
	place := fault.Place{File: r.dataset.infos[rows[0].file].Path, Record: new(r.records[i]), Offset: new(rows[0].offset)}
	return r.parser.place(place, rows, key)
}

// Origin names a record for a cache: a hash of its file's version, and its number in that file.
func (d *Dataset) Origin(record int64) (file [16]byte, position int64) {
	switch {
	case d.files == nil:
		return hashOf(d.infos[record].Identity()), 0
	case d.groups != nil:
		// A group's rows may come from any of the files.
		return d.key, record
	}
	at := d.fileOf(record)
	return d.files[at].origin, record - d.starts[at]
}
