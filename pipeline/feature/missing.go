package feature

import (
	"slices"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/record"
	"batchwell/pipeline/tensor"
)

func (f *feature) isMissing(v *record.Value) bool {
	switch v.Kind {
	case record.Missing:
		return true
	case record.Text:
		return !slices.ContainsFunc(v.Bytes, func(cell []byte) bool { return !f.isMissingCell(v, cell) })
	}
	return f.Default != nil && !f.Shape.Varies() && v.Len() == 0
}

func (f *feature) isMissingCell(v *record.Value, cell []byte) bool {
	switch {
	case f.Raw != nil, f.Serialized:
		return false
	case f.wantsText(), f.Image != nil, f.Mask != nil:
		return v.Notation.MissingString(cell) || len(cell) == 0 && f.Shape.Varies()
	}
	return v.Notation.MissingNumber(cell)
}

// standIn gives the default, or an empty value, in place of a missing one.
func (x *Extractor) standIn(f *feature, index int, v *record.Value) error {
	p := &x.part
	switch {
	case f.Default != nil:
		return x.useDefault(f, f.defaults[index])
	case !f.Shape.Varies():
		return x.missing(f, index, v)
	}
	p.DType = widest(f.DType)
	shape := f.layout.Shape
	if len(f.From) > 1 {
		shape = shape[:len(shape)-1]
	}
	p.Shape = sized(p.Shape, shape, 0)
	return nil
}

func (x *Extractor) useDefault(f *feature, value literal) (err error) {
	p := &x.part
	p.DType = value.DType
	if !value.single {
		p.Data, p.Text, p.Shape = value.Data, value.Text, append(p.Shape, value.Shape...)
		return nil
	}
	p.Shape = sized(p.Shape, f.Shape, 1)
	count := p.Shape.Elements()
	if p.DType.IsText() {
		if err = x.charge(count, sliceSize); err == nil {
			p.Text = slices.Repeat(value.Text, count)
		}
		return err
	}
	if p.Data, err = x.buffers.Alloc(count * p.DType.Size()); err != nil {
		return err
	}
	tensor.Fill(p.Data, value.Data)
	return nil
}

// sized appends shape to dst with every varying axis set to size.
func sized(dst, shape tensor.Shape, size int) tensor.Shape {
	for _, given := range shape {
		if given == tensor.Varying {
			given = size
		}
		dst = append(dst, given)
	}
	return dst
}

func (x *Extractor) missing(f *feature, index int, v *record.Value) error {
	key, remedy := f.From[index], `give the feature a "default", or set "on_error": "skip"`
	if f.Image != nil || f.Mask != nil {
		remedy = `set "on_error": "skip" to leave such records out`
	}
	if v.Kind == record.Text && len(v.Bytes) > 0 {
		return missingCell(f, index, v.Bytes[0]).WithHint("%s", remedy)
	}
	present := record.KeyNames(x.Reader, x.loaded)
	if key.ByNumber || len(present) == 0 || slices.Contains(present, key.Name) {
		return fault.Content("missing_value", "the record has no value for %v", key).WithHint("%s", remedy)
	}
	return fault.Content("missing_key", "the record has no key %v; its keys are %s", key, fault.List(present)).
		WithHint(`did you mean "from": %s? If only some records lack it, %s`, fault.Quote(fault.Nearest(key.Name, present)), remedy)
}

func missingCell(f *feature, index int, cell []byte) *fault.Error {
	return fault.Content("missing_value", "expected a value for %v, found %s, which marks a missing one", f.From[index], fault.Quote(cell)).
		WithHint(`give the feature a "default", or set "on_error": "skip"`)
}

// stacksWithRows is true if v's cells must line up with a group's values in another of f's sources.
func (x *Extractor) stacksWithRows(f *feature, v *record.Value) bool {
	return x.grouped && v.Kind == record.Text && f.Shape.Varies() && f.Image == nil &&
		slices.ContainsFunc(x.fields[f.first:f.first+len(f.From)], func(other record.Value) bool { return !f.isMissing(&other) })
}
