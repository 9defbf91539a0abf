// Package order decides which records each batch holds. An epoch's order is
// computed and never stored, so any batch of any shard is found in constant time.
package order

import "slices"

// Order maps the positions of an epoch to records. Orders compose, each over the one before:
// all records, a Subset or a list; then a shuffle; then buckets. A Schedule deals any of them
// to shards and resumes it. An Order is safe for concurrent use.
type Order interface {
	// Len is the number of positions in an epoch.
	Len() int64
	// Resolve replaces each position by the number of the record there.
	Resolve(epoch int64, positions []int64)
}

// fileOrder is so many records as the files have them.
type fileOrder int64

func (n fileOrder) Len() int64 { return int64(n) }

func (fileOrder) Resolve(int64, []int64) {}

// list is the records that a request names.
type list []int64

func (l list) Len() int64 { return int64(len(l)) }

func (l list) Resolve(_ int64, positions []int64) {
	for i, position := range positions {
		positions[i] = l[position]
	}
}

// shuffled permutes another order, anew in each epoch.
type shuffled struct {
	inner Order
	seed  int64
}

func (s shuffled) Len() int64 { return s.inner.Len() }

func (s shuffled) Resolve(epoch int64, positions []int64) {
	n := s.inner.Len()
	permutation{n, derive(forShuffle, s.seed, epoch, n)}.apply(positions)
	s.inner.Resolve(epoch, positions)
}

func appendRange(dst []int64, from, to int64) []int64 {
	dst = slices.Grow(dst, int(to-from))
	for value := from; value < to; value++ {
		dst = append(dst, value)
	}
	return dst
}
