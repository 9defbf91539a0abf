package tensor

import (
	"math"
	"strconv"

	"github.com/x448/float16"
)

// Len is the number of elements held.
func (t Tensor) Len() int {
	if t.DType.IsText() {
		return len(t.Text)
	}
	return len(t.Data) / t.DType.Size()
}

// Int returns element i of a tensor of integers.
func (t *Tensor) Int(i int) int64 {
	switch t.DType {
	case Int64:
		return int64(le.Uint64(t.Data[i*8:]))
	case Int32:
		return int64(int32(le.Uint32(t.Data[i*4:])))
	case Int16:
		return int64(int16(le.Uint16(t.Data[i*2:])))
	case Int8:
		return int64(int8(t.Data[i]))
	case Bool:
		return int64(min(t.Data[i], 1))
	}
	return int64(t.Data[i])
}

// Float returns element i of any numeric tensor.
func (t *Tensor) Float(i int) float64 {
	switch t.DType {
	case Float32:
		return float64(math.Float32frombits(le.Uint32(t.Data[i*4:])))
	case Float64:
		return math.Float64frombits(le.Uint64(t.Data[i*8:]))
	case Float16:
		return float64(float16.Frombits(le.Uint16(t.Data[i*2:])).Float32())
	case BFloat16:
		return float64(math.Float32frombits(uint32(le.Uint16(t.Data[i*2:])) << 16))
	}
	return float64(t.Int(i))
}

// Show writes numeric element i for a message.
func (t *Tensor) Show(i int) string {
	switch {
	case t.DType.IsInteger():
		return strconv.FormatInt(t.Int(i), 10)
	case t.DType == Float64:
		return strconv.FormatFloat(t.Float(i), 'g', -1, 64)
	}
	return strconv.FormatFloat(t.Float(i), 'g', -1, 32)
}
