package rowfile

import (
	"context"
	"io"
	"math"

	"github.com/zeebo/xxh3"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/keep"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/storage"
)

// edgeSize is how much of each end of a file goes into a fingerprint.
const edgeSize = 64 << 10

// Indexer is one pass over a file to find its rows.
type Indexer struct {
	*File
	Options *format.Options
	Limits  *limit.Set
	// Memory takes what the pass holds until it ends.
	Memory *keep.Account

	ctx      context.Context
	dst      io.Writer
	entries  []byte
	checksum xxh3.Hasher
	progress *fileProgress
	// reported is the offset at which progress was last counted.
	reported int64
}

// indexFile writes a file's entries to dst.
func (d *Dataset) indexFile(ctx context.Context, info *storage.Info, dst io.Writer, p *fileProgress) (Summary, error) {
	x := &Indexer{
		File: d.newFile(info), Options: &d.Options, Limits: &d.Limits, Memory: d.Keep.NewAccount(),
		ctx: ctx, dst: dst, progress: p,
	}
	defer x.close()
	defer x.Memory.Close()
	if err := x.run(); err != nil {
		return Summary{}, format.InFile(err, *x.Info)
	}
	x.progress.reach(x.Info.Size)
	return x.Summary, nil
}

func (x *Indexer) run() error {
	d := x.dataset
	stored, err := x.readEdges()
	if err != nil {
		return err
	}
	head, compression, err := x.peek(stored)
	if err != nil {
		return err
	}
	x.Compression = compression
	if err := x.inflate(x.ctx, x.progress); err != nil || len(head) == 0 {
		return err
	}
	if err := d.format.Index(x.ctx, x); err != nil {
		return err
	}
	x.Checksum = x.checksum.Sum128().Bytes()
	return x.flush()
}

// peek gives the start of the file's content, if that is of the dataset's format.
func (x *Indexer) peek(stored []byte) ([]byte, format.Compression, error) {
	d := x.dataset
	if _, ok := d.format.(Unmarked); ok {
		return d.PeekUnmarked(x.ctx, x.Info.Path, x.original, stored)
	}
	head, compression, err := d.PeekFrom(x.ctx, x.original, stored)
	if err == nil && len(head) > 0 {
		err = d.CheckContent(x.Info.Path, head)
	}
	return head, compression, err
}

// readEdges sets x.Edges and returns the file's first bytes.
func (x *Indexer) readEdges() ([]byte, error) {
	size := x.original.Size()
	edges := make([]byte, min(size, 2*edgeSize))
	head := edges[:min(size, edgeSize)]
	ranges := []storage.Range{{Dst: head}}
	if tail := edges[len(head):]; len(tail) > 0 {
		ranges = append(ranges, storage.Range{Offset: size - int64(len(tail)), Dst: tail})
	}
	if err := x.original.Read(x.ctx, ranges...); err != nil {
		return nil, err
	}
	x.Edges = xxh3.Hash128(edges).Bytes()
	return head, nil
}

// Add takes the next row.
func (x *Indexer) Add(offset, size int64) error {
	const flushSize = 1024 * entrySize
	if size > x.Largest {
		if err := x.checkSize(size); err != nil {
			return AtRow(err, x.Rows, offset)
		}
		x.Largest = size
	}
	x.Rows++
	x.Bytes += size
	x.entries = appendEntry(x.entries, offset, size)
	if len(x.entries) >= flushSize {
		if err := x.flush(); err != nil {
			return err
		}
	}
	return x.Reach(offset)
}

// AddWindows takes, in place of any other rows, all whole ones of this size that start at multiples of stride.
func (x *Indexer) AddWindows(size, stride int64) error {
	if size > x.Content.Size() {
		return nil
	}
	x.Rows = (x.Content.Size()-size)/stride + 1
	x.Bytes = x.Rows * size
	x.Largest = size
	x.Stride = stride
	return x.checkSize(size)
}

func (x *Indexer) checkSize(size int64) error {
	bound := x.Limits.Record
	bound.Max = min(bound.Max, math.MaxUint32)
	return bound.Check(size)
}

// Reach says how far the pass has read, for a format that adds its rows later. It fails if the pass is to stop.
func (x *Indexer) Reach(offset int64) error {
	const reportEvery = 1 << 20
	if offset-x.reported <= reportEvery {
		return nil
	}
	x.reported = offset
	if x.Compression == "" {
		x.progress.reach(offset)
	}
	return x.ctx.Err()
}

func (x *Indexer) flush() error {
	_, err := x.dst.Write(x.entries)
	x.entries = x.entries[:0]
	return err
}

// Note adds bytes to the file's checksum. Which are noted must depend on the content alone.
func (x *Indexer) Note(seen []byte) { _, _ = x.checksum.Write(seen) }

// Noting reads src, and notes all of it.
func (x *Indexer) Noting(src io.Reader) io.Reader { return io.TeeReader(src, &x.checksum) }

// AtRow places a fault at a row of its file, and passes other errors as they are.
func AtRow(err error, row, offset int64) error {
	return format.At(err, fault.Place{Record: new(row), Offset: new(offset)})
}
