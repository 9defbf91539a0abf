package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These are the steps that package retouch's kernels share. They are for AVX2, and never fuse a multiply with an add.

// floatLanes is the floats in a vector.
const floatLanes = 8

func (e emitter) parameter(name string) reg.Register { return e.Load(e.Param(name), e.GP64()) }

func (e emitter) floatParameter(name string) reg.VecVirtual {
	return e.broadcast(e.Load(e.Param(name), e.XMM()))
}

func (e emitter) float(x float32) reg.VecVirtual { return e.constant(math.Float32bits(x)) }

func (e emitter) zero() reg.VecVirtual {
	v := e.vector()
	e.VPXOR(v, v, v)
	return v
}

// loop runs body for every step-th index below the parameter n, which is positive.
func (e emitter) loop(step int, body func(i reg.GPVirtual)) {
	n := e.parameter("n")
	i := e.GP64()
	e.XORL(i.As32(), i.As32())
	e.Label("next")
	body(i)
	e.ADDQ(operand.U8(step), i)
	e.CMPQ(i, n)
	e.JL(operand.LabelRef("next"))
}

// do gives the result of an instruction as a new vector. a is its left operand.
func (e emitter) do(instruction func(...operand.Op), a, b operand.Op) reg.VecVirtual {
	v := e.vector()
	instruction(b, a, v)
	return v
}

// convert gives the result of an instruction with one operand.
func (e emitter) convert(instruction func(...operand.Op), from operand.Op) reg.VecVirtual {
	v := e.vector()
	instruction(from, v)
	return v
}

func (e emitter) widen(bytes operand.Mem) reg.VecVirtual { return e.convert(e.VPMOVZXBD, bytes) }

func (e emitter) toFloats(v reg.VecVirtual) reg.VecVirtual { return e.convert(e.VCVTDQ2PS, v) }

func (e emitter) truncate(v reg.VecVirtual) reg.VecVirtual { return e.convert(e.VCVTTPS2DQ, v) }

func (e emitter) addProduct(sum reg.VecVirtual, a, b operand.Op) {
	e.VADDPS(e.do(e.VMULPS, a, b), sum, sum)
}

func (e emitter) upperHalf(v reg.VecVirtual) reg.VecVirtual {
	upper := e.XMM()
	e.VEXTRACTI128(operand.U8(1), v, upper)
	return upper
}

// storeBytes truncates and clamps a vector of floats.
func (e emitter) storeBytes(floats reg.VecVirtual, to operand.Mem) {
	whole := e.truncate(floats)
	packed := e.upperHalf(whole)
	e.VPACKSSDW(packed, whole.AsX(), packed)
	e.VPACKUSWB(packed, packed, packed)
	e.VMOVQ(packed, to)
}

// packer returns what clamps four vectors of whole numbers to one of bytes.
func (e emitter) packer(name string) func(a, b, c, d reg.VecVirtual) reg.VecVirtual {
	order := e.table(name, func(i int) int {
		if i%laneBytes != 0 {
			return 0
		}
		lane := i / laneBytes
		return lane%2*4 + lane/2
	})
	return func(a, b, c, d reg.VecVirtual) reg.VecVirtual {
		mixed := e.do(e.VPACKUSWB, e.do(e.VPACKSSDW, a, b), e.do(e.VPACKSSDW, c, d))
		return e.do(e.VPERMD, order, mixed)
	}
}
