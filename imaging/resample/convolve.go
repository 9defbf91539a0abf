package resample

import (
	"image"
	"math"
	"unsafe"
)

const (
	maxRingBytes = 512 << 10
	cacheLine    = 64
	pairBytes    = int(unsafe.Sizeof(pair{}))

	// fractionBits is kept between the passes when following TensorFlow,
	// which neither rounds nor clamps there. Only Area can lack room for
	// them, and it never overshoots.
	fractionBits = 6

	// Rounded weights can tip a result that lies near a half. The first pass
	// leans up by 1/2^leanBits and the second down, so that the two never
	// add up to two levels.
	leanBits = 7
)

// convolver resizes a tile at a time. The horizontal pass turns four source
// rows into two slots of a ring, each holding an even and an odd row
// interleaved. The vertical pass weighs slots into output rows as soon as it
// can, so they never leave the processor's cache.
type convolver struct {
	across horizontalJob
	down   verticalJob

	ring        []pair
	slots, slot int // count, and pairs in each, margins included

	needed    image.Rectangle // source pixels of the tile
	reach     int             // bytes the horizontal kernel loads from a row
	spareRows [4][]byte
}

func (r *Resampler) convolve(dst, src *Image, op *Op) {
	x, y := op.axes()
	var tile image.Rectangle
	for tile.Min.Y = op.Window.Min.Y; tile.Min.Y < op.Window.Max.Y; tile.Min.Y = tile.Max.Y {
		for tile.Min.X = op.Window.Min.X; tile.Min.X < op.Window.Max.X; tile.Min.X = tile.Max.X {
			rows := r.tables.get(y, tile.Min.Y, 0, r.kernels)
			columns := r.tables.get(x, tile.Min.X, src.Channels, r.kernels)
			r.slots = rows.pairs() + 1
			widest := max(maxRingBytes/(r.slots*src.Channels*pairBytes), 1)
			tile.Max.X = min(op.Window.Max.X, columns.first+len(columns.ends), tile.Min.X+widest)
			tile.Max.Y = min(op.Window.Max.Y, rows.first+len(rows.ends))
			r.convolveTile(dst, src, op, tile, columns, rows)
		}
	}
}

func (r *Resampler) convolveTile(dst, src *Image, op *Op, tile image.Rectangle, columns, rows *table) {
	local := tile.Sub(image.Pt(columns.first, rows.first))
	samples := tile.Dx() * src.Channels
	r.needed = image.Rect(int(columns.starts[local.Min.X]), int(rows.starts[local.Min.Y]),
		int(columns.ends[local.Max.X-1]), int(rows.ends[local.Max.Y-1]))
	r.slot = (ceilDiv(samples, maxLanes) + 2) * maxLanes
	r.ring = aligned(r.ring, r.slots*r.slot)
	r.aimAcross(columns, local.Min.X, local.Max.X, op.FlipX)
	r.across.planPrefetch(r.needed.Dx()*src.Channels, src.Stride)
	r.down = verticalJob{
		ring: r.ring[maxLanes:], slot: r.slot, ringEnd: len(r.ring), plane: rows.plane,
		weighed: r.down.weighed,
	}
	lean := r.setPrecision(op, columns, rows)

	at := op.place(tile)
	made := 0
	for i := local.Min.Y; i < local.Max.Y; i++ {
		first := int(rows.starts[i]) / 2
		end := int(rows.ends[i]+1) / 2
		for made = max(made, first); made < end; made += 2 {
			next := made + 2
			if next >= end && i+1 < local.Max.Y {
				next = max(next, int(rows.starts[i+1])/2)
			}
			r.fillSlots(src, made, next)
		}
		y := i - local.Min.Y
		if op.FlipY {
			y = local.Max.Y - 1 - i
		}
		r.down.dst = dst.from(at.X, at.Y+y)[:samples]
		r.down.first = first % r.slots * r.slot
		r.down.pairs = end - first
		r.down.weights = rows.weights[i:]
		r.down.round = 1 << (r.down.shift - 1)
		if rows.rounded[i] {
			r.down.round -= lean
		}
		r.kernels.vertical(&r.down)
	}
	r.across.rows = [4][]byte{}
	r.across.nextRows = nil
	r.down.dst = nil // or they would pin the images
	if cap(r.across.stacked) > maxKeptStack {
		r.across.stacked = nil
	}
}

// aimAcross sets the horizontal pass to outputs first to end of a table.
func (r *Resampler) aimAcross(t *table, first, end int, flip bool) {
	j := &r.across
	lanes := r.kernels.lanes
	j.starts = t.starts[first:end]
	j.weights = t.weights[first:]
	j.plane = t.plane
	j.channels = t.channels
	j.pairs = t.pairs()
	j.blockPixels = t.blockPixels
	j.pairsPerLoad = t.pairsPerLoad
	j.dstFirst = maxLanes
	j.dstStep = t.blockPixels * t.channels
	if flip {
		j.dstFirst = maxLanes + (end-first)*t.channels - lanes
		j.dstStep = -j.dstStep
	}
	j.dealLanes(lanes, flip)
	r.reach = (int(t.starts[end-1]-t.starts[first])+2*t.pairs())*t.channels + 4*lanes
}

// setPrecision returns how far the vertical pass leans down.
func (c *convolver) setPrecision(op *Op, columns, rows *table) int32 {
	across := &c.across
	down := &c.down
	across.shift = int32(columns.weightBits())
	down.shift = int32(rows.weightBits())
	if op.Antialias || down.shift+fractionBits > maxSumBits {
		across.round = 1<<(across.shift-1) + 1<<(across.shift-leanBits)
		across.low = 0
		across.high = math.MaxUint8
		return 1 << (down.shift - leanBits)
	}
	across.shift -= fractionBits
	down.shift += fractionBits
	across.round = 1 << (across.shift - 1)
	across.low = math.MinInt16
	across.high = math.MaxInt16
	return 0
}

// fillSlots runs the horizontal pass on four rows, starting at row 2*first,
// and prefetches those at 2*next.
func (r *Resampler) fillSlots(src *Image, first, next int) {
	j := &r.across
	for i := range j.rows {
		j.rows[i] = readable(r.neededRow(src, 2*first+i), r.reach, &r.spareRows[i])
	}
	j.nextRows = r.neededRow(src, 2*next)
	for i := range j.dst {
		j.dst[i] = r.ring[(first+i)%r.slots*r.slot:][:r.slot]
	}
	r.kernels.horizontal(j)
}

// neededRow stands the nearest needed row in for any other, which has no weight.
func (c *convolver) neededRow(src *Image, y int) []byte {
	return src.from(c.needed.Min.X-src.Rect.Min.X, min(max(y, c.needed.Min.Y), c.needed.Max.Y-1)-src.Rect.Min.Y)
}

// aligned reuses s for n pairs that begin on a cache line.
func aligned(s []pair, n int) []pair {
	if cap(s) < n {
		s = make([]pair, n+maxLanes)
		s = s[int(-uintptr(unsafe.Pointer(&s[0]))%cacheLine)/pairBytes:]
	}
	return s[:n]
}
