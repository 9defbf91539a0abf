package parquet

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"unsafe"

	"batchwell/pipeline/derived"
	"batchwell/pipeline/format"
	"batchwell/pipeline/keep"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/storage"
)

// allCopiers is the share of a copier that works alone.
const allCopiers = 1 << 20

// column is one leaf's chunks in a section.
type column struct {
	section *section
	leaf    *leaf
	chunks  []chunk
	// size is that of the chunks in the file.
	size int64
	// hasNulls is true if the footer counts any.
	hasNulls  bool
	encrypted bool
	// oversized is true if the footer shows integers that int64 cannot hold. All are then served as text.
	oversized bool
	// wholePages is set once a page could not be read as a stream.
	wholePages atomic.Bool
	// copied is set once the copy is open, and stays until the source closes.
	copied atomic.Pointer[columnCopy]
}

// columnCopy is an open copy.
type columnCopy struct {
	stored *derived.File
	blocks []block
	flags  byte
}

// block is blockRows cells of a copy, or the last few.
type block struct {
	offset int64
	// size counts the cells and the table, which starts at table.
	size, table int64
	stride      int64
	// held is the block's first byte, if it is in memory.
	held atomic.Pointer[byte]
}

// cell gives the i-th cell of a block that is in memory, at data.
func (b *block) cell(data *byte, i int64) []byte {
	whole := unsafe.Slice(data, b.size)
	if b.stride != noStride {
		return whole[i*b.stride:][:b.stride]
	}
	table := whole[b.table+i*entrySize:]
	return whole[entryAt(table, 0):entryAt(table, 1)]
}

// prefetchEntry starts loading the i-th cell's place, if the block is in memory and has a table.
func (b *block) prefetchEntry(i int64) {
	if data := b.held.Load(); data != nil && b.stride == noStride {
		memory.Prefetch(unsafe.Slice(data, b.size)[b.table+i*entrySize:][:2*entrySize])
	}
}

// copyOf opens a column's copy, which it makes if need be. That outlives ctx.
func (s *source) copyOf(ctx context.Context, c *column, progress func(int64)) (*columnCopy, error) {
	if copied := c.copied.Load(); copied != nil {
		return copied, nil
	}
	hold, err := s.copies.Get(ctx, c, func(ctx context.Context, b *keep.Build) (*columnCopy, error) {
		return s.openCopy(ctx, b, c, progress)
	})
	if err != nil {
		return nil, format.InFile(err, c.section.shard.info)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.closed {
		hold.Discard()
		return nil, context.Canceled
	}
	s.holds = append(s.holds, hold)
	c.copied.Store(hold.Value)
	return hold.Value, nil
}

func (s *source) openCopy(ctx context.Context, b *keep.Build, c *column, progress func(int64)) (*columnCopy, error) {
	if c.encrypted {
		return nil, encrypted()
	}
	stored, err := s.store(ctx, c, 1, progress)
	// The memory may be that of other copiers' dictionaries.
	if errors.Is(err, memory.ErrExhausted) {
		stored, err = s.store(ctx, c, allCopiers, progress)
	}
	if err != nil {
		return nil, err
	}
	b.OnClose(stored.Release)
	count := (c.section.rows + blockRows - 1) / blockRows
	if err := b.Charge("the index of a Parquet column", count*int64(unsafe.Sizeof(block{}))); err != nil {
		return nil, err
	}
	end := make([]byte, 2*entrySize*count+1)
	err = stored.Read(ctx, storage.Range{Offset: stored.Size() - int64(len(end)), Dst: end})
	return &columnCopy{stored: stored, blocks: parseDirectory(end, c.section.rows), flags: end[len(end)-1]}, err
}

// store finds or makes a copy, with a share of the places for copiers.
func (s *source) store(ctx context.Context, c *column, share int64, progress func(int64)) (*derived.File, error) {
	if err := s.copiers.Acquire(ctx, share); err != nil {
		return nil, err
	}
	defer s.copiers.Release(share)
	key := derived.NewKey("parquet column", version, c.section.shard.info.Identity(),
		fmt.Sprint(c.section.firstRow, c.section.rows, c.leaf.index))
	write := func(ctx context.Context, dst io.Writer) error { return s.writeCopy(ctx, c, dst, progress) }
	stored, err := s.Derived.Copy(ctx, key, write)
	if errors.Is(err, errNoStream) {
		return s.Derived.Copy(ctx, key, write)
	}
	return stored, err
}

func parseDirectory(directory []byte, rows int64) []block {
	blocks := make([]block, len(directory)/(2*entrySize))
	var offset int64
	for i := range blocks {
		b := &blocks[i]
		b.offset = offset
		b.size = entryAt(directory, 2*i) - offset
		b.stride = entryAt(directory, 2*i+1)
		b.table = b.size - (min(rows, blockRows)+1)*entrySize
		offset += b.size
		rows -= blockRows
	}
	return blocks
}
