package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const zeroByte = 0x80

func (e emitter) colourPlanes() []reg.Register {
	return []reg.Register{e.parameter("red"), e.parameter("green"), e.parameter("blue")}
}

// greyReader returns what loads eight pixels as floats, and gives their greys as whole numbers.
func (e emitter) greyReader(planes []reg.Register) func(i reg.Register) ([]reg.VecVirtual, reg.VecVirtual) {
	shares := []reg.VecVirtual{e.float(0.2989), e.float(0.587), e.float(0.114)}
	return func(i reg.Register) (colours []reg.VecVirtual, grey reg.VecVirtual) {
		for _, plane := range planes {
			colours = append(colours, e.toFloats(e.widen(sum(plane, i))))
		}
		grey = e.do(e.VMULPS, colours[0], shares[0])
		e.addProduct(grey, colours[1], shares[1])
		e.addProduct(grey, colours[2], shares[2])
		return colours, e.truncate(grey)
	}
}

// sumGreys leaves a sum in each lane.
func (e emitter) sumGreys() {
	e.begin("sumGreys", "red, green, blue *byte, n int, sums *[8]int32")
	read := e.greyReader(e.colourPlanes())
	sums := e.zero()
	e.loop(floatLanes, func(i reg.GPVirtual) {
		_, grey := read(i)
		e.VPADDD(grey, sums, sums)
	})
	e.move(sums, at(e.parameter("sums")))
	e.end()
}

func (e emitter) saturate() {
	e.begin("saturate", "red, green, blue *byte, n int, own, rest float32")
	planes := e.colourPlanes()
	read := e.greyReader(planes)
	own := e.floatParameter("own")
	rest := e.floatParameter("rest")
	pack := e.packer("saturateOrder")
	e.loop(floatLanes, func(i reg.GPVirtual) {
		colours, grey := read(i)
		base := e.do(e.VMULPS, e.toFloats(grey), rest)
		for c, colour := range colours {
			colours[c] = e.truncate(e.do(e.VADDPS, e.do(e.VMULPS, colour, own), base))
		}
		packed := pack(colours[0], colours[1], colours[2], colours[2])
		e.VMOVQ(packed.AsX(), sum(planes[0], i))
		e.VMOVHPS(packed.AsX(), sum(planes[1], i))
		e.VMOVQ(e.upperHalf(packed), sum(planes[2], i))
	})
	e.end()
}

// turn works on 16 pixels at a time, in 16 bits.
func (e emitter) turn() {
	e.begin("turn", "red, green, blue *byte, n, sixths int")
	planes := e.colourPlanes()
	single := e.XMM()
	e.VMOVQ(e.parameter("sixths"), single)
	sixths := e.convert(e.VPBROADCASTW, single)
	e.loop(16, func(i reg.GPVirtual) {
		r := e.convert(e.VPMOVZXBW, sum(planes[0], i))
		g := e.convert(e.VPMOVZXBW, sum(planes[1], i))
		b := e.convert(e.VPMOVZXBW, sum(planes[2], i))
		top := e.do(e.VPMAXSW, e.do(e.VPMAXSW, r, g), b)
		chroma := e.do(e.VPSUBW, top, e.do(e.VPMINSW, e.do(e.VPMINSW, r, g), b))
		third := e.do(e.VPADDW, chroma, chroma)
		twoThirds := e.do(e.VPADDW, third, third)
		circle := e.do(e.VPADDW, third, twoThirds)
		hue := e.do(e.VPADDW, e.do(e.VPSUBW, r, g), twoThirds)
		e.VPBLENDVB(e.do(e.VPCMPEQW, top, g), e.do(e.VPADDW, e.do(e.VPSUBW, b, r), third), hue, hue)
		e.VPBLENDVB(e.do(e.VPCMPEQW, top, r), e.do(e.VPSUBW, g, b), hue, hue)
		// The product loses 15 bits, of which the turn has 12.
		e.VPADDW(e.do(e.VPMULHRSW, e.do(e.VPADDW, twoThirds, twoThirds), sixths), hue, hue)
		for _, plane := range planes {
			distance := e.convert(e.VPABSW, hue)
			e.VPMINSW(e.convert(e.VPABSW, e.do(e.VPSUBW, distance, circle)), distance, distance)
			level := e.do(e.VPSUBW, top, e.do(e.VPMINSW, e.do(e.VPSUBUSW, distance, chroma), chroma))
			packed := e.upperHalf(level)
			e.VPACKUSWB(packed, level.AsX(), packed)
			e.VMOVDQU(packed, sum(plane, i))
			e.VPSUBW(third, hue, hue)
		}
	})
	e.end()
}

// lookUp shuffles each 16 entries of a table by the value less their first, which gives 0 where that is negative.
// Each is stored as its exclusive or with the 16 before, so all those up to the value's own add up to its entry.
// A shuffle reads seven bits, so the table's upper half starts anew.
func (e emitter) lookUp() {
	e.begin("lookUp", "values *byte, n int, changes *[256]byte")
	values := e.parameter("values")
	changes := e.parameter("changes")
	step := e.constant(0x10101010)
	topBit := e.constant(0x80808080)
	e.loop(e.vectorBytes(), func(i reg.GPVirtual) {
		lower := e.convert(e.VMOVUPS, sum(values, i))
		indexes := []reg.VecVirtual{lower, e.do(e.VPADDB, lower, topBit)}
		results := []reg.VecVirtual{e.zero(), e.zero()}
		for first := 0; first < 128; first += shuffleBytes {
			for half, index := range indexes {
				entries := e.vector()
				e.VBROADCASTI128(at(changes).Offset(128*half+first), entries)
				e.VPXOR(e.do(e.VPSHUFB, entries, index), results[half], results[half])
				e.VPSUBSB(step, index, index)
			}
		}
		e.VPXOR(results[1], results[0], results[0])
		e.move(results[0], sum(values, i))
	})
	e.end()
}

// interleave makes 32 pixels at a time, 16 in each half.
func (e emitter) interleave() {
	e.begin("interleave", "red, green, blue *byte, n int, dst *byte")
	planes := e.colourPlanes()
	dst := e.parameter("dst")
	var orders [3][3]reg.VecVirtual
	for part := range orders {
		for c := range planes {
			orders[part][c] = e.table(fmt.Sprintf("interleave%d%d", part, c), func(i int) int {
				sample := part*shuffleBytes + i%shuffleBytes
				if sample%3 != c {
					return zeroByte
				}
				return sample / 3
			})
		}
	}
	e.loop(e.vectorBytes(), func(i reg.GPVirtual) {
		colours := e.vectors(3, func(c int, v reg.VecVirtual) { e.move(sum(planes[c], i), v) })
		for part := range orders {
			v := e.do(e.VPSHUFB, colours[0], orders[part][0])
			e.VPOR(e.do(e.VPSHUFB, colours[1], orders[part][1]), v, v)
			e.VPOR(e.do(e.VPSHUFB, colours[2], orders[part][2]), v, v)
			e.VMOVDQU(v.AsX(), at(dst).Offset(part*shuffleBytes))
			e.VEXTRACTI128(operand.U8(1), v, at(dst).Offset((3+part)*shuffleBytes))
		}
		e.ADDQ(operand.U8(3*e.vectorBytes()), dst)
	})
	e.end()
}
