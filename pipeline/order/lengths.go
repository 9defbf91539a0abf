package order

import "slices"

const (
	lengthSamples = 4096
	// A sort key is a length above this many bits of offset.
	offsetBits = 31
	offsetMask = 1<<offsetBits - 1
)

// lengthTable has each part's lengths, by record number. Outside a mix there is one part.
type lengthTable [][]uint32

func (t lengthTable) of(slots *Slots) []uint32 {
	lengths := make([]uint32, len(slots.Records))
	if len(slots.Parts) == 0 {
		only := t[0]
		for i, record := range slots.Records {
			lengths[i] = only[record]
		}
		return lengths
	}
	for i, record := range slots.Records {
		lengths[i] = t[slots.Parts[i]][record]
	}
	return lengths
}

// distinct leaves out a part that shares the lengths of the one before.
func (t lengthTable) distinct() lengthTable {
	return slices.CompactFunc(slices.Clone(t), func(a, b []uint32) bool { return &a[0] == &b[0] })
}

// sample tells one feature's lengths from another's, in constant time.
func (t lengthTable) sample() int64 {
	var digest uint64
	for _, lengths := range t.distinct() {
		for i := 0; i < len(lengths); i += len(lengths)/lengthSamples + 1 {
			digest = derive(digest, int64(lengths[i]))
		}
	}
	return int64(digest)
}

// byLength gives sort keys, shortest first, and in their own order where lengths are equal.
func byLength(lengths []uint32) []int64 {
	keys := make([]int64, len(lengths))
	for offset, length := range lengths {
		keys[offset] = int64(length)<<offsetBits | int64(offset)
	}
	return sortByLength(keys)
}

// sortByLength is a stable radix sort. Every shard sorts the whole window, and
// a comparison sort would cost several times the rest of its order.
func sortByLength(keys []int64) []int64 {
	if len(keys) == 0 {
		return keys
	}
	spare := make([]int64, len(keys))
	largest := slices.Max(keys)
	for shift := offsetBits; largest>>shift > 0; shift += 8 {
		var next [257]int
		for _, key := range keys {
			next[int(uint8(key>>shift))+1]++
		}
		for digit := range 256 {
			next[digit+1] += next[digit]
		}
		for _, key := range keys {
			digit := uint8(key >> shift)
			spare[next[digit]] = key
			next[digit]++
		}
		keys, spare = spare, keys
	}
	return keys
}
