//go:build !purego

package rowfile

// prefetch starts loading data into the processor's cache, and does not wait.
//
//go:noescape
func prefetch(data []byte)
