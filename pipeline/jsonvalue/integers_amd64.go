//go:build !purego

package jsonvalue

import (
	"github.com/klauspost/cpuid/v2"

	"batchwell/internal/cpu"
)

var hasVectors = cpu.Chosen >= cpu.AVX2 && cpuid.CPU.Supports(cpuid.BMI1)

// readAVX2 reads items from an offset of at least 8, four at a time, while each is up to 7 digits and a comma.
//
//go:noescape
func readAVX2(dst []int64, list []byte, offset int) (count, following int)

// readVectors reads some of the items from an offset of a valid list, and never the last. It returns what is left.
func readVectors(dst []int64, list []byte, offset int) ([]int64, int) {
	const lookBack, vectorSize = 8, 32
	if !hasVectors || offset < lookBack || offset+vectorSize > len(list) {
		return dst, offset
	}
	count, following := readAVX2(dst[:len(dst)-1], list, offset)
	return dst[count:], following
}
