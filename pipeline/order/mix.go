package order

import (
	"math"
	"math/bits"
	"slices"
)

// Mix is several lists of records, drawn from by weight.
type Mix struct {
	Parts     []Part
	EpochSize int64
}

// Part is one of a mix's lists.
type Part struct {
	// Records is not empty, and Weight is positive.
	Records Order
	Weight  float64
	// Lengths is by record number, as in Data.
	Lengths []uint32
}

// weights gives the parts' weights as whole numbers, whose sum cannot overflow.
func (m *Mix) weights() []uint64 {
	const heaviest = 1e12
	most := 0.0
	for _, part := range m.Parts {
		most = max(most, part.Weight)
	}
	weights := make([]uint64, len(m.Parts))
	for i, part := range m.Parts {
		weights[i] = max(uint64(math.Round(part.Weight/most*heaviest)), 1)
	}
	return weights
}

func (m *Mix) digest() int64 {
	digest := derive(0, m.EpochSize)
	for i, weight := range m.weights() {
		digest = derive(digest, int64(weight), m.Parts[i].Records.Len(0))
	}
	return int64(digest)
}

// mixed cuts one endless interleaving of the parts into epochs, so that each part carries on from one
// to the next. The parts are halved again and again, and each pair of halves is interleaved by weight.
type mixed struct {
	*Mix
	shuffle shuffling
	// before has the weight of the parts before each, and last of all.
	before []uint64
}

func newMixed(m *Mix, shuffle shuffling) *mixed {
	before := make([]uint64, 1, len(m.Parts)+1)
	for i, weight := range m.weights() {
		before = append(before, before[i]+weight)
	}
	return &mixed{Mix: m, shuffle: shuffle, before: before}
}

func (m *mixed) Len(int64) int64 { return m.EpochSize }

// firstTurn wraps round long before it could overflow.
func (m *mixed) firstTurn(epoch int64) uint64 { return uint64(epoch*m.EpochSize) % (1 << 62) }

// pair is the interleaving of the two halves of the parts from first up to end.
func (m *mixed) pair(first, end int) (p interleaving, middle int) {
	middle = (first + end) / 2
	left := m.before[middle] - m.before[first]
	right := m.before[end] - m.before[middle]
	p = interleaving{light: min(left, right), total: left + right, leftIsLight: left <= right, random: m.shuffle.on}
	p.key = derive(forMix, m.shuffle.seed, int64(first), int64(end))
	return p, middle
}

// records is a part's order, whose epochs are its laps.
func (m *mixed) records(part int) Order {
	shuffle := shuffling{m.shuffle.on, int64(derive(forMix, m.shuffle.seed, int64(part)))}
	return shuffle.of(m.Parts[part].Records)
}

// appendLengths adds the lengths of the turns from from up to to among the parts from
// first up to end. They come part by part, which spares finding each turn's part.
func (m *mixed) appendLengths(lengths []uint32, from, to uint64, first, end int) []uint32 {
	if from < to && end-first > 1 {
		pair, middle := m.pair(first, end)
		leftFrom := pair.leftBefore(from)
		leftTo := pair.leftBefore(to)
		lengths = m.appendLengths(lengths, leftFrom, leftTo, first, middle)
		return m.appendLengths(lengths, from-leftFrom, to-leftTo, middle, end)
	}
	records := m.records(first)
	n := uint64(records.Len(0))
	var found Slots
	for from < to {
		count := min(to-from, n-from%n)
		records.Append(&found, int64(from/n), appendRange(nil, int64(from%n), int64(from%n+count)))
		from += count
	}
	return append(lengths, lengthTable{m.Parts[first].Lengths}.of(&found)...)
}

// turn is a place in an interleaving, and the slot that it is for.
type turn struct {
	number uint64
	slot   int
}

func (m *mixed) Append(slots *Slots, epoch int64, positions []int64) {
	first := len(slots.Records)
	turns := make([]turn, len(positions))
	for i, position := range positions {
		turns[i] = turn{m.firstTurn(epoch) + uint64(position), first + i}
	}
	slots.Records = append(slots.Records, positions...)
	slots.Parts = append(slots.Parts, positions...)
	slots.Laps = append(slots.Laps, positions...)
	space := &mixSpace{slots: slots, positions: positions, spare: make([]turn, len(turns))}
	m.divide(space, turns, 0, len(m.Parts))
}

// mixSpace is what one Append works in.
type mixSpace struct {
	slots     *Slots
	positions []int64
	spare     []turn
	found     Slots
}

// divide fills the slots of turns in the interleaving of the parts from first up to end.
func (m *mixed) divide(space *mixSpace, turns []turn, first, end int) {
	if len(turns) == 0 {
		return
	}
	if end-first == 1 {
		m.fill(space, turns, first)
		return
	}
	pair, middle := m.pair(first, end)
	lefts := turns[:0]
	rights := space.spare[:0]
	for _, t := range turns {
		var isLeft bool
		t.number, isLeft = pair.at(t.number)
		if isLeft {
			lefts = append(lefts, t)
		} else {
			rights = append(rights, t)
		}
	}
	copy(turns[len(lefts):], rights)
	m.divide(space, turns[:len(lefts)], first, middle)
	m.divide(space, turns[len(lefts):], middle, end)
}

// fill finds the records of one part's turns.
func (m *mixed) fill(space *mixSpace, turns []turn, part int) {
	records := m.records(part)
	n := uint64(records.Len(0))
	for len(turns) > 0 {
		lap := turns[0].number / n
		count := slices.IndexFunc(turns, func(t turn) bool { return t.number-lap*n >= n })
		if count < 0 {
			count = len(turns)
		}
		for i, t := range turns[:count] {
			space.positions[i] = int64(t.number - lap*n)
		}
		space.found.Reset()
		records.Append(&space.found, int64(lap), space.positions[:count])
		for i, t := range turns[:count] {
			space.slots.Records[t.slot] = space.found.Records[i]
			space.slots.Parts[t.slot] = int64(part)
			space.slots.Laps[t.slot] = int64(lap)
		}
		turns = turns[count:]
	}
}

// interleaving merges two endless lists. It is cut into equal stretches, each with
// one item of the lighter list, so that no prefix is a whole item off its share.
type interleaving struct {
	light, total uint64
	leftIsLight  bool
	// random is false if that item comes first in its stretch.
	random bool
	key    uint64
}

// at says which list has a turn, and how many turns that list had before.
func (p interleaving) at(turn uint64) (before uint64, isLeft bool) {
	stretch := scale(turn+1, p.light, p.total, 1)
	place := scale(stretch, p.total, p.light, 0)
	if p.random {
		place += below(mix(p.key+stretch*golden), scale(stretch+1, p.total, p.light, 0)-place)
	}
	switch {
	case turn == place:
		return stretch, p.leftIsLight
	case turn < place:
		return turn - stretch, !p.leftIsLight
	}
	return turn - stretch - 1, !p.leftIsLight
}

func (p interleaving) leftBefore(turn uint64) uint64 {
	before, isLeft := p.at(turn)
	if isLeft {
		return before
	}
	return turn - before
}

// scale is (a*b - less) / c, rounded down, without overflow on the way.
func scale(a, b, c, less uint64) uint64 {
	high, low := bits.Mul64(a, b)
	low, borrow := bits.Sub64(low, less, 0)
	quotient, _ := bits.Div64(high-borrow, low, c)
	return quotient
}
