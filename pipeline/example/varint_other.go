//go:build !amd64 || purego

package example

func appendVectors(dst []int64, src []byte) ([]int64, []byte) { return dst, src }
