// Package order decides which records each batch holds. An epoch's order is
// computed and never stored, so any batch of any shard is found without those before it.
package order

import (
	"iter"
	"slices"
)

// Order maps the positions of an epoch to slots. Orders compose, each over the one before: all
// records, a Subset or a List; a shuffle; a mix; then buckets, packed rows or batches of a budget.
// A Schedule deals any of them to shards and resumes it. An Order is safe for concurrent use.
type Order interface {
	// Len is the number of positions in an epoch.
	Len(epoch int64) int64
	// Append adds what these positions hold to slots. It may overwrite positions.
	Append(slots *Slots, epoch int64, positions []int64)
}

// Slots lists records to read, by columns.
type Slots struct {
	// Records counts within a record's part.
	Records []int64
	// Parts and Laps are empty outside a mix. A lap is how often the part has been gone through before.
	Parts, Laps []int64
	// Pieces is empty unless rows are packed. Row i has those from RowEnds[i-1] to RowEnds[i].
	Pieces  []Piece
	RowEnds []int
	// Dealt and DealtRows count the slots and rows that are no filler. They come first.
	Dealt, DealtRows int
}

// Piece is the values from From up to To of the record in a slot.
type Piece struct{ Slot, From, To int }

// Reset empties the slots and keeps their storage.
func (s *Slots) Reset() {
	*s = Slots{
		Records: s.Records[:0], Parts: s.Parts[:0], Laps: s.Laps[:0], Pieces: s.Pieces[:0], RowEnds: s.RowEnds[:0],
	}
}

// add copies a slot of other.
func (s *Slots) add(other *Slots, slot int) {
	s.Records = append(s.Records, other.Records[slot])
	if len(other.Parts) > 0 {
		s.Parts = append(s.Parts, other.Parts[slot])
		s.Laps = append(s.Laps, other.Laps[slot])
	}
}

// fileOrder is so many records as the files have them.
type fileOrder int64

func (n fileOrder) Len(int64) int64 { return int64(n) }

func (fileOrder) Append(slots *Slots, _ int64, positions []int64) {
	slots.Records = append(slots.Records, positions...)
}

// List is records in a given order.
type List []int64

// Len implements Order.
func (l List) Len(int64) int64 { return int64(len(l)) }

// Append implements Order.
func (l List) Append(slots *Slots, _ int64, positions []int64) {
	for _, position := range positions {
		slots.Records = append(slots.Records, l[position])
	}
}

// shuffled permutes another order, anew in each epoch.
type shuffled struct {
	inner Order
	seed  int64
}

func (s shuffled) Len(epoch int64) int64 { return s.inner.Len(epoch) }

func (s shuffled) Append(slots *Slots, epoch int64, positions []int64) {
	n := s.inner.Len(epoch)
	permutation{n, derive(forShuffle, s.seed, epoch, n)}.apply(positions)
	s.inner.Append(slots, epoch, positions)
}

// shuffling is a stream's choice of order.
type shuffling struct {
	on   bool
	seed int64
}

func (s shuffling) of(inner Order) Order {
	if !s.on {
		return inner
	}
	return shuffled{inner, s.seed}
}

func appendRange(dst []int64, from, to int64) []int64 {
	dst = slices.Grow(dst, int(to-from))
	for value := from; value < to; value++ {
		dst = append(dst, value)
	}
	return dst
}

// Each yields the records of an order's first epoch.
func Each(order Order) iter.Seq[int64] {
	const atOnce = 4096
	return func(yield func(int64) bool) {
		var slots Slots
		var positions []int64
		n := order.Len(0)
		for from := int64(0); from < n; from += atOnce {
			slots.Reset()
			positions = appendRange(positions[:0], from, min(from+atOnce, n))
			order.Append(&slots, 0, positions)
			for _, number := range slots.Records {
				if !yield(number) {
					return
				}
			}
		}
	}
}
