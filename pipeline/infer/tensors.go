package infer

import (
	"fmt"
	"slices"
	"strings"

	"batchwell/pipeline/example"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/npy"
	"batchwell/pipeline/tensor"
)

// dtypeField is the byte with which a serialized tensor begins.
const dtypeField = 0x08

// tensors sums up the encoded tensors under one key.
type tensors struct {
	Count int64
	// DType holds the elements of them all, and is 0 if they are of different kinds.
	DType tensor.DType
	// Shape has Varying where the tensors differ, unless their ranks do.
	Shape      tensor.Shape
	MixedRanks bool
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
	t.DType = holderOf(t.DType, other.DType)
	t.MixedRanks = t.MixedRanks || other.MixedRanks || len(t.Shape) != len(other.Shape)
	for axis := 0; axis < len(t.Shape) && !t.MixedRanks; axis++ {
		if t.Shape[axis] != other.Shape[axis] || t.Shape[axis] == 0 {
			t.Shape[axis] = tensor.Varying
		}
	}
}

// holderOf gives a dtype that holds two kinds of float, or two of integer, and otherwise 0.
func holderOf(a, b tensor.DType) tensor.DType {
	switch {
	case a == b:
		return a
	case a == 0, b == 0, a == tensor.Bool, b == tensor.Bool:
		return 0
	case a.IsInteger() && b.IsInteger():
		return tensor.Int64
	case !a.IsFloat(), !b.IsFloat():
		return 0
	case a == tensor.Float64, b == tensor.Float64:
		return tensor.Float64
	}
	return tensor.Float32
}

// areAll is true if one feature can read all of the tally's strings as these tensors.
func (t *tensors) areAll(of *tally) bool {
	isList := of.Counts.Most > 1 || len(of.Axes) > 0
	areAlike := t.DType != 0 && !t.MixedRanks
	return t.Count > 0 && t.Count == of.Strings && areAlike && (!isList || !t.Shape.Varies())
}

// doubtOfArrays is for .npy files that would be served as bytes, headers and all.
func (p *proposal) doubtOfArrays() *fault.Error {
	const asBytes = `"dtype": "bytes" for the files as they are`
	arrays := &p.Arrays
	switch {
	case arrays.Count == 0 || p.leftOut != "":
		return nil
	case arrays.MixedRanks:
		return fault.New(fault.BadData, "shape_mismatch", "the arrays in %v differ in their number of axes", p.key()).
			WithHint(`save them with the same axes, or give "features", with %s`, asBytes)
	case arrays.DType == 0:
		shape := strings.ReplaceAll(fmt.Sprint([]int(arrays.Shape)), " ", ", ")
		return fault.New(fault.BadData, "wrong_type", "the arrays in %v hold different kinds of number", p.key()).
			WithHint(`give "features", with "dtype": "float64", "shape": %s for the numbers, or %s`, shape, asBytes)
	}
	return nil
}
