package main

import (
	"strconv"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const shuffleBytes = 16

// pick stores whole shuffles; each overwrites the surplus of the one before.
func (e emitter) pick() {
	e.begin("pick", "j *byte")
	job := e.record("pickJob", "j")
	dst := e.load(job.field("dst"))
	src := e.load(job.field("src"))
	ahead := e.load(job.field("prefetch"))
	shuffle := record{"shuffle", e.load(job.field("shuffles"))}
	left := e.load(job.length("shuffles"))
	e.ADDQ(src, ahead)

	e.Label("shuffle")
	from := e.load(shuffle.field("from"))
	to := e.load(shuffle.field("to"))
	v := e.XMM()
	e.PREFETCHT0(sum(ahead, from))
	e.VMOVDQU(sum(src, from), v)
	e.VPSHUFB(shuffle.field("order"), v, v)
	e.VMOVDQU(v, sum(dst, to))
	e.LEAQ(shuffle.field("_size"), shuffle.pointer) // shuffle__size
	e.DECQ(left)
	e.JNZ(operand.LabelRef("shuffle"))
	e.RET()
}

// extract gathers one channel of 32 pixels at a time, 16 in each half.
func (e emitter) extract(channels int) {
	e.begin("extractOf"+strconv.Itoa(channels), "dst, src *byte, pixels int, orders *byte")
	dst := e.Load(e.Param("dst"), e.GP64())
	src := e.Load(e.Param("src"), e.GP64())
	left := e.Load(e.Param("pixels"), e.GP64())
	table := e.Load(e.Param("orders"), e.GP64())
	orders := e.vectors(channels, func(i int, v reg.VecVirtual) {
		e.VBROADCASTI128(at(table).Offset(i*shuffleBytes), v)
	})

	e.Label("pixels")
	parts := e.vectors(channels, func(i int, v reg.VecVirtual) {
		e.VMOVDQU(at(src).Offset(i*shuffleBytes), v.AsX())
		e.VINSERTI128(operand.U8(1), at(src).Offset((channels+i)*shuffleBytes), v, v)
		e.VPSHUFB(orders[i], v, v)
	})
	for _, part := range parts[1:] {
		e.VPOR(part, parts[0], parts[0])
	}
	e.move(parts[0], at(dst))
	e.ADDQ(operand.U32(channels*e.vectorBytes()), src)
	e.ADDQ(operand.U8(e.vectorBytes()), dst)
	e.SUBQ(operand.U8(e.vectorBytes()), left)
	e.JG(operand.LabelRef("pixels"))
	e.end()
}
