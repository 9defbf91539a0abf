package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// blurVectors are summed side by side, which hides the time that an addition takes.
const blurVectors = 4

// eachWeight runs body for each of the parameter weights, which has at least one.
func (e emitter) eachWeight(body func(weight reg.VecVirtual)) {
	weights := e.parameter("weights")
	left := e.parameter("count")
	e.Label("weight")
	body(e.broadcast(at(weights)))
	e.ADDQ(operand.U8(laneBytes), weights)
	e.DECQ(left)
	e.JNZ(operand.LabelRef("weight"))
}

func (e emitter) blurDown() {
	e.begin("blurDown", "dst *float32, src *byte, n int, rows *[2]int, weights *float32, count int")
	dst := e.parameter("dst")
	src := e.parameter("src")
	e.loop(blurVectors*floatLanes, func(i reg.GPVirtual) {
		sums := e.vectors(blurVectors, func(_ int, v reg.VecVirtual) { e.VPXOR(v, v, v) })
		rows := e.parameter("rows")
		column := e.GP64()
		e.LEAQ(sum(src, i), column)
		e.eachWeight(func(weight reg.VecVirtual) {
			above := sum(column, e.load(at(rows)))
			below := sum(column, e.load(at(rows).Offset(8)))
			for k, total := range sums {
				pair := e.do(e.VPADDD, e.widen(above.Offset(k*floatLanes)), e.widen(below.Offset(k*floatLanes)))
				e.addProduct(total, e.toFloats(pair), weight)
			}
			e.ADDQ(operand.U8(16), rows)
		})
		for k, total := range sums {
			e.move(total, at(dst).Idx(i, laneBytes).Offset(k*e.vectorBytes()))
		}
	})
	e.end()
}

func (e emitter) blurAcross() {
	e.begin("blurAcross", "dst *byte, middle *float32, n int, weights *float32, count int")
	dst := e.parameter("dst")
	middle := e.parameter("middle")
	half := e.float(0.5)
	pack := e.packer("blurOrder")
	e.loop(blurVectors*floatLanes, func(i reg.GPVirtual) {
		sums := e.vectors(blurVectors, func(_ int, v reg.VecVirtual) { e.move(half, v) })
		left := e.GP64()
		e.LEAQ(at(middle).Idx(i, laneBytes), left)
		right := e.load(left)
		e.eachWeight(func(weight reg.VecVirtual) {
			for k, total := range sums {
				offset := k * e.vectorBytes()
				pair := e.do(e.VADDPS, e.convert(e.VMOVUPS, at(left).Offset(offset)), at(right).Offset(offset))
				e.addProduct(total, pair, weight)
			}
			e.SUBQ(operand.U8(laneBytes), left)
			e.ADDQ(operand.U8(laneBytes), right)
		})
		e.move(pack(e.truncate(sums[0]), e.truncate(sums[1]), e.truncate(sums[2]), e.truncate(sums[3])), sum(dst, i))
	})
	e.end()
}

func (e emitter) sharpen() {
	e.begin("sharpen", "dst, above, middle, below *byte, n int, smoothness float32")
	dst := e.parameter("dst")
	rows := []reg.Register{e.parameter("above"), e.parameter("middle"), e.parameter("below")}
	smoothness := e.floatParameter("smoothness")
	share := e.float(1.0 / 13)
	half := e.float(0.5)
	e.loop(floatLanes, func(i reg.GPVirtual) {
		own := e.widen(sum(rows[1], i).Offset(1))
		total := e.do(e.VPSLLD, own, operand.U8(2))
		for _, row := range rows {
			for x := range 3 {
				e.VPADDD(e.widen(sum(row, i).Offset(x)), total, total)
			}
		}
		smooth := e.truncate(e.do(e.VADDPS, e.do(e.VMULPS, e.toFloats(total), share), half))
		result := e.toFloats(own)
		e.addProduct(result, e.toFloats(e.do(e.VPSUBD, smooth, own)), smoothness)
		e.storeBytes(result, sum(dst, i))
	})
	e.end()
}
