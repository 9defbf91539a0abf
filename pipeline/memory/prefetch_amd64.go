//go:build !purego

package memory

// Prefetch starts loading data into the processor's cache, and does not wait.
//
//go:noescape
func Prefetch(data []byte)
