package rowfile

import (
	"sync/atomic"
	"time"
	"unsafe"

	"batchwell/pipeline/memory"
	"batchwell/pipeline/storage"
)

const (
	blockSize = 256 << 10
	// A block runs on into the next by up to this much, so that a row which
	// starts in it also ends in it.
	maxOverlap = 16 << 10
	// Above this mean size, a read per row costs little beside the copying.
	smallRow = 4 << 10
	// Up to this size, a dataset is held even if it is read in order.
	smallDataset = 32 << 20
	// A dataset that found no room for a block asks again after this long.
	askAgainAfter = time.Second
)

// blocks holds parts of an index or a small-record file in memory. Under a shuffle every block is as
// likely to be needed next, so they are kept until the dataset closes. The zero value holds nothing.
type blocks struct {
	// slots point at blocks' first bytes: a slice's header would cost each lookup one more cache miss.
	slots         []atomic.Pointer[byte]
	size, overlap int64
}

func newBlocks(size, largestRow int64) blocks {
	slots := make([]atomic.Pointer[byte], (size+blockSize-1)/blockSize)
	return blocks{slots: slots, size: size, overlap: min(largestRow, maxOverlap)}
}

func (b *blocks) length(start int64) int64 { return min(blockSize+b.overlap, b.size-start) }

// find returns a range's bytes, or nil if no block has them.
func (b *blocks) find(offset, size int64) []byte {
	slot := uint64(offset) / blockSize
	if slot >= uint64(len(b.slots)) {
		return nil
	}
	block := b.slots[slot].Load()
	skip := offset & (blockSize - 1)
	if block == nil || skip+size > b.length(offset-skip) {
		return nil
	}
	return unsafe.Slice(block, skip+size)[skip:]
}

// reserveBlock takes the memory for the block that would hold a range. The caller reads it, and calls settleBlock.
func (d *Dataset) reserveBlock(b *blocks, offset, size int64) (storage.Range, bool) {
	start := offset / blockSize * blockSize
	length := b.length(start)
	if b.slots == nil || offset+size > start+length || clock()-d.refused.Load() < int64(askAgainAfter) {
		return storage.Range{}, false
	}
	if !d.Memory.ChargeSpare(length) {
		d.refused.Store(clock())
		return storage.Range{}, false
	}
	block := make([]byte, length)
	if d.bytes > smallDataset && length >= blockSize {
		memory.AdviseHugePages(block)
	}
	return storage.Range{Offset: start, Dst: block}, true
}

// settleBlock keeps a reserved block if it was read and no other reader was quicker.
func (d *Dataset) settleBlock(b *blocks, block storage.Range, read bool) {
	if !read || !b.slots[block.Offset/blockSize].CompareAndSwap(nil, &block.Dst[0]) {
		d.Memory.RefundSpare(int64(len(block.Dst)))
	}
}

var started = time.Now()

// clock gives nanoseconds that never go back, from long enough ago that 0 is never recent.
func clock() int64 { return int64(time.Hour + time.Since(started)) }
