package infer

import (
	"slices"

	"batchwell/pipeline/example"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/npy"
	"batchwell/pipeline/tensor"
)

// dtypeField is the byte with which a serialized tensor begins.
const dtypeField = 0x08

// tensors sums up the encoded tensors under one key.
type tensors struct {
	Count int64
	DType tensor.DType
	// Shape has Varying where the tensors differ. Mixed is true if their ranks or dtypes do.
	Shape tensor.Shape
	Mixed bool
}

func (t *tally) addTensor(value []byte, bound limit.Limit) {
	switch {
	case npy.Is(value):
		t.Arrays.add(npy.Parse(value, bound))
	case len(value) > 0 && value[0] == dtypeField:
		t.Serialized.add(example.ParseTensor(value, bound))
	}
}

func (t *tensors) add(parsed tensor.Tensor, err error) {
	if err == nil {
		t.merge(tensors{Count: 1, DType: parsed.DType, Shape: parsed.Shape})
	}
}

func (t *tensors) merge(other tensors) {
	if other.Count == 0 {
		return
	}
	if t.Count == 0 {
		t.DType = other.DType
		t.Shape = slices.Clone(other.Shape)
	}
	t.Count += other.Count
	t.Mixed = t.Mixed || other.Mixed || t.DType != other.DType || len(t.Shape) != len(other.Shape)
	for axis := 0; axis < len(t.Shape) && !t.Mixed; axis++ {
		if t.Shape[axis] != other.Shape[axis] || t.Shape[axis] == 0 {
			t.Shape[axis] = tensor.Varying
		}
	}
}

// areAll is true if one feature can read all of the tally's strings as these tensors.
func (t *tensors) areAll(of *tally) bool {
	isList := of.Counts.Most > 1 || len(of.Axes) > 0
	return t.Count > 0 && t.Count == of.Strings && !t.Mixed && (!isList || !t.Shape.Varies())
}
