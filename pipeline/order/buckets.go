package order

import (
	"slices"
	"sync"
)

const (
	// A window of more steps pads less, and mixes batches less from epoch to epoch.
	windowSteps = 64
	// maxWindow bounds the records of a window, and so the work of a resume.
	maxWindow     = 1 << 20
	lengthSamples = 4096
	keptWindows   = 2
	// A sort key is a length above this many bits of offset.
	offsetBits = 31
)

// bucketing rearranges an epoch's order: it sorts each window by length, cuts
// it into groups and shuffles those. It travels in the cursor, so a stream with
// other shards or another batch size can finish the same order.
type bucketing struct {
	// group is the records in a step of the stream that began the epoch; 0 means no buckets.
	group int64
	// end is where sorting stops. Records that the epoch drops stay unsorted,
	// or the longest would be dropped every time.
	end int64
}

func newBucketing(whole deal) bucketing {
	return bucketing{group: whole.width(), end: whole.boundary(whole.steps())}
}

// size is the records in a window. The last takes in what is left over.
func (b bucketing) size() int64 { return min(windowSteps, maxWindow/b.group) * b.group }

// window returns the bounds of the window that holds position.
func (b bucketing) window(position int64) (from, to int64) {
	size := b.size()
	last := max(b.end/size-1, 0) * size
	if position >= last {
		return last, b.end
	}
	from = position / size * size
	return from, from + size
}

// window is one window's arrangement, made by the first batch that needs it.
type window struct {
	epoch, from int64
	// offsets gives, for each position, the unbucketed one less from.
	offsets func() []uint32
}

// bytes bounds the memory that the windows take.
func (b bucketing) bytes() int64 {
	if b.group == 0 {
		return 0
	}
	const perRecord = 16 + 4*keptWindows
	return min(2*b.size(), b.end) * perRecord
}

// bucketed is an order rearranged by a bucketing.
type bucketed struct {
	inner   Order
	lengths []uint32
	layout  bucketing
	shuffle bool
	seed    int64

	mu sync.Mutex
	// recent has the windows that batches in flight are likely to share.
	recent [keptWindows]window
}

func inBuckets(inner Order, lengths []uint32, layout bucketing, origin cursor) Order {
	if layout.group == 0 {
		return inner
	}
	return &bucketed{inner: inner, lengths: lengths, layout: layout, shuffle: origin.shuffle, seed: origin.seed}
}

func (b *bucketed) Len() int64 { return b.inner.Len() }

func (b *bucketed) Resolve(epoch int64, positions []int64) {
	var from, to int64
	var offsets []uint32
	for i, position := range positions {
		if position >= b.layout.end {
			continue
		}
		if position < from || position >= to {
			from, to = b.layout.window(position)
			offsets = b.findWindow(epoch, from, to).offsets()
		}
		positions[i] = from + int64(offsets[position-from])
	}
	b.inner.Resolve(epoch, positions)
}

func (b *bucketed) findWindow(epoch, from, to int64) window {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, w := range b.recent {
		if w.offsets != nil && w.epoch == epoch && w.from == from {
			return w
		}
	}
	w := window{epoch, from, sync.OnceValue(func() []uint32 { return b.arrange(epoch, from, to) })}
	b.recent = [keptWindows]window{w, b.recent[0]}
	return w
}

func (b *bucketed) arrange(epoch, from, to int64) []uint32 {
	keys := appendRange(nil, from, to)
	b.inner.Resolve(epoch, keys)
	for offset, record := range keys {
		keys[offset] = int64(b.lengths[record])<<offsetBits | int64(offset)
	}
	keys = sortByLength(keys)

	size := b.layout.group
	fullGroups := (to - from) / size
	groups := appendRange(nil, 0, fullGroups+1)
	if b.shuffle {
		permutation{fullGroups, derive(forBuckets, b.seed, epoch, from)}.apply(groups[:fullGroups])
	}
	offsets := make([]uint32, 0, len(keys))
	for _, g := range groups {
		for _, key := range keys[g*size : min((g+1)*size, to-from)] {
			offsets = append(offsets, uint32(key&(1<<offsetBits-1)))
		}
	}
	return offsets
}

// sortByLength is a stable radix sort. Every shard sorts the whole window, and
// a comparison sort would cost several times the rest of its order.
func sortByLength(keys []int64) []int64 {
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

// digestLengths tells one feature's lengths from another's, in constant time.
func digestLengths(lengths []uint32) uint64 {
	var digest uint64
	for i := 0; i < len(lengths); i += len(lengths)/lengthSamples + 1 {
		digest = derive(digest, int64(lengths[i]))
	}
	return digest
}
