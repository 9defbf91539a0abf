//go:build !amd64 || purego

package jsonvalue

func readVectors(dst []int64, _ []byte, offset int) ([]int64, int) { return dst, offset }
