package order

import (
	"encoding/binary"
	"hash/crc32"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
)

// Rule says how records are put together by their lengths.
type Rule uint8

// The rules.
const (
	// Concat lays records end to end, and cuts that into rows.
	Concat Rule = iota + 1
	// BestFit cuts only a record that is longer than a row.
	BestFit
	// Budget makes batches of records of like length, of no more padded values than the width.
	Budget
)

const (
	// groupWindow is how many records are grouped among themselves. The last window takes in what is left over.
	groupWindow  = 1 << 16
	keptCensuses = 8
)

// Grouping makes an epoch's positions rows or batches. The streams of a dataset share it.
type Grouping struct {
	Rule Rule
	// Width is a row's length, or a batch's budget.
	Width int64
	// Multiple is what a batch's padded length is rounded up to.
	Multiple int64

	digesting sync.Once
	digest    int64
	censuses  recent[censusKey, []int64]
}

// digestOf covers the grouping and every length, since one that differs moves all after it.
func (g *Grouping) digestOf(lengths lengthTable) int64 {
	g.digesting.Do(func() {
		table := crc32.MakeTable(crc32.Castagnoli)
		var sum uint32
		var encoded []byte
		for _, part := range lengths.distinct() {
			for chunk := range slices.Chunk(part, groupWindow) {
				encoded, _ = binary.Append(encoded[:0], binary.LittleEndian, chunk) // Integers always encode.
				sum = crc32.Update(sum, table, encoded)
			}
		}
		g.digest = int64(derive(uint64(sum), int64(g.Rule), g.Width, g.Multiple))
	})
	return g.digest
}

// bytes bounds the memory that a stream's windows take, for an epoch of n records.
func (g *Grouping) bytes(n int64) int64 {
	const perRecord = 64 * (keptWindows + 1)
	return min(n, 2*groupWindow) * perRecord
}

type censusKey struct {
	shuffle shuffling
	epoch   int64
}

// windows cuts an order into the windows that are grouped. Outside a mix, a window has the same
// records in every epoch, so that every epoch has the same number of rows or batches. A shuffle
// then draws each window's records once, and anew for each epoch their order and that of the windows.
type windows struct {
	grouping *Grouping
	inner    Order
	lengths  lengthTable
	shuffle  shuffling
	// moving is true for a mix, whose epochs have different records.
	moving bool
}

func (w *windows) count() int64 { return max(w.inner.Len(0)/groupWindow, 1) }

// content is the epoch of inner that an epoch's windows are cut from.
func (w *windows) content(epoch int64) int64 {
	if w.moving {
		return epoch
	}
	return 0
}

func (w *windows) bounds(number int64) (from, to int64) {
	if number == w.count()-1 {
		return number * groupWindow, w.inner.Len(0)
	}
	return number * groupWindow, (number + 1) * groupWindow
}

// load gives a window's records and their lengths.
func (w *windows) load(epoch, number int64) (*Slots, []uint32) {
	from, to := w.bounds(number)
	positions := appendRange(nil, 0, to-from)
	if w.shuffle.on && !w.moving {
		permutation{to - from, derive(forWindows, w.shuffle.seed, epoch, number)}.apply(positions)
	}
	for i := range positions {
		positions[i] += from
	}
	return w.at(epoch, positions)
}

func (w *windows) at(epoch int64, positions []int64) (*Slots, []uint32) {
	slots := &Slots{Records: make([]int64, 0, len(positions))}
	w.inner.Append(slots, w.content(epoch), positions)
	return slots, w.lengths.of(slots)
}

// unordered gives a window's lengths in any order.
func (w *windows) unordered(epoch, number int64) []uint32 {
	from, to := w.bounds(number)
	if mix, ok := w.inner.(*mixed); ok {
		first := mix.firstTurn(epoch)
		return mix.appendLengths(make([]uint32, 0, to-from), first+uint64(from), first+uint64(to), 0, len(mix.Parts))
	}
	_, lengths := w.at(epoch, appendRange(nil, from, to))
	return lengths
}

// census measures every window of an epoch, once for all streams.
func (w *windows) census(epoch int64, measure func(lengths []uint32) int64) []int64 {
	return w.grouping.censuses.get(censusKey{w.shuffle, w.content(epoch)}, keptCensuses, func() []int64 {
		amounts := make([]int64, w.count())
		var group errgroup.Group
		group.SetLimit(min(runtime.GOMAXPROCS(0), keptCensuses))
		for number := range amounts {
			group.Go(func() error {
				amounts[number] = measure(w.unordered(epoch, int64(number)))
				return nil
			})
		}
		_ = group.Wait() // Nothing fails.
		return amounts
	})
}

// sequence is an epoch's windows in the order they are served.
type sequence struct {
	numbers []int64
	// starts has the amount before each window, and last in all.
	starts []int64
}

func (w *windows) sequence(epoch int64, amounts []int64) sequence {
	s := sequence{numbers: appendRange(nil, 0, w.count()), starts: []int64{0}}
	if w.shuffle.on && !w.moving {
		permutation{w.count(), derive(forWindows, w.shuffle.seed, epoch)}.apply(s.numbers)
	}
	for i, number := range s.numbers {
		s.starts = append(s.starts, s.starts[i]+amounts[number])
	}
	return s
}

func (s sequence) total() int64 { return s.starts[len(s.numbers)] }

// windowKey names one window of one epoch.
type windowKey struct{ epoch, number int64 }
