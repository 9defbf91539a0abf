package wire

import (
	"math"
	"strconv"
	"sync"

	"batchwell/pipeline/tensor"
)

const halfSign = 1 << 15

// halfTexts has the JSON text of every value of a 16-bit float type, each with its comma.
type halfTexts [1 << 16]string

var (
	float16Texts  = sync.OnceValue(func() *halfTexts { return newHalfTexts(tensor.Float16) })
	bfloat16Texts = sync.OnceValue(func() *halfTexts { return newHalfTexts(tensor.BFloat16) })
)

func (t *halfTexts) append(dst []byte, values []uint16) []byte {
	for _, bits := range values {
		dst = append(dst, t[bits]...)
	}
	return dst
}

func newHalfTexts(dtype tensor.DType) *halfTexts {
	widen := func(bits uint16) float64 {
		return (&tensor.Tensor{DType: dtype, Data: tensor.BytesOf([]uint16{bits})}).Float(0)
	}
	var texts halfTexts
	for bits := range uint16(halfSign) {
		value := widen(bits)
		if value > 0 && !math.IsInf(value, 0) {
			value = shortest(widen(bits-1), value, widen(bits+1), bits%2 == 0)
		}
		texts[bits] = string(appendFloat(nil, value, 64)) + ","
		texts[bits|halfSign] = string(appendFloat(nil, -value, 64)) + ","
	}
	return &texts
}

// shortest finds the decimal with the fewest digits that rounds to value rather
// than to a neighbour. strconv does this only for 32 and 64 bits.
func shortest(below, value, above float64, winsTies bool) float64 {
	if math.IsInf(above, 0) {
		above = value + (value - below)
	}
	low := (below + value) / 2
	high := (value + above) / 2
	for decimals := 0; ; decimals++ {
		// At a power of two the interval is lopsided, and only the decimal nearest its middle may fit.
		for _, near := range [...]float64{value, (low + high) / 2} {
			rounded, _ := strconv.ParseFloat(strconv.FormatFloat(near, 'e', decimals, 64), 64)
			if (low < rounded && rounded < high) || (winsTies && (rounded == low || rounded == high)) {
				return rounded
			}
		}
	}
}
