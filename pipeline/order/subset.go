package order

import (
	"math"
	"math/bits"

	"github.com/zeebo/xxh3"
)

const (
	blockWords     = 8
	membersPerHint = 256
)

// Subset is a set of record numbers, in a little over a bit a record.
type Subset struct {
	words []uint64
	// ranks counts the members before each block of words, and last in all.
	ranks []int64
	// hints names the block of every membersPerHint-th member, then the last block.
	hints  []uint32
	digest uint64
}

// SplitShare picks the records whose place in a fixed shuffle of all n lies in
// [lo, hi) of it. Shares that meet have no record in common and miss none.
func SplitShare(n int64, lo, hi float64) *Subset {
	from := int64(math.Round(lo * float64(n)))
	to := int64(math.Round(hi * float64(n)))
	builder := NewSubset(n)
	shuffle := permutation{n, derive(forSplit, n)}
	places := make([]int64, 0, 64)
	for word := range builder.words {
		first := int64(word) * 64
		places = appendRange(places[:0], first, min(first+64, n))
		shuffle.apply(places)
		for bit, place := range places {
			if place >= from && place < to {
				builder.words[word] |= 1 << bit
			}
		}
	}
	return builder.Build()
}

// SplitHash decides the side of the records that have a value, whatever else the data holds.
func SplitHash(value []byte) uint64 { return xxh3.Hash(value) }

// InShare says whether a SplitHash falls into [lo, hi).
func InShare(hash uint64, lo, hi float64) bool {
	place := float64(hash>>11) / (1 << 53)
	return place >= lo && place < hi
}

// SubsetBytes bounds the memory of a subset of n records.
func SubsetBytes(n int64) int64 { return n / 6 }

// SubsetBuilder collects the members of a Subset.
type SubsetBuilder struct{ words []uint64 }

// NewSubset starts an empty subset of n records.
func NewSubset(n int64) *SubsetBuilder {
	return &SubsetBuilder{make([]uint64, (n+63)/64)}
}

// Add makes record a member.
func (b *SubsetBuilder) Add(record int64) { b.words[record/64] |= 1 << (record % 64) }

// Build ends the builder's use.
func (b *SubsetBuilder) Build() *Subset {
	s := &Subset{words: b.words, ranks: make([]int64, 0, len(b.words)/blockWords+2)}
	var members int64
	for i, word := range s.words {
		if i%blockWords == 0 {
			s.ranks = append(s.ranks, members)
		}
		members += int64(bits.OnesCount64(word))
		if members > int64(len(s.hints))*membersPerHint {
			s.hints = append(s.hints, uint32(i/blockWords))
		}
		s.digest = derive(s.digest, int64(word))
	}
	s.hints = append(s.hints, uint32(max(len(s.ranks)-1, 0)))
	s.ranks = append(s.ranks, members)
	return s
}

// Len counts the members, in any epoch.
func (s *Subset) Len(int64) int64 { return s.ranks[len(s.ranks)-1] }

// Append implements Order: members come in the order of their numbers.
func (s *Subset) Append(slots *Slots, _ int64, positions []int64) {
	for _, rank := range positions {
		slots.Records = append(slots.Records, s.member(rank))
	}
}

// member returns the record that has rank members before it.
func (s *Subset) member(rank int64) int64 {
	block := int(s.hints[rank/membersPerHint])
	last := int(s.hints[rank/membersPerHint+1])
	for block < last {
		middle := (block + last + 1) / 2
		if s.ranks[middle] <= rank {
			block = middle
		} else {
			last = middle - 1
		}
	}
	skip := int(rank - s.ranks[block])
	for i := block * blockWords; ; i++ {
		count := bits.OnesCount64(s.words[i])
		if skip < count {
			return int64(i)*64 + int64(nthBit(s.words[i], skip))
		}
		skip -= count
	}
}

// nthBit finds the set bit that has skip set bits below it, without branches.
func nthBit(word uint64, skip int) int {
	position := 0
	for width := 32; width > 0; width /= 2 {
		count := bits.OnesCount64(word >> (position & 63) & (1<<(width&63) - 1))
		beyond := (count - skip - 1) >> 63
		skip -= count & beyond
		position += width & beyond
	}
	return position
}
