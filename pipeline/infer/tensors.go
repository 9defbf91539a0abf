package infer

import (
	"slices"

	"batchwell/pipeline/example"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/tensor"
)

// dtypeField is the byte with which a serialized tensor begins.
const dtypeField = 0x08

// tensors sums up the serialized tensors under one key.
type tensors struct {
	count int64
	dtype tensor.DType
	// shape has Varying where the tensors differ. mixed is true if their ranks or dtypes do.
	shape tensor.Shape
	mixed bool
}

func (t *tensors) add(value []byte, bound limit.Limit) {
	if len(value) == 0 || value[0] != dtypeField {
		return
	}
	if parsed, err := example.ParseTensor(value, bound); err == nil {
		t.merge(tensors{count: 1, dtype: parsed.DType, shape: parsed.Shape})
	}
}

func (t *tensors) merge(other tensors) {
	if other.count == 0 {
		return
	}
	if t.count == 0 {
		t.dtype, t.shape = other.dtype, slices.Clone(other.shape)
	}
	t.count += other.count
	t.mixed = t.mixed || other.mixed || t.dtype != other.dtype || len(t.shape) != len(other.shape)
	for axis := 0; axis < len(t.shape) && !t.mixed; axis++ {
		if t.shape[axis] != other.shape[axis] || t.shape[axis] == 0 {
			t.shape[axis] = tensor.Varying
		}
	}
}
