package main

import (
	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	sliceBytes = 24
	laneBytes  = 4
	cacheLine  = 64
)

// emitter writes kernels for AVX2 or, if wide, for AVX-512.
type emitter struct {
	*build.Context
	wide bool
}

// begin starts a function. Its declaration in Go has the real types.
func (e emitter) begin(name, parameters string) {
	if e.wide {
		e.Function(name + "AVX512")
	} else {
		e.Function(name + "AVX2")
	}
	e.Attributes(attr.NOSPLIT)
	e.SignatureExpr("func(" + parameters + ")")
}

func (e emitter) end() {
	e.VZEROUPPER()
	e.RET()
}

func (e emitter) vector() reg.VecVirtual {
	if e.wide {
		return e.ZMM()
	}
	return e.YMM()
}

func (e emitter) vectorBytes() int { return int(e.vector().Size()) }

// vectors makes n registers, each set up by init.
func (e emitter) vectors(n int, init func(i int, v reg.VecVirtual)) []reg.VecVirtual {
	vectors := make([]reg.VecVirtual, n)
	for i := range vectors {
		vectors[i] = e.vector()
		init(i, vectors[i])
	}
	return vectors
}

// move copies a whole vector.
func (e emitter) move(from, to operand.Op) {
	if e.wide {
		e.VMOVDQU64(from, to)
	} else {
		e.VMOVDQU(from, to)
	}
}

func (e emitter) load(from operand.Op) reg.GPVirtual {
	r := e.GP64()
	e.MOVQ(from, r)
	return r
}

// loadBytes loads a count of lanes as a count of bytes.
func (e emitter) loadBytes(from operand.Op) reg.GPVirtual {
	r := e.load(from)
	e.SHLQ(operand.U8(2), r)
	return r
}

// spill moves a value to the stack, to free its register.
func (e emitter) spill(r reg.GPVirtual) operand.Mem {
	local := e.AllocLocal(8)
	e.MOVQ(r, local)
	return local
}

func (e emitter) broadcast(from operand.Op) reg.VecVirtual {
	v := e.vector()
	e.VPBROADCASTD(from, v)
	return v
}

// constant has the same bits in every lane.
func (e emitter) constant(bits uint32) reg.VecVirtual {
	r := e.GP32()
	x := e.XMM()
	e.MOVL(operand.U32(bits), r)
	e.VMOVD(r, x)
	return e.broadcast(x)
}

// table loads a vector whose bytes are given by a function.
func (e emitter) table(name string, byteAt func(i int) int) reg.VecVirtual {
	if e.wide {
		name += "Wide"
	}
	data := e.StaticGlobal(name)
	v := e.vector()
	e.DataAttributes(attr.RODATA | attr.NOPTR)
	for i := 0; i < e.vectorBytes(); i += 8 {
		var word uint64
		for j := range 8 {
			word |= uint64(byteAt(i+j)) << (8 * j)
		}
		e.AppendDatum(operand.U64(word))
	}
	e.move(data, v)
	return v
}

// multiplyAdd adds the dot product of two pairs to each lane of sum.
func (e emitter) multiplyAdd(samples operand.Op, weights, sum reg.VecVirtual) {
	if e.wide {
		e.VPDPWSSD(samples, weights, sum)
		return
	}
	product := e.vector()
	e.VPMADDWD(samples, weights, product)
	e.VPADDD(product, sum, sum)
}

// record is a pointer to a Go struct, whose offsets come from go_asm.h.
type record struct {
	kind    string
	pointer reg.Register
}

func (e emitter) record(kind, parameter string) record {
	return record{kind, e.Load(e.Param(parameter), e.GP64())}
}

func (r record) field(name string) operand.Mem {
	return operand.Mem{Symbol: operand.Symbol{Name: r.kind + "_" + name}, Base: r.pointer}
}

// length is that of a slice field.
func (r record) length(name string) operand.Mem { return r.field(name).Offset(8) }

func at(base reg.Register) operand.Mem { return operand.Mem{Base: base} }

func sum(base, index reg.Register) operand.Mem { return at(base).Idx(index, 1) }
