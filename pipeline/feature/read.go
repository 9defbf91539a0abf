package feature

import (
	"batchwell/pipeline/fault"
	"batchwell/pipeline/record"
	"batchwell/pipeline/tensor"
)

// part is the value of one source, in the type it was stored as.
type part struct {
	tensor.Tensor
	// items has each item's shape, end to end, if the feature is a list of lists.
	items []int
}

// read sets x.part to the shaped value of one of f's sources.
func (x *Extractor) read(f *feature, index int) error {
	v, p := x.field(f, index), &x.part
	p.Data, p.Text, p.Shape, p.items = nil, nil, p.Shape[:0], p.items[:0]
	var err error
	switch {
	case f.isMissing(v) && !x.stacksWithRows(f, v):
		err = x.standIn(f, index, v)
	case f.Image != nil:
		err = x.readImages(f, index, v)
	default:
		err = x.readStored(f, index, v)
	}
	if err == nil && p.DType.IsText() && f.Vocabulary != nil {
		var ids []byte
		if ids, err = x.buffers.Alloc(len(p.Text) * tensor.Int64.Size()); err == nil {
			err = f.lookUp(&p.Tensor, ids)
		}
	}
	if err == nil && f.layout.Listed && len(p.items) == 0 {
		if err := x.charge(p.Shape[0]*len(p.Shape), intSize); err != nil {
			return err
		}
		for range p.Shape[0] {
			p.items = append(p.items, p.Shape[1:]...)
		}
	}
	return err
}

func (f *feature) wantsText() bool { return f.DType.IsText() || f.Vocabulary != nil }

func (x *Extractor) readStored(f *feature, index int, v *record.Value) error {
	if v.Kind == record.File {
		content, err := x.images.Read(x.ctx, v.File)
		if err != nil {
			return err
		}
		v = &record.Value{Kind: record.Bytes, Bytes: [][]byte{content}}
	}
	p, isNumbers := &x.part, v.Kind == record.Numbers
	switch {
	case isNumbers && (f.wantsText() || f.Raw != nil || f.Serialized):
		return f.wrongKind(index, v)
	case f.Raw != nil:
		return x.readRaw(f, index, v)
	case f.Serialized:
		return x.readSerialized(f, index, v)
	case v.Kind == record.Text:
		return x.readCells(f, index, v)
	case isNumbers:
		// The parser's list can be eight times the size of its record.
		if err := x.charge(v.Len(), v.DType.Size()); err != nil {
			return err
		}
		p.DType, p.Data = v.DType, v.Data
	case f.wantsText():
		p.DType, p.Text = tensor.Bytes, v.Bytes
	case len(v.Bytes) == 0:
		p.DType = tensor.Int64
	default:
		return f.wrongKind(index, v)
	}
	if v.Nested() {
		return f.shapeSteps(p, index, v.AppendCounts(nil, 1))
	}
	return f.shapeFlat(p, index)
}

func (f *feature) wrongKind(index int, v *record.Value) error {
	wanted := f.DType.String()
	switch {
	case f.Image != nil, f.Mask != nil:
		wanted = "an image"
	case f.Vocabulary != nil:
		wanted = "strings for the vocabulary"
	case f.Raw != nil, f.Serialized:
		wanted = "bytes"
	}
	found, hint := "bytes", `read them with "dtype": "string" or "bytes", "vocabulary", "image": {}, "raw": {"dtype": ...} or "serialized": true`
	switch {
	case v.Kind == record.Numbers && v.DType.IsInteger():
		found, hint = "integers", `read it with "dtype": "int64" alone`
	case v.Kind == record.Numbers:
		found, hint = "floats", `read it with "dtype": "float32" alone`
	}
	return fault.Content("wrong_type", "expected %s, but %v holds %s", wanted, f.From[index], found).WithHint("%s", hint)
}
