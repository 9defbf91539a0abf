package parquet

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/parquet-go/bitpack"
)

// hybrid reads Parquet's mix of repeated and bit-packed runs, as many values as are asked for. The library's
// decoder takes a page whole, and allocates whatever its runs claim.
type hybrid struct {
	rest  []byte
	width uint
	// left counts the values of the current run: repeats of value, or those of packed if that is not nil.
	left   int
	value  int32
	packed []byte
	// pending is the end of a group of packed values whose start has been read. It lies in group.
	pending []int32
	group   [8]int32
}

// next gives the length of the next piece, at most n, and whether it repeats h.value.
func (h *hybrid) next(n int) (count int, repeats bool, err error) {
	for h.left == 0 {
		if err := h.startRun(); err != nil {
			return 0, false, err
		}
	}
	count = min(n, h.left)
	h.left -= count
	return count, h.packed == nil, nil
}

func (h *hybrid) startRun() error {
	header, size := binary.Uvarint(h.rest)
	if size <= 0 || header > math.MaxUint32 {
		return errShortPage
	}
	h.rest = h.rest[size:]
	h.left = int(header >> 1)
	h.packed = nil
	h.value = 0
	switch {
	case header&1 == 0:
		return h.readRepeated()
	case h.width == 0:
		h.left *= 8
	default:
		// Some writers leave out the padding of the last group.
		size = min(h.left*int(h.width), len(h.rest))
		h.left = size * 8 / int(h.width)
		h.packed = h.rest
		h.rest = h.rest[size:]
	}
	return nil
}

func (h *hybrid) readRepeated() error {
	size := bitpack.ByteCount(h.width)
	if size > len(h.rest) {
		return errShortPage
	}
	for i, b := range h.rest[:size] {
		h.value |= int32(b) << (8 * i)
	}
	h.rest = h.rest[size:]
	return nil
}

// unpack fills dst from a packed run.
func (h *hybrid) unpack(dst []int32) {
	taken := copy(dst, h.pending)
	h.pending = h.pending[taken:]
	dst = dst[taken:]
	whole := len(dst) / 8 * 8
	if whole > 0 {
		h.unpackGroups(dst[:whole])
	}
	if len(dst) > whole {
		h.unpackGroups(h.group[:])
		h.pending = h.group[copy(dst[whole:], h.group[:]):]
	}
}

func (h *hybrid) unpackGroups(dst []int32) {
	size := len(dst) / 8 * int(h.width)
	src := h.packed
	if len(src) < size+bitpack.PaddingInt32 {
		src = make([]byte, size+bitpack.PaddingInt32)
		copy(src, h.packed)
	}
	bitpack.Unpack(dst, src, h.width)
	h.packed = h.packed[min(size, len(h.packed)):]
}

func (h *hybrid) readIndexes(dst []int32) error {
	for len(dst) > 0 {
		count, repeats, err := h.next(len(dst))
		if err != nil {
			return err
		}
		if repeats {
			fill(dst[:count], h.value)
		} else {
			h.unpack(dst[:count])
		}
		dst = dst[count:]
	}
	return nil
}

// readLevels is readIndexes for values of 8 bits or fewer.
func (h *hybrid) readLevels(dst []uint8) error {
	var unpacked [64]int32
	for len(dst) > 0 {
		count, repeats, err := h.next(len(dst))
		if err != nil {
			return err
		}
		if repeats {
			fill(dst[:count], uint8(h.value))
		} else {
			h.unpackLevels(dst[:count], unpacked[:])
		}
		dst = dst[count:]
	}
	return nil
}

func (h *hybrid) unpackLevels(dst []uint8, scratch []int32) {
	for part := range slices.Chunk(dst, len(scratch)) {
		h.unpack(scratch[:len(part)])
		for i := range part {
			part[i] = uint8(scratch[i])
		}
	}
}

func fill[T any](dst []T, value T) {
	filled := min(len(dst), 16)
	for i := range dst[:filled] {
		dst[i] = value
	}
	for filled < len(dst) {
		filled += copy(dst[filled:], dst[:filled])
	}
}

// extend lengthens a buffer by n bytes that hold anything.
func extend(buffer []byte, n int) []byte { return slices.Grow(buffer, n)[:len(buffer)+n] }
