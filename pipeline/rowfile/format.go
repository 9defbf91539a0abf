// Package rowfile indexes and fetches the records of formats in which a record is a range of bytes.
package rowfile

import (
	"context"
	"io"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
)

// Format finds the rows of a file and reads them. A row is one range of
// bytes. It is also one record, unless the dataset has groups.
type Format interface {
	// Version goes up whenever Index or a Parser would give something else for the same file.
	Version() int
	// Index calls x.Add for each row of x.Content, and x.Note for what it sees of them. What must outlive
	// it goes in x.Meta and x.Warnings, which are stored with the index. It is not called for empty content.
	Index(ctx context.Context, x *Indexer) error
	// Assemble runs once all of d's files are indexed.
	Assemble(ctx context.Context, d *Dataset) (Assembly, error)
}

// Restorer is a Format that has work to do for each indexed file whose content is not empty.
type Restorer interface {
	// Restore finds f.Meta as Index left it. It repeats any call of f.Derive that Index made.
	Restore(ctx context.Context, f *File, options *format.Options) error
}

// Follower is a Format that reads a file as it is inflated, to name the record at which that fails.
type Follower interface {
	// Follow reads content to its end.
	Follow(content io.Reader, limits limit.Set) error
}

// Unmarked is a Format whose files may start with any bytes.
type Unmarked interface{ Unmarked() }

// Assembly is what a format makes of all its files together.
type Assembly struct {
	Schema    record.Schema
	NewParser func(keys []spec.Key, optional []bool) (Parser, error)
	// Groups is nil if each row is a record.
	Groups   *Groups
	Warnings []string
	// Misread is as in record.Description.
	Misread string
	// Reading is all that other files decide of a file's values, such as the names of its columns.
	Reading string
}

// Parser reads records, each given as its rows, for one goroutine.
type Parser interface {
	// Parse sets a value for each bound key. The values are as the last call
	// left them, so their slices can be reused.
	Parse(rows []Row, values []record.Value) error
	// Entries returns every key of the record.
	Entries(rows []Row) ([]record.Entry, error)
}

// Placer is a Parser that can say more of a place than its offset.
type Placer interface {
	// Place refines p, which has the record's number and its first row's file
	// and offset. key is a position in the bound keys, or -1 for the whole record.
	Place(p fault.Place, rows []Row, key int) fault.Place
}

// LoadingParser finds or makes some values' bytes itself, with each Load's context and memory.
type LoadingParser interface {
	Use(ctx context.Context, alloc memory.Allocator)
}

// Row is a loaded row.
type Row struct {
	// Data is read-only: other readers may share it.
	Data []byte
	// Offset is where Data starts in the file's content.
	Offset int64
	// File is a position in the dataset's files.
	File int
}

// Groups makes records of several rows. Rows are numbered across the dataset, and record n has
// Rows[Starts[n]:Starts[n+1]], at least one. If Rows is nil, it has the rows from Starts[n] to Starts[n+1].
type Groups struct {
	Starts, Rows []int64
}

func (g *Groups) appendRows(dst []int64, n int64) []int64 {
	if g.Rows != nil {
		return append(dst, g.Rows[g.Starts[n]:g.Starts[n+1]]...)
	}
	for row := g.Starts[n]; row < g.Starts[n+1]; row++ {
		dst = append(dst, row)
	}
	return dst
}
