package order

import "sort"

// concatenated lays the records of an epoch end to end. Its positions are rows.
type concatenated struct {
	windows
	sequences recent[int64, sequence]
	laidOut   recent[windowKey, *laidOut]
}

// laidOut is one window. starts has the values before each record, and last in all.
type laidOut struct {
	slots  *Slots
	starts []int64
}

func (c *concatenated) sequenceOf(epoch int64) sequence {
	return c.sequences.get(epoch, keptWindows, func() sequence { return c.sequence(epoch, c.census(epoch, sum)) })
}

func sum(lengths []uint32) (total int64) {
	for _, length := range lengths {
		total += int64(length)
	}
	return total
}

// Len is at least 1 if there are records, so that even those without values are read.
func (c *concatenated) Len(epoch int64) int64 {
	rows := (c.sequenceOf(epoch).total() + c.grouping.Width - 1) / c.grouping.Width
	return max(rows, min(c.inner.Len(0), 1))
}

func (c *concatenated) window(epoch, number int64) *laidOut {
	return c.laidOut.get(windowKey{epoch, number}, keptWindows, func() *laidOut {
		slots, lengths := c.load(epoch, number)
		starts := make([]int64, len(lengths)+1)
		for i, length := range lengths {
			starts[i+1] = starts[i] + int64(length)
		}
		return &laidOut{slots, starts}
	})
}

func (c *concatenated) Append(slots *Slots, epoch int64, rows []int64) {
	s := c.sequenceOf(epoch)
	for i, row := range rows {
		from := row * c.grouping.Width
		to := from + c.grouping.Width
		// The last row also takes the empty records at the very end.
		beyond := to
		if to >= s.total() {
			beyond++
		}
		continues := i > 0 && rows[i-1] == row-1
		first := sort.Search(len(s.numbers), func(k int) bool { return s.starts[k+1] >= from })
		for k := first; k < len(s.numbers) && s.starts[k] < beyond; k++ {
			base := s.starts[k]
			c.window(epoch, s.numbers[k]).cut(slots, from-base, to-base, beyond-base, continues)
		}
		slots.RowEnds = append(slots.RowEnds, len(slots.Pieces))
	}
}

// cut adds the pieces that hold the window's values from from up to to, and the empty records
// before beyond. If continues is true, a record that began in the row before has the last slot.
func (w *laidOut) cut(slots *Slots, from, to, beyond int64, continues bool) {
	count := len(w.slots.Records)
	first := sort.Search(count, func(i int) bool { return w.starts[i+1] > from || w.starts[i] == from })
	for i := first; i < count && w.starts[i] < beyond; i++ {
		start := w.starts[i]
		if start >= from || !continues {
			slots.add(w.slots, i)
		}
		piece := Piece{Slot: len(slots.Records) - 1, From: int(max(from-start, 0))}
		piece.To = int(min(w.starts[i+1], to) - start)
		slots.Pieces = append(slots.Pieces, piece)
	}
}
