package order

import "sort"

// grouped puts each window's records into groups, which are its positions: rows by best fit, or batches of a budget.
type grouped struct {
	windows
	sequences recent[int64, sequence]
	arranged  recent[windowKey, *arranged]
}

// groups divides a window. Group i has the records at the offsets members[ends[i-1]:ends[i]].
type groups struct {
	members []uint32
	ends    []uint32
}

func (g *groups) close() { g.ends = append(g.ends, uint32(len(g.members))) }

func (g *groups) at(i int64) []uint32 {
	if i == 0 {
		return g.members[:g.ends[0]]
	}
	return g.members[g.ends[i-1]:g.ends[i]]
}

// arranged is one window. Before its groups come the rows that one record fills alone.
type arranged struct {
	slots   *Slots
	lengths []uint32
	// fullRows counts those of the records before each, and last in all. It is nil for batches.
	fullRows []int64
	groups   groups
}

func (a *arranged) count() int64 { return a.full() + int64(len(a.groups.ends)) }

func (a *arranged) full() int64 {
	if a.fullRows == nil {
		return 0
	}
	return a.fullRows[len(a.lengths)]
}

func (g *grouped) arrange(lengths []uint32) *arranged {
	a := &arranged{lengths: lengths}
	if g.grouping.Rule == Budget {
		a.groups = fillBudgets(lengths, g.grouping.Width, g.grouping.Multiple)
		return a
	}
	width := uint32(g.grouping.Width)
	a.fullRows = make([]int64, len(lengths)+1)
	rests := make([]int64, 0, len(lengths))
	for offset, length := range lengths {
		a.fullRows[offset+1] = a.fullRows[offset] + int64(length/width)
		if rest := length % width; rest > 0 || length == 0 {
			rests = append(rests, int64(rest)<<offsetBits|int64(offset))
		}
	}
	a.groups = fillRows(sortByLength(rests), g.grouping.Width)
	return a
}

func (g *grouped) sequenceOf(epoch int64) sequence {
	return g.sequences.get(epoch, keptWindows, func() sequence {
		return g.sequence(epoch, g.census(epoch, func(lengths []uint32) int64 { return g.arrange(lengths).count() }))
	})
}

func (g *grouped) Len(epoch int64) int64 { return g.sequenceOf(epoch).total() }

func (g *grouped) Append(slots *Slots, epoch int64, positions []int64) {
	s := g.sequenceOf(epoch)
	for len(positions) > 0 {
		k := sort.Search(len(s.numbers), func(k int) bool { return s.starts[k+1] > positions[0] })
		count := 0
		for ; count < len(positions) && positions[count] >= s.starts[k] && positions[count] < s.starts[k+1]; count++ {
			positions[count] -= s.starts[k]
		}
		g.appendFrom(slots, windowKey{epoch, s.numbers[k]}, positions[:count])
		positions = positions[count:]
	}
}

func (g *grouped) appendFrom(slots *Slots, key windowKey, positions []int64) {
	a := g.arranged.get(key, keptWindows, func() *arranged {
		records, lengths := g.load(key.epoch, key.number)
		a := g.arrange(lengths)
		a.slots = records
		return a
	})
	order := permutation{a.count(), derive(forBuckets, g.shuffle.seed, key.epoch, key.number)}
	if g.grouping.Rule == Budget {
		for i := range positions {
			a.appendBatch(slots, positions[i:i+1], order, g.shuffle.on)
		}
		return
	}
	if g.shuffle.on {
		order.apply(positions)
	}
	for _, row := range positions {
		a.appendRow(slots, row, int(g.grouping.Width))
	}
}

// appendBatch serves the batch of the shortest records last. Having the most, it
// is the best one to divide among the shards that an epoch's last step leaves over.
func (a *arranged) appendBatch(slots *Slots, position []int64, order permutation, shuffle bool) {
	order.n--
	if shuffle && position[0] < order.n {
		order.apply(position)
	}
	for _, offset := range a.groups.at(order.n - position[0]) {
		slots.add(a.slots, int(offset))
	}
}

func (a *arranged) appendRow(slots *Slots, row int64, width int) {
	add := func(offset, from, to int) {
		slots.Pieces = append(slots.Pieces, Piece{len(slots.Records), from, to})
		slots.add(a.slots, offset)
	}
	if row < a.full() {
		offset := sort.Search(len(a.lengths), func(i int) bool { return a.fullRows[i+1] > row })
		from := int(row-a.fullRows[offset]) * width
		add(offset, from, from+width)
	} else {
		for _, offset := range a.groups.at(row - a.full()) {
			length := int(a.lengths[offset])
			add(int(offset), length-length%width, length)
		}
	}
	slots.RowEnds = append(slots.RowEnds, len(slots.Pieces))
}
