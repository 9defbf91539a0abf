package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	float16  = "Float16"
	bfloat16 = "BFloat16"
	float32s = "Float32"

	// periodVectors hold whole pixels of any channel count.
	periodVectors = 3
)

// normalize turns whole periods of samples into (x/255 - mean) / std.
func (e emitter) normalize(element string) {
	e.begin("to"+element, "dst, src *byte, samples int, n *byte")
	dst := e.Load(e.Param("dst"), e.GP64())
	src := e.Load(e.Param("src"), e.GP64())
	left := e.Load(e.Param("samples"), e.GP64())
	n := e.record("normalization", "n")
	lanes := e.vectorBytes() / laneBytes

	// With 1/255 in two parts, the product rounds as a division would for every byte.
	const head = float32(1.0 / 255)
	major := e.constant(math.Float32bits(head))
	minor := e.constant(math.Float32bits(float32(1.0/255 - float64(head))))
	store, size := e.storer(element)

	e.Label("period")
	e.vectors(periodVectors, func(i int, v reg.VecVirtual) {
		x := e.vector()
		e.VPMOVZXBD(at(src).Offset(i*lanes), x)
		e.VCVTDQ2PS(x, x)
		e.VMULPS(minor, x, v)
		e.VFMADD231PS(major, x, v)
		e.VSUBPS(n.field("mean").Offset(i*e.vectorBytes()), v, v)
		e.VDIVPS(n.field("std").Offset(i*e.vectorBytes()), v, v)
		store(v, at(dst).Offset(i*lanes*size))
	})
	e.ADDQ(operand.U8(periodVectors*lanes), src)
	e.ADDQ(operand.U32(periodVectors*lanes*size), dst)
	e.SUBQ(operand.U8(periodVectors*lanes), left)
	e.JG(operand.LabelRef("period"))
	e.end()
}

// storer returns what stores float32 lanes as an element, and the element's size.
func (e emitter) storer(element string) (func(reg.VecVirtual, operand.Mem), int) {
	switch element {
	case float16:
		return func(v reg.VecVirtual, to operand.Mem) { e.VCVTPS2PH(operand.U8(0), v, to) }, 2
	case bfloat16:
		belowHalf := e.constant(0x7fff)
		return func(v reg.VecVirtual, to operand.Mem) { e.storeBFloat16(v, belowHalf, to) }, 2
	}
	return func(v reg.VecVirtual, to operand.Mem) { e.move(v, to) }, laneBytes
}

// storeBFloat16 rounds to nearest, ties to even.
func (e emitter) storeBFloat16(v, belowHalf reg.VecVirtual, to operand.Mem) {
	odd := e.vector()
	e.VPSLLD(operand.U8(15), v, odd)
	e.VPSRLD(operand.U8(31), odd, odd)
	e.VPADDD(belowHalf, v, v)
	e.VPADDD(odd, v, v)
	e.VPSRLD(operand.U8(16), v, v)
	if e.wide {
		e.VPMOVDW(v, to)
		return
	}
	upper := e.XMM()
	e.VEXTRACTI128(operand.U8(1), v, upper)
	e.VPACKUSDW(upper, v.AsX(), upper)
	e.VMOVDQU(upper, to)
}
