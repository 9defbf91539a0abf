package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// vertical makes a vector of bytes at a time. The last one overlaps the one
// before, so a row must hold at least one.
func (e emitter) vertical() {
	e.begin("vertical", "j *byte")
	job := e.record("verticalJob", "j")
	size := e.vectorBytes()
	dst := e.load(job.field("dst"))
	last := e.load(job.length("dst"))
	done := e.GP64()
	e.SUBQ(operand.U8(size), last)
	e.XORL(done.As32(), done.As32())
	step := e.loadBytes(job.field("slot"))
	ringEnd := e.loadBytes(job.field("ringEnd"))
	plane := e.loadBytes(job.field("plane"))
	first := e.loadBytes(job.field("first"))
	zero := e.load(done)
	round := e.broadcast(job.field("round"))
	shift := e.broadcast(job.field("shift"))
	// Packing works within 16 bytes, which leaves the four sums' lanes interleaved.
	unpack := e.table("unpack", func(i int) int {
		lane := i / laneBytes
		quarters := size / 16
		if i%laneBytes == 0 {
			return lane%quarters*4 + lane/quarters
		}
		return 0
	})

	e.Label("vector")
	ring := e.load(job.field("ring"))
	slot := e.load(first)
	weights := e.load(job.field("weights"))
	left := e.load(job.field("pairs"))
	e.LEAQ(at(ring).Idx(done, laneBytes), ring)
	sums := e.vectors(4, func(_ int, v reg.VecVirtual) { e.move(round, v) })

	e.Label("pair")
	pair := e.broadcast(at(weights))
	for i := range sums {
		e.multiplyAdd(sum(ring, slot).Offset(i*size), pair, sums[i])
	}
	e.ADDQ(plane, weights)
	e.ADDQ(step, slot)
	e.CMPQ(slot, ringEnd)
	e.CMOVQEQ(zero, slot)
	e.DECQ(left)
	e.JNZ(operand.LabelRef("pair"))

	for _, v := range sums {
		e.VPSRAVD(shift, v, v)
	}
	e.VPACKSSDW(sums[1], sums[0], sums[0])
	e.VPACKSSDW(sums[3], sums[2], sums[2])
	e.VPACKUSWB(sums[2], sums[0], sums[0])
	e.VPERMD(sums[0], unpack, sums[0])
	e.move(sums[0], sum(dst, done))

	e.CMPQ(done, last)
	e.JE(operand.LabelRef("done"))
	e.ADDQ(operand.U8(size), done)
	e.CMPQ(done, last)
	e.CMOVQGT(last, done)
	e.JMP(operand.LabelRef("vector"))
	e.Label("done")
	e.end()
}
