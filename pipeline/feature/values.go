package feature

import (
	"slices"
	"unicode/utf8"

	"batchwell/imaging"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/record"
	"batchwell/pipeline/tensor"
)

// outline is the shape of a value, and of each of its items if it is a list.
type outline struct {
	shape tensor.Shape
	items []int
}

func (f *feature) isPlainScalar() bool {
	return len(f.Shape) == 0 && !f.DType.IsText() && f.Raw == nil && !f.Serialized && f.Vocabulary == nil && f.offsets == nil && f.mean == nil
}

// scalars is the short way for tables of numbers. It leaves all that is
// unusual, every error included, to values.
func (x *Extractor) scalars(f *feature) error {
	dst, size := x.column(f).Slot(x.slot), f.DType.Size()
	for i := range f.From {
		if !putScalar(dst[i*size:], f.DType, &x.fields[f.first+i]) {
			return x.values(f)
		}
	}
	return nil
}

func putScalar(dst []byte, dtype tensor.DType, v *record.Value) bool {
	switch {
	case v.Kind == record.Text:
		return len(v.Bytes) == 1 && putCell(dst, dtype, v.Notation, v.Bytes[0])
	case v.Kind == record.Numbers && !v.Nested() && len(v.Data) == v.DType.Size():
		number := v.Tensor()
		if v.DType.IsInteger() {
			return dtype.PutInt(dst, number.Int(0))
		}
		return dtype.PutFloat(dst, number.Float(0))
	}
	return false
}

func (x *Extractor) values(f *feature) error {
	_, err := x.stack(f, f.layout.Stored(), func(whole outline) ([]byte, error) {
		return x.column(f).Reserve(x.slot, whole.shape, whole.items)
	})
	return err
}

// stack reads each source and interleaves their elements, as dtype, where reserve says.
func (x *Extractor) stack(f *feature, dtype tensor.DType, reserve func(outline) ([]byte, error)) (dst []byte, err error) {
	for i := range f.From {
		if err := x.read(f, i); err != nil {
			return nil, err
		}
		if i == 0 {
			dst, err = reserve(x.outlineWhole(f))
		} else if !slices.Equal(x.part.Shape, x.first.shape) || !slices.Equal(x.part.items, x.first.items) {
			err = fault.Content("shape_mismatch", "stacked sources must have one shape, but %v has %v and %v has %v", f.From[0], x.first.shape, f.From[i], x.part.Shape).
				WithHint(`make them separate features, or repair the record`)
		}
		if err == nil && len(dst) > 0 {
			err = x.store(f, i, dst[i*dtype.Size():], dtype)
		}
		if err != nil {
			return nil, err
		}
	}
	return dst, nil
}

// outlineWhole gives the outline that stacking will make of parts like the one just read.
func (x *Extractor) outlineWhole(f *feature) outline {
	p := &x.part
	if len(f.From) == 1 {
		return outline{p.Shape, p.items}
	}
	x.first = outline{append(x.first.shape[:0], p.Shape...), append(x.first.items[:0], p.items...)}
	x.whole = outline{append(append(x.whole.shape[:0], p.Shape...), len(f.From)), x.whole.items[:0]}
	if f.layout.Listed {
		for item := range slices.Chunk(p.items, len(p.Shape)-1) {
			x.whole.items = append(append(x.whole.items, item...), len(f.From))
		}
	}
	return x.whole
}

// store writes the part just read as every len(f.From)-th element of dst.
func (x *Extractor) store(f *feature, source int, dst []byte, dtype tensor.DType) error {
	stride := len(f.From) * dtype.Size()
	if f.DType.IsText() {
		return x.storeText(f, dst, stride)
	}
	return f.storeNumbers(source, dst, dtype, stride, &x.part.Tensor)
}

func (x *Extractor) storeText(f *feature, dst []byte, stride int) error {
	first, err := x.column(f).Intern(x.slot, x.part.Text)
	if err != nil {
		return err
	}
	for i, text := range x.part.Text {
		if f.DType == tensor.String && !utf8.Valid(text) {
			return notUTF8(text)
		}
		f.layout.Stored().PutInt(dst[i*stride:], int64(first+i))
	}
	return nil
}

func notUTF8(text []byte) error {
	if imaging.IsImage(text) {
		return fault.Content("not_utf8", "expected UTF-8 text, found an encoded image").
			WithHint(`replace the dtype with "image": {} to decode it, or use "dtype": "bytes"`)
	}
	return fault.Content("not_utf8", "expected UTF-8 text, found %s", fault.Quote(text)).WithHint(`use "dtype": "bytes" for binary values`)
}
