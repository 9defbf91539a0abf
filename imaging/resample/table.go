package resample

import (
	"math"
	"math/bits"
)

const (
	maxTableOutputs = 1024
	maxTableTaps    = 1 << 16
	maxCacheBytes   = 6 << 20

	// maxSumBits is the fraction that an int32 sum of 8-bit samples has room for.
	maxSumBits = 22

	// maxLanes is the 32-bit lanes of the widest vector.
	maxLanes = 16
)

// pair is two neighbouring weights or samples, as multiply-add instructions take them.
type pair [2]int16

// tableOutputs is how many outputs share a table. Tables begin at multiples
// of it, so every window of a resize finds the same ones.
func (a axis) tableOutputs() int { return min(max(maxTableTaps/a.maxTaps(), 1), maxTableOutputs) }

// weightBits is the fixed-point precision. A weight is below 2/stretch and must fit int16.
func (a axis) weightBits() int { return min(13+bits.Len(uint(a.stretch())), maxSumBits) }

type tableKey struct {
	axis
	first int
	// channels is 0 for a vertical table, whose pairs begin on even rows.
	channels int
}

// table holds fixed-point weights for a run of outputs. Kernels load a vector
// of outputs at a time, so starts and each plane end in maxLanes of padding.
type table struct {
	tableKey
	starts, ends []int32 // source pixels of each output
	rounded      []bool  // whether fixed point changed an output's weights
	weights      []pair  // plane p has every output's p-th pair
	plane        int     // length of a plane
	taps         int     // longest span
	blocking             // horizontal tables only
}

func (t *table) pairs() int { return (t.taps + 1) / 2 }

func (t *table) bytes() int {
	const fixed = 256
	return fixed + 4*(cap(t.starts)+cap(t.ends)+cap(t.weights)) + cap(t.rounded)
}

func (t *table) findSpans() {
	outputs := min(t.tableOutputs(), t.out-t.first)
	t.plane = outputs + maxLanes
	t.taps = 0
	t.starts = resized(t.starts, t.plane)
	t.ends = resized(t.ends, outputs)
	for i := range outputs {
		start, end := t.span(t.first + i)
		t.starts[i] = int32(start)
		t.ends[i] = int32(end)
		t.taps = max(t.taps, t.lead(start)+end-start)
	}
}

// lead is the number of zero weights before a span.
func (t *table) lead(start int) int {
	if t.channels == 0 {
		return start & 1
	}
	return 0
}

// fillWeights rounds running totals rather than single weights, so that each
// output's add up to exactly one and their errors cancel.
func (t *table) fillWeights(scratch []float64) {
	t.weights = resized(t.weights, t.pairs()*t.plane)
	t.rounded = resized(t.rounded, len(t.ends))
	clear(t.weights)
	one := float64(int(1) << t.weightBits())
	for i, end := range t.ends {
		start := int(t.starts[i])
		weights := scratch[:int(end)-start]
		unit := one / t.weigh(weights, t.first+i, start)
		var total, given, lost float64
		for j, weight := range weights {
			total += float64(weight * unit)
			due := math.Floor(total + 0.5)
			tap := t.lead(start) + j
			t.weights[tap>>1*t.plane+i][tap&1] = int16(due - given)
			given = due
			lost += math.Abs(due - total)
		}
		t.rounded[i] = lost > 1e-6
	}
}

// tableCache keeps tables within maxCacheBytes. Random crops ask for sizes in
// no order, so it evicts at random.
type tableCache struct {
	tables  map[tableKey]*table
	bytes   int
	latest  *table
	scratch []float64
}

// get returns the table that holds an output. It outlasts the next get.
func (c *tableCache) get(a axis, output, channels int, k *kernels) *table {
	key := tableKey{a, output - output%a.tableOutputs(), channels}
	t := c.tables[key]
	if t == nil {
		t = c.makeRoom()
		t.tableKey = key
		t.findSpans()
		c.scratch = resized(c.scratch, t.taps)
		t.fillWeights(c.scratch)
		if channels > 0 {
			t.blocking = t.cheapestBlocking(k.lanes)
		}
		c.tables[key] = t
		c.bytes += t.bytes()
	}
	c.latest = t
	return t
}

// makeRoom returns a table to fill, an evicted one if the cache is full.
func (c *tableCache) makeRoom() *table {
	if c.tables == nil {
		c.tables = map[tableKey]*table{}
	}
	if c.bytes > maxCacheBytes {
		for key, t := range c.tables {
			if t == c.latest {
				continue
			}
			delete(c.tables, key)
			c.bytes -= t.bytes()
			if c.bytes <= maxCacheBytes {
				return t
			}
		}
	}
	return new(table)
}
