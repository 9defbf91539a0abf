//go:build !purego

package example

import (
	"slices"

	"batchwell/internal/cpu"
)

var hasVectorVarints = cpu.HasVBMI2

// lanes has each byte's position in a vector, then the position of its dword.
var lanes = func() (table [128]byte) {
	for i := range byte(64) {
		table[i] = i
		table[64+i] = i / 4
	}
	return table
}()

// decodeAVX512 decodes values until it nears one of more than four bytes. It may
// write 16 more values than src has bytes.
//
//go:noescape
func decodeAVX512(dst []int64, src []byte, lanes *[128]byte) (values, used int)

// appendVectors decodes the start of a packed run, and returns the rest.
func appendVectors(dst []int64, src []byte) ([]int64, []byte) {
	const chunkSize = 4096
	for hasVectorVarints && len(src) > 0 {
		chunk := src[:min(len(src), chunkSize)]
		dst = slices.Grow(dst, len(chunk)+16)
		values, used := decodeAVX512(dst[len(dst):cap(dst)], chunk, &lanes)
		if used == 0 {
			break
		}
		dst = dst[:len(dst)+values]
		src = src[used:]
	}
	return dst, src
}
