package feature

import (
	"slices"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/record"
	"batchwell/pipeline/source/example"
	"batchwell/pipeline/tensor"
)

// readRaw reads bytes as little-endian values. Each step of a feature list is
// a step of the shape, and so is each of several byte strings.
func (x *Extractor) readRaw(f *feature, index int, v *record.Value) (err error) {
	p, size := &x.part, f.Raw.DType.Size()
	x.steps = x.steps[:0]
	for _, packed := range v.Bytes {
		if len(packed)%size != 0 {
			return fault.Content("wrong_count", "%v has %d bytes, which is no whole number of %v values", f.From[index], len(packed), f.Raw.DType).
				WithHint(`set raw.dtype to the type the array had when it was written, or try "serialized": true`)
		}
		x.steps = append(x.steps, len(packed)/size)
	}
	p.DType = f.Raw.DType
	if p.Data, err = x.join(v.Bytes); err != nil {
		return err
	}
	switch {
	case v.Nested():
		return f.shapeSteps(p, index, sumRuns(x.steps, v.AppendCounts(nil, 1)))
	case len(f.Shape) > 1 && len(v.Bytes) > 1, slices.Equal(f.Shape, tensor.Shape{tensor.Varying, tensor.Varying}):
		return f.shapeSteps(p, index, x.steps)
	}
	return f.shapeFlat(p, index)
}

// sumRuns adds up consecutive runs of counts.
func sumRuns(counts, runs []int) []int {
	sums := make([]int, len(runs))
	for i, run := range runs {
		for _, count := range counts[:run] {
			sums[i] += count
		}
		counts = counts[run:]
	}
	return sums
}

func (x *Extractor) join(pieces [][]byte) ([]byte, error) {
	if len(pieces) == 1 {
		return pieces[0], nil
	}
	total := 0
	for _, piece := range pieces {
		total += len(piece)
	}
	joined, err := x.buffers.Alloc(total)
	if err != nil {
		return nil, err
	}
	joined = joined[:0]
	for _, piece := range pieces {
		joined = append(joined, piece...)
	}
	return joined, nil
}

// readSerialized reads what tf.io.serialize_tensor wrote. Several tensors of one shape make a list.
func (x *Extractor) readSerialized(f *feature, index int, v *record.Value) (err error) {
	p, key := &x.part, f.From[index]
	p.DType, x.cells = widest(f.DType), x.cells[:0]
	var found tensor.Shape
	for i, serialized := range v.Bytes {
		item, err := example.ParseTensor(serialized, x.set.limits.Record)
		if err != nil {
			return err
		}
		if i > 0 && (item.DType != p.DType || !slices.Equal(item.Shape, found)) {
			return fault.Content("shape_mismatch", "%v holds tensors of both %v %v and %v %v", key, p.DType, found, item.DType, item.Shape).
				WithHint(`serialized tensors in one feature must agree; read them with "dtype": "bytes" and "shape": [-1]`)
		}
		p.DType, found = item.DType, item.Shape
		p.Text, x.cells = append(p.Text, item.Text...), append(x.cells, item.Data)
	}
	if len(v.Bytes) > 0 && p.DType.IsText() != f.wantsText() {
		return fault.Content("wrong_type", "expected %v, but the tensor in %v holds %v", f.DType, key, p.DType).WithHint(`set "dtype" to %q`, p.DType)
	}
	if p.Data, err = x.join(x.cells); err != nil {
		return err
	}
	if len(v.Bytes) != 1 || len(f.Shape) == len(found)+1 && len(found) > 1 {
		found = slices.Concat(tensor.Shape{len(v.Bytes)}, found)
	}
	switch {
	case fits(found, f.Shape):
		p.Shape = append(p.Shape, found...)
		return nil
	case len(found) <= 1:
		return f.shapeFlat(p, index)
	}
	return fault.Content("shape_mismatch", "expected the shape %v, but the tensor in %v has %v", f.Shape, key, found).
		WithHint(`use "shape": %v, with -1 for each size that varies`, found)
}

func fits(found, shape tensor.Shape) bool {
	return slices.EqualFunc(found, shape, func(size, wanted int) bool { return wanted == tensor.Varying || size == wanted })
}
