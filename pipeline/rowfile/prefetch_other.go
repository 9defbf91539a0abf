//go:build !amd64 || purego

package rowfile

func prefetch([]byte) {}
