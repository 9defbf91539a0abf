package feature

import (
	"slices"

	"batchwell/pipeline/example"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/npy"
	"batchwell/pipeline/record"
	"batchwell/pipeline/tensor"
)

// holdsArrays is true for the content of .npy files.
func holdsArrays(v *record.Value) bool {
	return v.Kind != record.Numbers && len(v.Bytes) > 0 && npy.Is(v.Bytes[0])
}

// readArrays reads what numpy.save wrote.
func (x *Extractor) readArrays(f *feature, source int, v *record.Value) error {
	found, err := x.unpack(f, source, v, npy.Parse)
	if err != nil {
		return err
	}
	p := &x.part
	if p.DType.IsText() || f.Raw != nil && f.Raw.DType != p.DType {
		return fault.Content("wrong_type", "%v is a .npy array of %v", f.From[source], p.DType).
			WithHint(`read it with "dtype": %q and no "raw"`, p.DType)
	}
	return f.shapeArray(p, source, found)
}

// readSerialized reads what tf.io.serialize_tensor wrote.
func (x *Extractor) readSerialized(f *feature, source int, v *record.Value, wantsText bool) error {
	found, err := x.unpack(f, source, v, example.ParseTensor)
	if err != nil {
		return err
	}
	p := &x.part
	if len(v.Bytes) > 0 && p.DType.IsText() != wantsText {
		return fault.Content("wrong_type", "expected %v, but the tensor in %v holds %v", f.DType, f.From[source],
			p.DType).
			WithHint(`set "dtype" to %q`, p.DType)
	}
	return f.shapeArray(p, source, found)
}

// unpack puts into x.part the elements of the tensors that parse finds in v, and returns
// their shape. Several tensors of one shape make a list.
func (x *Extractor) unpack(
	f *feature, source int, v *record.Value, parse func([]byte, limit.Limit) (tensor.Tensor, error),
) (found tensor.Shape, err error) {
	if err := f.checkHoldsBytes(source, v); err != nil {
		return nil, err
	}
	p := &x.part
	p.DType = widest(f.DType)
	pieces := x.cells.items[:0]
	for i, packed := range v.Bytes {
		item, err := parse(packed, x.set.env.Limits.Record)
		if err != nil {
			return nil, err
		}
		if i > 0 && (item.DType != p.DType || !slices.Equal(item.Shape, found)) {
			return nil, fault.Content("shape_mismatch", "%v holds tensors of both %v %v and %v %v",
				f.From[source], p.DType, found, item.DType, item.Shape).
				WithHint(`the tensors in one feature must agree; read them with "dtype": "bytes" and "shape": [-1]`)
		}
		found = item.Shape
		p.DType = item.DType
		p.Text = append(p.Text, item.Text...)
		pieces = append(pieces, item.Data)
	}
	x.cells.items = pieces
	p.Data, err = x.join(pieces)
	if len(v.Bytes) != 1 || len(f.Shape) == len(found)+1 && len(found) > 1 {
		found = slices.Concat(tensor.Shape{len(v.Bytes)}, found)
	}
	return found, err
}
