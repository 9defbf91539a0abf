//go:build !amd64 || purego

package memory

// Prefetch does nothing on this processor.
func Prefetch([]byte) {}
