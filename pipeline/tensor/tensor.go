package tensor

import (
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"unsafe"
)

// Varying is the size of an axis that differs between records.
const Varying = -1

// Shape lists the size of each axis, outermost first.
type Shape []int

// Elements is the product of the sizes, none of which may be Varying. It
// saturates far below overflow, so the result can be compared with a limit.
func (s Shape) Elements() int {
	const ceiling = math.MaxInt >> 10
	n := uint64(1)
	for _, size := range s {
		high, low := bits.Mul64(n, uint64(size))
		n = low
		if high != 0 || low > ceiling {
			n = ceiling
		}
	}
	return int(n)
}

// Varies reports whether any axis is Varying.
func (s Shape) Varies() bool { return slices.Contains(s, Varying) }

// VaryingAxes lists the axes whose size is Varying.
func (s Shape) VaryingAxes() []int {
	var axes []int
	for axis, size := range s {
		if size == Varying {
			axes = append(axes, axis)
		}
	}
	return axes
}

// String writes the shape as a spec does.
func (s Shape) String() string {
	sizes := make([]string, len(s))
	for i, size := range s {
		sizes[i] = strconv.Itoa(size)
	}
	return "[" + strings.Join(sizes, ", ") + "]"
}

// Tensor is an array in row-major order.
type Tensor struct {
	DType DType
	Shape Shape
	// Data holds numbers, little-endian.
	Data []byte
	// Text holds the elements of a String or Bytes tensor.
	Text [][]byte
}

// Number is a Go type that elements are stored as.
type Number interface {
	uint8 | int8 | int16 | uint16 | int32 | int64 | float32 | float64
}

// View reads bytes as numbers without copying. Batchwell builds only for
// little-endian processors that allow unaligned loads.
func View[T Number](data []byte) []T {
	var element T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(element)))
}

// BytesOf is the inverse of View.
func BytesOf[T Number](values []T) []byte {
	var element T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(element)))
}

// OfInt64 wraps values as a tensor of the given shape.
func OfInt64(values []int64, shape ...int) Tensor {
	return Tensor{DType: Int64, Shape: shape, Data: BytesOf(values)}
}

// Enclose sets the varying axes of list, after its first, to the largest size
// that any item has there. items holds the items' shapes end to end.
func (s Shape) Enclose(list Shape, items []int) {
	for axis := 1; axis < len(s); axis++ {
		list[axis] = max(s[axis], 0)
		for i := axis - 1; i < len(items); i += len(s) - 1 {
			list[axis] = max(list[axis], items[i])
		}
	}
}

// Fill repeats one element's bytes over dst. No bytes stand for zero.
func Fill(dst, element []byte) {
	if len(element) == 0 {
		clear(dst)
		return
	}
	for filled := copy(dst, element); filled < len(dst); {
		filled += copy(dst[filled:], dst[:filled])
	}
}
