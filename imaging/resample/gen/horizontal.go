package main

import (
	"strconv"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// maxUnrolled is the most pairs of taps that get a loop of their own.
const maxUnrolled = 3

// across is the horizontal kernel. AVX-512 keeps each of four rows in a vector
// of 16 lanes. AVX2 shuffles only within halves, so it has 4 lanes, with rows
// 0 and 2 in one vector and rows 1 and 3 in another.
type across struct {
	emitter
	job  record
	loop string // prefix of the current loop's labels

	rows          [4]reg.GPVirtual
	dst           [2]reg.GPVirtual
	starts, ahead reg.GPVirtual // at the current block

	toWeights, plane, startsStep, startsEnd, dstStep operand.Mem // in bytes

	lanePixel, pixelBytes, pairBytes reg.VecVirtual
	round, shift, low, high          reg.VecVirtual
	interleave                       reg.VecVirtual
	evenBytes                        reg.Register // a mask, for AVX-512
}

func (e emitter) horizontal() {
	e.begin("horizontal", "j *byte")
	a := &across{emitter: e, job: e.record("horizontalJob", "j")}
	a.loadPointers()
	a.loadConstants()
	for pairs := 1; pairs <= maxUnrolled; pairs++ {
		a.loop = "pairs" + strconv.Itoa(pairs)
		a.CMPQ(a.job.field("pairs"), operand.U8(pairs))
		a.JNE(a.to("Not"))
		a.CMPQ(a.job.field("pairsPerLoad"), operand.U8(pairs))
		a.JNE(a.to("Not"))
		a.blocks(func(b block) { a.sumFewPairs(b, pairs) })
		a.mark("Not")
	}
	a.loop = "any"
	a.blocks(a.sumAnyPairs)
}

func (a *across) mark(label string)                { a.Label(a.loop + label) }
func (a *across) to(label string) operand.LabelRef { return operand.LabelRef(a.loop + label) }

// loadPointers moves the rows back to pixel 0, which starts count from.
func (a *across) loadPointers() {
	a.starts = a.load(a.job.field("starts"))
	a.ahead = a.load(a.job.field("ahead"))
	origin := a.GP64()
	first := a.loadBytes(a.job.field("dstFirst"))
	a.MOVL(at(a.starts), origin.As32())
	a.IMULQ(a.job.field("channels"), origin)
	for i := range a.rows {
		a.rows[i] = a.load(a.job.field("rows").Offset(i * sliceBytes))
		a.SUBQ(origin, a.rows[i])
	}
	for i := range a.dst {
		a.dst[i] = a.load(a.job.field("dst").Offset(i * sliceBytes))
		a.ADDQ(first, a.dst[i])
	}
	toWeights := a.load(a.job.field("weights"))
	startsEnd := a.loadBytes(a.job.length("starts"))
	a.SUBQ(a.starts, toWeights)
	a.ADDQ(a.starts, startsEnd)
	a.toWeights = a.spill(toWeights)
	a.startsEnd = a.spill(startsEnd)
	a.plane = a.spill(a.loadBytes(a.job.field("plane")))
	a.startsStep = a.spill(a.loadBytes(a.job.field("blockPixels")))
	a.dstStep = a.spill(a.loadBytes(a.job.field("dstStep")))
}

func (a *across) loadConstants() {
	a.lanePixel = a.loadLanes(a.job.field("lanePixel"))
	a.pixelBytes = a.broadcast(a.job.field("pixelBytes"))
	a.round = a.broadcast(a.job.field("round"))
	a.shift = a.broadcast(a.job.field("shift"))
	a.pairBytes = a.vector()
	a.low = a.vector()
	a.high = a.vector()
	a.VPADDB(a.pixelBytes, a.pixelBytes, a.pairBytes)
	a.VPBROADCASTW(a.job.field("low"), a.low)
	a.VPBROADCASTW(a.job.field("high"), a.high)
	a.interleave = a.table("interleave", func(i int) int { return i%16/4*2 + i%4/2*8 + i%2 })
	if a.wide {
		bits := a.GP64()
		a.evenBytes = a.K()
		a.MOVQ(operand.U64(0x5555555555555555), bits)
		a.KMOVQ(bits, a.evenBytes)
	}
}

// block is the state of one block of outputs.
type block struct {
	offset, weights reg.GPVirtual
	order           reg.VecVirtual // finds each lane's first pair in a window
	sums            []reg.VecVirtual
}

func (a *across) blocks(sumPairs func(block)) {
	a.mark("Block")
	a.prefetch()
	b := block{offset: a.GP64(), weights: a.load(a.toWeights), order: a.firstOrder()}
	a.MOVL(at(a.starts), b.offset.As32())
	a.IMULQ(a.job.field("channels"), b.offset)
	a.ADDQ(a.starts, b.weights)
	b.sums = a.vectors(a.rowVectors(), func(_ int, v reg.VecVirtual) { a.move(a.round, v) })
	sumPairs(b)
	for i := 0; i < len(b.sums); i += 2 {
		a.store(a.narrow(b.sums[i], b.sums[i+1]), i/2)
	}
	a.ADDQ(a.dstStep, a.dst[0])
	a.ADDQ(a.dstStep, a.dst[1])
	a.ADDQ(a.startsStep, a.starts)
	a.CMPQ(a.starts, a.startsEnd)
	a.JB(a.to("Block"))
	a.end()
}

func (a *across) prefetch() {
	line := a.load(a.job.field("nextRows"))
	left := a.load(a.job.field("aheadLines"))
	a.ADDQ(at(a.ahead), line)
	a.ADDQ(operand.U8(8), a.ahead)
	a.mark("Prefetch")
	a.PREFETCHT0(at(line))
	a.PREFETCHT0(at(line).Offset(cacheLine))
	a.ADDQ(operand.U32(2*cacheLine), line)
	a.SUBQ(operand.U8(2), left)
	a.JG(a.to("Prefetch"))
}

func (a *across) firstOrder() reg.VecVirtual {
	order := a.loadLanes(a.job.field("laneBytes"))
	a.CMPQ(a.job.field("blockPixels"), operand.U8(1))
	a.JE(a.to("Ordered"))
	distance := a.deal(at(a.starts))
	a.VPSUBD(a.broadcast(at(a.starts)), distance, distance)
	a.VPMULLD(a.pixelBytes, distance, distance)
	a.VPADDB(distance, order, order)
	a.mark("Ordered")
	return order
}

// sumFewPairs needs all the pairs to lie in one window.
func (a *across) sumFewPairs(b block, pairs int) {
	windows := a.loadWindows(b.offset)
	a.accumulate(b, windows, b.order)
	for range pairs - 1 {
		a.nextPair(b, b.order)
		a.accumulate(b, windows, b.order)
	}
}

func (a *across) sumAnyPairs(b block) {
	left := a.load(a.job.field("pairs"))
	a.mark("Load")
	windows := a.loadWindows(b.offset)
	order := a.vector()
	loaded := a.load(a.job.field("pairsPerLoad"))
	a.move(b.order, order)
	a.mark("Pair")
	a.accumulate(b, windows, order)
	a.DECQ(left)
	a.JZ(a.to("Summed"))
	a.nextPair(b, order)
	a.DECQ(loaded)
	a.JNZ(a.to("Pair"))
	advance := a.load(a.job.field("pairsPerLoad"))
	a.IMULQ(a.job.field("channels"), advance)
	a.LEAQ(at(b.offset).Idx(advance, 2), b.offset)
	a.JMP(a.to("Load"))
	a.mark("Summed")
}

func (a *across) nextPair(b block, order reg.VecVirtual) {
	a.VPADDB(a.pairBytes, order, order)
	a.ADDQ(a.plane, b.weights)
}

// narrow turns the sums of two rows into pairs.
func (a *across) narrow(even, odd reg.VecVirtual) reg.VecVirtual {
	a.VPSRAVD(a.shift, even, even)
	a.VPSRAVD(a.shift, odd, odd)
	a.VPACKSSDW(odd, even, even)
	a.VPSHUFB(a.interleave, even, even)
	a.VPMAXSW(a.low, even, even)
	a.VPMINSW(a.high, even, even)
	return even
}
