package order

const (
	// A window of more steps pads less, and mixes batches less from epoch to epoch.
	windowSteps = 64
	// maxWindow bounds the records of a window, and so the work of a resume.
	maxWindow = 1 << 20
	// keptWindows is how many windows the batches in flight are likely to share.
	keptWindows = 2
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

// bytes bounds the memory that the windows take.
func (b bucketing) bytes() int64 {
	if b.group == 0 {
		return 0
	}
	const perRecord = 36 + 4*keptWindows
	return min(2*b.size(), b.end) * perRecord
}

// bucketed is an order rearranged by a bucketing.
type bucketed struct {
	inner   Order
	lengths lengthTable
	layout  bucketing
	shuffle shuffling
	// offsets gives, for each position of a window, the unbucketed one less the window's first.
	offsets recent[windowKey, []uint32]
}

func (b *bucketed) Len(epoch int64) int64 { return b.inner.Len(epoch) }

func (b *bucketed) Append(slots *Slots, epoch int64, positions []int64) {
	var from, to int64
	var offsets []uint32
	for i, position := range positions {
		if position >= b.layout.end {
			continue
		}
		if position < from || position >= to {
			from, to = b.layout.window(position)
			offsets = b.offsets.get(windowKey{epoch, from}, keptWindows, func() []uint32 {
				return b.arrange(epoch, from, to)
			})
		}
		positions[i] = from + int64(offsets[position-from])
	}
	b.inner.Append(slots, epoch, positions)
}

func (b *bucketed) arrange(epoch, from, to int64) []uint32 {
	var records Slots
	b.inner.Append(&records, epoch, appendRange(nil, from, to))
	keys := byLength(b.lengths.of(&records))

	size := b.layout.group
	fullGroups := (to - from) / size
	groups := appendRange(nil, 0, fullGroups+1)
	if b.shuffle.on {
		permutation{fullGroups, derive(forBuckets, b.shuffle.seed, epoch, from)}.apply(groups[:fullGroups])
	}
	offsets := make([]uint32, 0, len(keys))
	for _, g := range groups {
		for _, key := range keys[g*size : min((g+1)*size, to-from)] {
			offsets = append(offsets, uint32(key&offsetMask))
		}
	}
	return offsets
}
