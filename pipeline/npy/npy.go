// Package npy reads the arrays that numpy.save writes.
package npy

import (
	"bytes"
	"math"
	"slices"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/tensor"
)

const magic = "\x93NUMPY"

// elementType is how an array stores its elements, and the dtype that holds them.
type elementType struct {
	size  int
	dtype tensor.DType
}

// elementTypes is by the array's descr, less its byte order.
var elementTypes = map[string]elementType{
	"b1": {1, tensor.Bool},
	"u1": {1, tensor.Uint8},
	"u2": {2, tensor.Int32},
	"u4": {4, tensor.Int64},
	"u8": {8, tensor.Int64},
	"i1": {1, tensor.Int8},
	"i2": {2, tensor.Int16},
	"i4": {4, tensor.Int32},
	"i8": {8, tensor.Int64},
	"f2": {2, tensor.Float16},
	"f4": {4, tensor.Float32},
	"f8": {8, tensor.Float64},
}

// Is reports whether content begins as a .npy file does.
func Is(content []byte) bool { return bytes.HasPrefix(content, []byte(magic)) }

// Parse gives an array in row-major order, as a view of content where it can. Unsigned
// types become a signed one that holds them. bound limits the result's size.
func Parse(content []byte, bound limit.Limit) (tensor.Tensor, error) {
	h, data, err := parseHeader(content)
	if err != nil {
		return tensor.Tensor{}, err
	}
	element, known := elementTypes[h.elementType]
	if !known {
		return tensor.Tensor{}, fault.Content("bad_tensor",
			"the .npy array has elements of type %s, which are not plain numbers",
			fault.Quote(h.elementType)).
			WithHint(`save it with a dtype of bool, integers or floats, or read the file with "dtype": "bytes"`)
	}
	count := h.shape.Elements()
	if len(data) != count*element.size {
		return tensor.Tensor{}, damaged("has the shape %v, which takes %d bytes, but holds %d",
			h.shape, count*element.size, len(data))
	}
	array := tensor.Tensor{DType: element.dtype, Shape: h.shape, Data: data}
	if h.bigEndian || h.fortranOrder || element.size != element.dtype.Size() {
		if err := bound.Check(int64(count * element.dtype.Size())); err != nil {
			return tensor.Tensor{}, err
		}
		array.Data = h.convert(data, element)
	}
	if h.elementType == "u8" && count > 0 && slices.Min(tensor.View[int64](array.Data)) < 0 {
		return tensor.Tensor{}, fault.Content("bad_cast", "the .npy array has a uint64 above %d", math.MaxInt64).
			WithHint(`save it as int64, with array.view("int64")`)
	}
	return array, nil
}

// convert copies elements into row-major order, little-endian, and extended with zeros.
func (h *header) convert(data []byte, element elementType) []byte {
	count := len(data) / element.size
	converted := make([]byte, count*element.dtype.Size())
	for i := range count {
		dst := converted[h.rowMajorIndex(i)*element.dtype.Size():][:element.size]
		copy(dst, data[i*element.size:])
		if h.bigEndian {
			slices.Reverse(dst)
		}
	}
	return converted
}

// rowMajorIndex says where the element goes that is stored at this index.
func (h *header) rowMajorIndex(stored int) int {
	if !h.fortranOrder {
		return stored
	}
	index := 0
	for _, size := range h.shape {
		index = index*size + stored%size
		stored /= size
	}
	return index
}

func damaged(format string, args ...any) error {
	return fault.Content("bad_tensor", "the .npy array "+format, args...).
		WithHint(`write it again with numpy.save, or set "on_error": "skip"`)
}
