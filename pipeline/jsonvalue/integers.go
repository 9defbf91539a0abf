package jsonvalue

import (
	"bytes"
	"slices"

	"batchwell/pipeline/record"
	"batchwell/pipeline/tensor"
)

// safeDigits cannot overflow an int64.
const safeDigits = 18

// setIntegerList is the quick way for a list such as one of tokens. It is false if the list holds anything else.
func setIntegerList(v *record.Value, list []byte) bool {
	if len(list) < 2 || isMark[list[1]] {
		return false
	}
	count := bytes.Count(list, []byte(",")) + 1
	size := count * tensor.Int64.Size()
	v.Data = slices.Grow(v.Data[:0], size)[:size]
	integers := tensor.View[int64](v.Data)
	for offset := 1; len(integers) > 0; integers = integers[1:] {
		integers, offset = readVectors(integers, list, offset)
		integers[0], offset = readInteger(list, offset)
		if offset == Cut {
			return false
		}
	}
	v.Kind = record.Numbers
	v.DType = tensor.Int64
	offsets := addLevel(v)
	*offsets = append(*offsets, count)
	return true
}

// readInteger reads the item at an offset of a valid list, and gives the offset of the next.
// That is Cut if the item is no integer, or a very long one.
func readInteger(list []byte, offset int) (integer int64, following int) {
	for list[offset] <= ' ' {
		offset++
	}
	sign := int64(1)
	if list[offset] == '-' {
		sign = -1
		offset++
	}
	start := offset
	for ; list[offset]-'0' <= 9; offset++ {
		integer = 10*integer + int64(list[offset]-'0')
	}
	digits := offset - start
	for list[offset] <= ' ' {
		offset++
	}
	if digits == 0 || digits > safeDigits || list[offset] != ',' && list[offset] != ']' {
		return 0, Cut
	}
	return sign * integer, offset + 1
}
