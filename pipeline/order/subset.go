package order

import (
	"math"
	"math/bits"
	"sort"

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

// SplitShare picks the records whose place in a fixed shuffle of all n lies in one of some shares of it.
// bounds has where each begins and ends, in order. Shares that meet have no record in common and miss none.
func SplitShare(n int64, bounds ...float64) *Subset {
	edges := make([]int64, len(bounds))
	for i, bound := range bounds {
		edges[i] = int64(math.Round(bound * float64(n)))
	}
	builder := NewSubset(n)
	shuffle := permutation{n, derive(forSplit, n)}
	places := make([]int64, 0, 64)
	for word := range builder.words {
		first := int64(word) * 64
		places = appendRange(places[:0], first, min(first+64, n))
		shuffle.apply(places)
		for bit, place := range places {
			if isInside(place, edges) {
				builder.words[word] |= 1 << bit
			}
		}
	}
	return builder.Build()
}

// SplitHash decides the side of the records that have a value, whatever else the data holds.
func SplitHash(value []byte) uint64 { return xxh3.Hash(value) }

// InShare says whether a SplitHash falls into one of the shares that bounds has, as for SplitShare.
func InShare(hash uint64, bounds ...float64) bool { return isInside(float64(hash>>11)/(1<<53), bounds) }

// isInside is true if an odd number of the sorted edges are at or below place.
func isInside[T int64 | float64](place T, edges []T) bool {
	return sort.Search(len(edges), func(i int) bool { return edges[i] > place })%2 == 1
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

// Within drops the members that other lacks. A nil subset has all records.
func (b *SubsetBuilder) Within(other *Subset) *SubsetBuilder {
	if other != nil {
		for i, word := range other.words {
			b.words[i] &= word
		}
	}
	return b
}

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

// Has is true for a member.
func (s *Subset) Has(record int64) bool { return s.words[record/64]>>(record%64)&1 == 1 }

// Digest differs between subsets with other members.
func (s *Subset) Digest() uint64 { return s.digest }

// Len counts the members, in any epoch.
func (s *Subset) Len(int64) int64 { return s.ranks[len(s.ranks)-1] }

// Append implements Order: members come in the order of their numbers.
func (s *Subset) Append(slots *Slots, _ int64, positions []int64) {
	for _, rank := range positions {
		slots.Records = append(slots.Records, s.Member(rank))
	}
}

// Member returns the record that has rank members before it.
func (s *Subset) Member(rank int64) int64 {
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
