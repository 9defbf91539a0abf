// Package memorytest has memory for tests.
package memorytest

// Heap is the Allocator for small one-off jobs: the collector frees its buffers.
type Heap struct{}

// Alloc implements Allocator.
func (Heap) Alloc(n int) ([]byte, error) { return make([]byte, n), nil }
