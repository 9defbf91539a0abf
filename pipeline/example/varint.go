package example

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// Varints are decoded a window at a time, in two steps, so that no branch
// depends on a value's length: first where each one starts, then the values.
const (
	windowSize = 128
	// A window is followed by room for a whole load from its last byte.
	paddedSize = windowSize + 8
	// Runs shorter than this are quicker one value at a time.
	shortRun = 16

	everyByte = 0x0101010101010101
)

// afterEnds takes a bit for each of eight bytes that ends a value, and lists
// the positions after those bytes. Counting zeros instead would be several
// times slower on some processors, as Go compiles it by default.
var afterEnds, endCounts = func() (positions [256]uint64, counts [256]uint8) {
	for ends := range 256 {
		for rest := uint8(ends); rest != 0; rest &= rest - 1 {
			positions[ends] |= uint64(bits.TrailingZeros8(rest)+1) << (8 * counts[ends])
			counts[ends]++
		}
	}
	return positions, counts
}()

// appendVarints decodes a packed run. It is false if the run is malformed.
func appendVarints(dst []int64, src []byte) ([]int64, bool) {
	if len(src) < shortRun {
		return appendEach(dst, src)
	}
	dst, src = appendVectors(dst, src)
	if len(src) == 0 {
		return dst, true
	}
	return appendWindows(dst, src)
}

func appendWindows(dst []int64, src []byte) ([]int64, bool) {
	var tail [paddedSize]byte
	var starts [256 + 8]uint8
	for len(src) > 0 {
		window, size := &tail, min(len(src), windowSize)
		if len(src) >= paddedSize {
			window = (*[paddedSize]byte)(src)
		} else {
			// Bytes with the top bit set end no value.
			binary.LittleEndian.PutUint64(tail[size:], 0x80*everyByte)
			copy(tail[:], src)
		}
		count, before := findStarts(&starts, window, size), len(dst)
		if count == 0 {
			return dst, false
		}
		dst = slices.Grow(dst, count)[:before+count]
		used := int(starts[count])
		if !decodeShort(dst[before:], window, starts[:count]) {
			if _, ok := appendEach(dst[:before], src[:used]); !ok {
				return dst, false
			}
		}
		src = src[used:]
	}
	return dst, true
}

// findStarts counts the values that end in a window. It lists where each
// starts, and then where the last one ends.
func findStarts(starts *[256 + 8]uint8, window *[paddedSize]byte, size int) int {
	next := uint8(1)
	for at := 0; at < min(size, windowSize); at += 8 {
		ends := (^binary.LittleEndian.Uint64(window[at:at+8]) & (0x80 * everyByte)) * 0x0002040810204081 >> 56
		binary.LittleEndian.PutUint64(starts[next:int(next)+8], afterEnds[ends]+uint64(at)*everyByte)
		next += endCounts[ends]
	}
	return int(next) - 1
}

// decodeShort is false if a value takes more than four bytes. It decodes two
// values at a time, one in each half of a word.
func decodeShort(out []int64, window *[paddedSize]byte, starts []uint8) bool {
	const halves = 1<<32 + 1
	load := func(start uint8) uint64 {
		at := int(start % windowSize)
		return uint64(binary.LittleEndian.Uint32(window[at : at+4]))
	}
	var unended uint64
	for i := 1; i < len(starts) && i < len(out); i += 2 {
		pair := load(starts[i-1]) | load(starts[i])<<32
		ends := ^pair & (0x80 * everyByte)
		below := ends - halves
		unended |= below &^ ends
		pair &= (ends ^ below) & (0x7f * everyByte)
		pair -= pair >> 1 & 0x3f803f803f803f80
		pair = pair&(0x3fff*halves) | pair>>2&(0x3fff<<14*halves)
		out[i-1] = int64(uint32(pair))
		out[i] = int64(pair >> 32)
	}
	last, n := protowire.ConsumeVarint(window[starts[len(starts)-1]:])
	out[len(out)-1] = int64(last)
	return unended&(1<<31*halves) == 0 && n > 0
}

func countVarints(src []byte) (count int) {
	for _, c := range src {
		count += int(^c >> 7)
	}
	return count
}

func appendEach(dst []int64, src []byte) ([]int64, bool) {
	for len(src) > 0 {
		value, n := protowire.ConsumeVarint(src)
		if n < 0 {
			return dst, false
		}
		dst = append(dst, int64(value))
		src = src[n:]
	}
	return dst, true
}
