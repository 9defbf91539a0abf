// Package memorytest has memory for tests.
package memorytest

// Heap is a memory.Allocator whose buffers the collector frees.
type Heap struct{}

// Alloc implements Allocator.
func (Heap) Alloc(n int) ([]byte, error) { return make([]byte, n), nil }
