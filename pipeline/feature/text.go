package feature

import (
	"slices"
	"unicode/utf8"

	"batchwell/imaging"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/record"
	"batchwell/pipeline/tensor"
)

// text serves strings and bytes.
type text struct{ *feature }

func compileText(_ *Set, f *feature) (kind, error) {
	return text{f}, f.compileLiterals(f.DType, f.parseServed, f.parseServed)
}

func (t text) extract(x *Extractor) error { return x.extractStacked(t.feature, t) }

func (t text) length(x *Extractor) (uint32, error) { return x.stackedLength(t.feature, t) }

func (t text) read(x *Extractor, source int, v *record.Value) error {
	v, err := x.opened(v)
	if err != nil {
		return err
	}
	if t.Serialized {
		return x.readSerialized(t.feature, source, v, true)
	}
	if err := x.readStrings(t.feature, source, v, nil); err != nil {
		return err
	}
	if v.Kind == record.Text && len(v.Verbatim) > 0 && !x.cellRules[t.column].splits {
		for i := range x.part.Text {
			x.part.Text[i] = v.Verbatim[x.cells.rows[i]]
		}
	}
	return nil
}

func (t text) store(x *Extractor, _ int, dst []byte, stride int) error {
	isASCII, err := x.column(t.feature).StoreText(x.slot, x.part.Text, dst, stride)
	if err != nil || isASCII || t.DType != tensor.String {
		return err
	}
	for _, element := range x.part.Text {
		if !utf8.Valid(element) {
			return notUTF8(element)
		}
	}
	return nil
}

func notUTF8(element []byte) error {
	if imaging.IsImage(element) {
		return fault.Content("not_utf8", "expected UTF-8 text, found an encoded image").
			WithHint(`replace the dtype with "image": {} to decode it, or use "dtype": "bytes"`)
	}
	return fault.Content("not_utf8", "expected UTF-8 text, found %s", fault.Quote(element)).
		WithHint(`use "dtype": "bytes" for binary values`)
}

// readStrings sets x.part to the shaped strings of a value.
func (x *Extractor) readStrings(f *feature, source int, v *record.Value, known func([]byte) bool) error {
	p := &x.part
	p.DType = tensor.Bytes
	if f.hasCells(v) {
		if err := x.gatherStrings(f, source, v, known); err != nil {
			return err
		}
		p.Text = x.cells.items
		return x.shapeCells(f, source, v)
	}
	x.markNulls(v)
	switch {
	case len(p.gaps) == v.Len():
		p.Text = make([][]byte, v.Len())
	case v.Kind == record.Numbers:
		return f.wrongKind(source, v)
	case len(p.gaps) > 0:
		p.Text = slices.Clone(v.Bytes)
	default:
		p.Text = v.Bytes
	}
	return x.shapeValue(f, source, v)
}
