package tensor

import (
	"encoding/binary"
	"math"

	"github.com/x448/float16"
)

var le = binary.LittleEndian

// MaxRounded is the size up to which float32 holds every integer. The half floats round such integers as they do
// any number. A larger one is an id or a time, whose rounding would merge records.
const MaxRounded = 1 << 24

// PutInt stores v at the start of dst. It reports false if d cannot hold v.
func (d DType) PutInt(dst []byte, v int64) bool {
	switch d {
	case Int64:
		le.PutUint64(dst, uint64(v))
		return true
	case Int32:
		le.PutUint32(dst, uint32(v))
		return int64(int32(v)) == v
	case Int16:
		le.PutUint16(dst, uint16(v))
		return int64(int16(v)) == v
	case Int8:
		dst[0] = byte(v)
		return int64(int8(v)) == v
	case Uint8:
		dst[0] = byte(v)
		return uint64(v) <= math.MaxUint8
	case Bool:
		dst[0] = byte(v)
		return uint64(v) <= 1
	case Float32:
		le.PutUint32(dst, math.Float32bits(float32(v)))
	default:
		if !d.PutFloat(dst, float64(v)) {
			return false
		}
	}
	return -MaxRounded <= v && v <= MaxRounded || d.holds(dst, v)
}

// holds reports whether the float at the start of stored is exactly v.
func (d DType) holds(stored []byte, v int64) bool {
	number := (&Tensor{DType: d, Data: stored}).Float(0)
	return number < 1<<63 && int64(number) == v
}

// PutFloat stores v at the start of dst, rounded to nearest if d is a float.
// It reports false if an integer would differ from v or a float would overflow.
func (d DType) PutFloat(dst []byte, v float64) bool {
	var overflows bool
	switch d {
	case Float32:
		bits := math.Float32bits(float32(v))
		le.PutUint32(dst, bits)
		overflows = bits<<1 == 0xff<<24
	case Float64:
		le.PutUint64(dst, math.Float64bits(v))
	case Float16:
		half := float16.Fromfloat32(roundToOdd(v))
		le.PutUint16(dst, half.Bits())
		overflows = half.IsInf(0)
	case BFloat16:
		bits := math.Float32bits(roundToOdd(v))
		if math.IsNaN(v) {
			bits = 0x7fc0 << 16
		}
		half := uint16((bits + 0x7fff + bits>>16&1) >> 16)
		le.PutUint16(dst, half)
		overflows = half<<1 == 0xff<<8
	default:
		return v == math.Trunc(v) && v >= -1<<63 && v < 1<<63 && d.PutInt(dst, int64(v))
	}
	return !overflows || math.IsInf(v, 0)
}

// roundToOdd narrows v so that a second rounding, to 16 bits, gives what a single one would.
func roundToOdd(v float64) float32 {
	narrow := float32(v)
	if float64(narrow) == v || math.IsNaN(v) {
		return narrow
	}
	bits := math.Float32bits(narrow)
	if math.Abs(float64(narrow)) > math.Abs(v) {
		bits--
	}
	return math.Float32frombits(bits | 1)
}

// Cast stores src's elements as d, stride bytes apart. It returns the index of
// the first that d cannot hold, or -1.
func (d DType) Cast(dst []byte, stride int, src *Tensor) int {
	if stride == d.Size() && d.castDense(dst, src) {
		return -1
	}
	for i := range src.Len() {
		if !d.Put(dst[i*stride:], src, i) {
			return i
		}
	}
	return -1
}

// Put stores element i of src at the start of dst, as PutInt or PutFloat does.
func (d DType) Put(dst []byte, src *Tensor, i int) bool {
	if src.DType.IsInteger() {
		return d.PutInt(dst, src.Int(i))
	}
	return d.PutFloat(dst, src.Float(i))
}

// castDense handles the casts that long lists usually need.
func (d DType) castDense(dst []byte, src *Tensor) bool {
	switch {
	case d == src.DType && d != Bool:
		copy(dst, src.Data)
		return true
	case src.DType == Int64 && d == Int32:
		return convert(View[int32](dst), View[int64](src.Data))
	case src.DType == Int32 && d == Uint8:
		return convert(dst, View[int32](src.Data))
	case src.DType == Int32 && d == Int64:
		return convert(View[int64](dst), View[int32](src.Data))
	case src.DType == Uint8 && d == Float32:
		return convert(View[float32](dst), src.Data)
	}
	return false
}

// convert reports whether every value came through unchanged.
func convert[To, From Number](dst []To, src []From) bool {
	dst = dst[:len(src)]
	for i, v := range src {
		dst[i] = To(v)
		if From(To(v)) != v {
			return false
		}
	}
	return true
}
