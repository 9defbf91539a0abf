package wire

import (
	"math/rand/v2"

	"batchwell/pipeline/batch"
)

const (
	maxTableBytes = 16 << 20
	firstSlots    = 1 << 10
	slotBytes     = 12
	// longWordBytes is about what a map spends on an entry.
	longWordBytes = 64
	grantBytes    = 64 << 10
)

// wordTable numbers words from 0, in the order in which they are added, until it is full.
type wordTable struct {
	spare   func(bytes int64) bool
	used    int64
	granted int64
	// Once a word has been left out, all are: the numbers that are kept have no gaps.
	full bool
	len  int32

	// slots finds short words by linear probing, in a third of a map's time. At most half are taken.
	slots  []slot
	taken  int
	factor uint64
	long   map[string]int32
}

// slot has its view in halves, which saves the padding.
type slot struct {
	low, high uint32
	// number is one more than the word's, and 0 in a free slot.
	number int32
}

func (s *slot) view() batch.View { return batch.View(s.high)<<32 | batch.View(s.low) }

// slotOf gives the view's slot, or the free one where it belongs.
func (t *wordTable) slotOf(view batch.View) *slot {
	hash := uint64(view) * t.factor
	hash = (hash ^ hash>>32) * t.factor
	for at := int(hash >> 32); ; at++ {
		s := &t.slots[at&(len(t.slots)-1)]
		if s.view() == view || s.number == 0 {
			return s
		}
	}
}

func (t *wordTable) findShort(view batch.View) (number int32, known bool) {
	if t.slots == nil {
		return 0, false
	}
	number = t.slotOf(view).number
	return number - 1, number != 0
}

func (t *wordTable) add(view batch.View, word []byte) {
	if view.IsShort() {
		t.addShort(view)
	} else {
		t.addLong(word)
	}
}

func (t *wordTable) addShort(view batch.View) {
	if 2*t.taken == len(t.slots) {
		t.grow()
	}
	if t.full {
		return
	}
	t.len++
	t.taken++
	*t.slotOf(view) = slot{uint32(view), uint32(view >> 32), t.len}
}

func (t *wordTable) addLong(word []byte) {
	if !t.charge(len(word) + longWordBytes) {
		return
	}
	if t.long == nil {
		t.long = map[string]int32{}
	}
	t.long[string(word)] = t.len
	t.len++
}

func (t *wordTable) grow() {
	old := t.slots
	size := max(2*len(old), firstSlots)
	if !t.charge((size - len(old)) * slotBytes) {
		return
	}
	t.slots = make([]slot, size)
	// No data can be made to collide under a factor that is drawn here. Numbers do not depend on it.
	t.factor = rand.Uint64() | 1
	for _, s := range old {
		if s.number != 0 {
			*t.slotOf(s.view()) = s
		}
	}
}

// charge makes the table full if it cannot have so many more bytes.
func (t *wordTable) charge(bytes int) bool {
	if t.full {
		return false
	}
	t.used += int64(bytes)
	if t.used > t.granted {
		grant := max(t.used-t.granted, grantBytes)
		t.full = t.used > maxTableBytes || !t.spare(grant)
		t.granted += grant
	}
	return !t.full
}
