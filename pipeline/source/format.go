package source

import (
	"context"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
)

// formats lists the formats whose files hold many records.
var formats = map[string]format{
	spec.FormatTFRecord: tfrecordFormat{},
	spec.FormatTar:      tarFormat{},
	spec.FormatCSV:      csvFormat{},
}

// A format finds the rows of a file and reads them. A row is one range of
// bytes. It is also one record, unless the dataset has groups.
type format interface {
	// index calls job.add for each row of job.content, in order. What must
	// outlive it goes in job.Meta and job.Warnings, which are stored with the
	// index. It is not called for a file whose content is empty.
	index(ctx context.Context, job *indexJob) error
	// restore runs in place of index when a stored index is used, with f.Meta
	// as index left it. It repeats any call of f.derive that index made.
	restore(ctx context.Context, f *file) error
	// assemble runs once all of d's files are indexed. It may set d.columns and
	// d.groups, and add to d.warnings.
	assemble(ctx context.Context, d *Dataset) (newParser, error)
}

// newParser binds the keys of a new Reader.
type newParser func(keys []spec.Key, optional []bool) (parser, error)

// A parser reads records, each given as its rows, for one goroutine.
type parser interface {
	// parse sets a value for each bound key. The values are as the last call
	// left them, so their slices can be reused.
	parse(rows []row, values []record.Value) error
	// entries returns every key of the record.
	entries(rows []row) ([]record.Entry, error)
	// place refines p, which has the record's number and its first row's file
	// and offset. key is a position in the bound keys, or -1 for the whole record.
	place(p fault.Place, rows []row, key int) fault.Place
}

// An allocatingParser makes some values' bytes itself, in each Load's memory.
type allocatingParser interface{ use(memory.Allocator) }

// row is a loaded row.
type row struct {
	// data is read-only: other readers may share it.
	data []byte
	// offset is where data starts in the file's content.
	offset int64
	// file is a position in the dataset's files.
	file int
}

// groups makes records of several rows. Rows are numbered across the dataset,
// and record n has rows[starts[n]:starts[n+1]], at least one.
type groups struct {
	starts, rows []int64
}

// placedByOffset is part of a parser whose places need no refining.
type placedByOffset struct{}

func (placedByOffset) place(p fault.Place, _ []row, _ int) fault.Place { return p }
