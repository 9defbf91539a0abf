package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// segmentPixels is the length of a segment's arrays.
const segmentPixels = 128

func (e emitter) axes(segment record) (x, y record) {
	x = record{"segmentAxis", e.GP64()}
	y = record{"segmentAxis", e.GP64()}
	e.LEAQ(segment.field("x"), x.pointer)
	e.LEAQ(segment.field("y"), y.pointer)
	return x, y
}

func weightsOf(axis record, tap int, i reg.Register) operand.Mem {
	return axis.field("weights").Idx(i, laneBytes).Offset(tap * segmentPixels * laneBytes)
}

func (e emitter) clamp(v, low, high reg.VecVirtual) reg.VecVirtual {
	return e.do(e.VMINPS, e.do(e.VMAXPS, v, low), high)
}

// locate finds the taps of a segment's pixels, and their weights.
func (e emitter) locate(taps int) {
	e.begin(fmt.Sprintf("locate%d", taps), "s *byte, n int, cubic *[4][4]float32")
	segment := e.record("segment", "s")
	x, y := e.axes(segment)
	cubic := e.parameter("cubic")
	zero := e.zero()
	one := e.float(1)
	stride := e.float(floatLanes)
	pixels := e.toFloats(e.table(fmt.Sprintf("count%d", taps), func(i int) int {
		if i%laneBytes != 0 {
			return 0
		}
		return i / laneBytes
	}))
	along := func(axis record, i reg.Register) (first, cover reg.VecVirtual) {
		key := func(name string) reg.VecVirtual { return e.broadcast(axis.field(name)) }
		position := key("start")
		e.addProduct(position, pixels, key("step"))
		position = e.clamp(position, zero, key("limit"))
		first = e.do(e.VPMINSD, e.truncate(position), key("last"))
		past := e.do(e.VSUBPS, position, e.toFloats(first))
		if taps == 2 {
			e.move(e.do(e.VSUBPS, one, past), weightsOf(axis, 0, i))
			e.move(past, weightsOf(axis, 1, i))
		} else {
			for tap := range taps {
				e.move(e.polynomial(at(cubic).Offset(4*tap*laneBytes), past), weightsOf(axis, tap, i))
			}
		}
		rise := e.clamp(e.do(e.VSUBPS, position, key("low")), zero, one)
		return first, e.do(e.VMULPS, rise, e.clamp(e.do(e.VSUBPS, key("high"), position), zero, one))
	}
	e.loop(floatLanes, func(i reg.GPVirtual) {
		column, coverX := along(x, i)
		row, coverY := along(y, i)
		first := e.do(e.VPADDD, e.do(e.VPMULLD, row, e.broadcast(segment.field("stride"))), column)
		e.move(first, segment.field("firsts").Idx(i, laneBytes))
		cover := e.clamp(e.do(e.VMULPS, coverX, coverY), e.broadcast(segment.field("leastCover")), one)
		e.move(cover, segment.field("covers").Idx(i, laneBytes))
		e.VADDPS(stride, pixels, pixels)
	})
	e.end()
}

// polynomial has four coefficients, the highest power's first.
func (e emitter) polynomial(coefficients operand.Mem, x reg.VecVirtual) reg.VecVirtual {
	v := e.broadcast(coefficients)
	for power := 1; power < 4; power++ {
		v = e.do(e.VADDPS, e.do(e.VMULPS, v, x), e.broadcast(coefficients.Offset(power*laneBytes)))
	}
	return v
}

// blend gathers four bytes for each row of taps, also where there are two taps.
func (e emitter) blend(taps int) {
	e.begin(fmt.Sprintf("blend%d", taps), "dst, src *byte, n int, s *byte, fill float32")
	dst := e.parameter("dst")
	segment := e.record("segment", "s")
	x, y := e.axes(segment)
	stride := e.GP64()
	e.MOVLQSX(segment.field("stride"), stride)
	fill := e.floatParameter("fill")
	base := e.do(e.VADDPS, fill, e.float(0.5))
	var pickers []reg.VecVirtual
	for tap := range taps {
		pickers = append(pickers, e.table(fmt.Sprintf("tap%dOf%d", tap, taps), func(i int) int {
			if i%laneBytes != 0 {
				return zeroByte
			}
			return i%shuffleBytes + tap
		}))
	}
	e.loop(floatLanes, func(i reg.GPVirtual) {
		src := e.parameter("src")
		firsts := e.convert(e.VMOVUPS, segment.field("firsts").Idx(i, laneBytes))
		total := e.zero()
		for row := range taps {
			samples := e.zero()
			every := e.do(e.VPCMPEQD, firsts, firsts)
			e.VPGATHERDD(every, sum(src, firsts), samples)
			across := e.do(e.VMULPS, e.toFloats(e.do(e.VPSHUFB, samples, pickers[0])), weightsOf(x, 0, i))
			for tap := 1; tap < taps; tap++ {
				e.addProduct(across, e.toFloats(e.do(e.VPSHUFB, samples, pickers[tap])), weightsOf(x, tap, i))
			}
			e.addProduct(total, across, weightsOf(y, row, i))
			e.ADDQ(stride, src)
		}
		faded := e.do(e.VMULPS, e.do(e.VSUBPS, total, fill), segment.field("covers").Idx(i, laneBytes))
		e.storeBytes(e.do(e.VADDPS, faded, base), sum(dst, i))
	})
	e.end()
}
