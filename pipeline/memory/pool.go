package memory

import (
	"math/bits"
	"sync"
	"unsafe"
)

// Sizes are rounded up to one of 2^classBits steps per doubling, so a buffer
// wastes at most an eighth of itself.
const (
	classBits   = 3
	smallestLog = 8
)

// The pools hold the first byte of each buffer: a pointer needs no allocation
// to become an interface, and the class gives the length.
var pools [64 << classBits]sync.Pool

func class(n int) (index, size int) {
	last := max(n, 1<<smallestLog) - 1
	shift := bits.Len(uint(last)) - 1 - classBits
	steps := last>>shift + 1
	return shift<<classBits + steps - 1, steps << shift
}

// Footprint is the memory that Get(n) occupies.
func Footprint(n int) int64 {
	_, size := class(n)
	return int64(size)
}

// Get returns n pooled bytes, aligned to 16, that hold whatever they held last.
func Get(n int) []byte {
	index, size := class(n)
	if size >= largeBuffer {
		return getLarge(n, 0)
	}
	if first, ok := pools[index].Get().(*byte); ok {
		return unsafe.Slice(first, size)[:n]
	}
	return make([]byte, size)[:n]
}

// getLarge may give a buffer with up to excess bytes more than its footprint.
func getLarge(n, excess int) []byte {
	_, size := class(n)
	if buffer := spares.get(size, size+excess); buffer != nil {
		return buffer[:n]
	}
	return allocate(size)[:n]
}

// Put returns a buffer that came from Get. The caller keeps no part of it.
func Put(buffer []byte) {
	if cap(buffer) >= largeBuffer {
		spares.put(buffer)
		return
	}
	index, _ := class(cap(buffer))
	pools[index].Put(unsafe.SliceData(buffer))
}

// Allocator hands out uninitialised buffers that its owner frees together.
type Allocator interface {
	Alloc(n int) ([]byte, error)
}

// Heap is an Allocator that no budget counts, for a few records at a time. The collector frees its buffers.
type Heap struct{}

// Alloc implements Allocator.
func (Heap) Alloc(n int) ([]byte, error) { return make([]byte, n), nil }
