package resample

import (
	"encoding/binary"
	"math"

	"github.com/x448/float16"
)

// Element is the type of a converted sample.
type Element uint8

// The element types.
const (
	Uint8 Element = iota
	Float16
	BFloat16
	Float32
	Float64
)

// Size is the bytes in one element.
func (e Element) Size() int { return [...]int{1, 2, 2, 4, 8}[e] }

func (e Element) bits(x, white int, mean, std float64) uint64 {
	if e == Float64 {
		return e.bitsOf((float64(x)/float64(white) - mean) / std)
	}
	return e.bitsOf(float64((float32(x)/float32(white) - float32(mean)) / float32(std)))
}

func (e Element) bitsOf(value float64) uint64 {
	single := uint64(math.Float32bits(float32(value)))
	switch e {
	case Float16:
		return uint64(float16.Fromfloat32(float32(value)).Bits())
	case BFloat16:
		return (single + 0x7fff + single>>16&1) >> 16 // to nearest, ties to even
	case Float64:
		return math.Float64bits(value)
	}
	return single
}

// Put writes values as they are, each so many elements after the one before.
func (e Element) Put(dst []byte, values []float64, step int) {
	size := e.Size()
	for i, value := range values {
		at := dst[i*step*size:]
		switch e {
		case Uint8:
			at[0] = byte(value)
		case Float32:
			binary.LittleEndian.PutUint32(at, math.Float32bits(float32(value)))
		default:
			putBits(at, e.bitsOf(value), size)
		}
	}
}

func putBits(dst []byte, bits uint64, size int) {
	switch size {
	case 2:
		binary.LittleEndian.PutUint16(dst, uint16(bits))
	case 4:
		binary.LittleEndian.PutUint32(dst, uint32(bits))
	default:
		binary.LittleEndian.PutUint64(dst, bits)
	}
}
