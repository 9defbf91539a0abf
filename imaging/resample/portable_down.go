package resample

import (
	"encoding/binary"
	"math"
	"unsafe"
)

// verticalPortable makes eight samples at a time, two in each number. A slot's margin has room for the surplus.
// It weighs samples plus 1<<15, which are never negative, and starts the sums lower by as much.
func verticalPortable(j *verticalJob) {
	slots := j.weighed[:0]
	start := int64(j.round)
	at := j.first
	for p := range j.pairs {
		weights := j.weights[p*j.plane]
		slots = append(slots, weighedSlot{at, int64(weights[0]), int64(weights[1])})
		start -= (int64(weights[0]) + int64(weights[1])) << 15
		at += j.slot
		if at == j.ringEnd {
			at = 0
		}
	}
	j.weighed = slots
	start *= bothHalves
	shift := j.shift & 31
	outside := outsideOf(math.MaxUint8, shift)
	bytes := func(sums int64) uint64 { return uint64(sums)>>shift&0xff | uint64(sums)>>shift>>24&0xff00 }
	for done := 0; done < len(j.dst); done += 8 {
		a, b, c, d := weighEight(j.ring[done:], slots, start)
		if (a|b|c|d)&outside != 0 {
			a = clampHalves(a, 0, math.MaxUint8, shift)
			b = clampHalves(b, 0, math.MaxUint8, shift)
			c = clampHalves(c, 0, math.MaxUint8, shift)
			d = clampHalves(d, 0, math.MaxUint8, shift)
		}
		var eight [8]byte
		binary.LittleEndian.PutUint64(eight[:], bytes(a)|bytes(b)<<16|bytes(c)<<32|bytes(d)<<48)
		if len(j.dst)-done >= 8 {
			*(*[8]byte)(j.dst[done:]) = eight
		} else {
			copy(j.dst[done:], eight[:])
		}
	}
}

// weighedSlot is where a slot begins in the ring, and the weights of its two rows.
type weighedSlot struct {
	first     int
	even, odd int64
}

func weighEight(ring []pair, slots []weighedSlot, start int64) (a, b, c, d int64) {
	a = start
	b = start
	c = start
	d = start
	for _, slot := range slots {
		twos := (*[4]uint64)(unsafe.Pointer((*[8]pair)(ring[slot.first : slot.first+8])))
		a += slot.weigh(twos[0])
		b += slot.weigh(twos[1])
		c += slot.weigh(twos[2])
		d += slot.weigh(twos[3])
	}
	return a, b, c, d
}

// weigh takes two pairs, as a little-endian processor loads them.
func (s weighedSlot) weigh(pairs uint64) int64 {
	const lowWords = 0xffff * bothHalves
	pairs ^= 0x8000_8000 * bothHalves
	return int64(pairs&lowWords)*s.even + int64(pairs>>16&lowWords)*s.odd
}
