package jsonvalue

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strconv"

	"batchwell/pipeline/record"
	"batchwell/pipeline/tensor"
)

// maxExact is the largest integer up to which all are exact as float64.
const maxExact = 1 << 53

// setNumbers is false if the type does not hold them all.
func setNumbers(v *record.Value, level []node, dtype tensor.DType) bool {
	parse := parseFloat
	if dtype == tensor.Int64 {
		parse = parseInteger
	}
	v.DType = dtype
	v.Data = v.Data[:0]
	for _, n := range level {
		var encoded uint64
		if n.value != nil {
			var exact bool
			encoded, exact = parse(n.value)
			if !exact {
				return false
			}
		}
		v.Data = binary.LittleEndian.AppendUint64(v.Data, encoded)
	}
	return true
}

func parseInteger(text []byte) (encoded uint64, exact bool) {
	if !record.IsInteger(text) {
		return 0, false
	}
	integer, exact := record.Plain.Int(text)
	return uint64(integer), exact
}

// parseFloat takes a number past the largest as infinite, as Python does.
func parseFloat(text []byte) (encoded uint64, exact bool) {
	float, ok := record.Plain.Float(text)
	if !ok {
		float, _ = strconv.ParseFloat(string(text), 64)
	}
	mayBeRounded := math.Abs(float) >= maxExact && record.IsInteger(text)
	return math.Float64bits(float), !mayBeRounded
}

// setIntegerList is the quick way for a list such as one of tokens. It is false if the list holds anything else.
func setIntegerList(v *record.Value, list []byte) bool {
	if len(list) < 2 || isMark[list[1]] {
		return false
	}
	count := bytes.Count(list, []byte(",")) + 1
	v.Data = slices.Grow(v.Data[:0], 8*count)[:8*count]
	integers := tensor.View[int64](v.Data)
	done, offset := readShortIntegers(integers, list)
	rest := list[offset:]
	for i := done; i < count; i++ {
		var item []byte
		item, rest = next(rest)
		encoded, exact := parseInteger(item)
		if !exact {
			return false
		}
		integers[i] = int64(encoded)
	}
	v.Kind = record.Numbers
	v.DType = tensor.Int64
	offsets := addLevel(v)
	*offsets = append(*offsets, count)
	return true
}

// readShortIntegers reads a list's leading items of up to 7 digits that a comma follows, eight bytes at a time.
func readShortIntegers(dst []int64, list []byte) (done, offset int) {
	const ones = 0x0101010101010101
	offset = 1
	for ; done < len(dst) && offset+10 <= len(list); done++ {
		start := offset
		sign := int64(1)
		if list[start] == ' ' {
			start++
		}
		if list[start] == '-' {
			start++
			sign = -1
		}
		word := binary.LittleEndian.Uint64(list[start:]) ^ '0'*ones
		digits := bits.TrailingZeros64(word&(0xf0*ones)) / 8
		if digits == 0 || digits == 8 || list[start+digits] != ',' {
			break
		}
		// Neighbouring digits are joined in pairs, the pairs in fours, and the fours in one.
		word <<= (64 - 8*digits) & 63
		word = (word * (10<<8 + 1)) >> 8 & 0x00ff00ff00ff00ff
		word = (word * (100<<16 + 1)) >> 16 & 0x0000ffff0000ffff
		dst[done] = sign * int64((word*(10000<<32+1))>>32)
		offset = start + digits + 1
	}
	return done, offset
}
