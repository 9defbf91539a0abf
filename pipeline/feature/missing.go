package feature

import (
	"slices"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/record"
	"batchwell/pipeline/tensor"
)

// lacks is true if v is missing as a whole, and not just some of its elements.
func (x *Extractor) lacks(f *feature, v *record.Value) bool {
	switch v.Kind {
	case record.Missing:
		return true
	case record.Text:
		rule := &x.cellRules[f.column]
		return !slices.ContainsFunc(v.Bytes, func(cell []byte) bool { return !rule.isMissing(v.Notation, cell) })
	}
	return f.Default != nil && !f.Shape.Varies() && v.Len() == 0
}

// standIn gives the default, or an empty value, in place of a missing one.
func (x *Extractor) standIn(f *feature, source int, v *record.Value) error {
	switch {
	case f.Default != nil:
		return x.useDefault(f, &f.defaults[source])
	case !f.Shape.Varies():
		return x.missing(f, source, v)
	}
	shape := f.layout.Shape
	if len(f.From) > 1 {
		shape = shape[:len(shape)-1]
	}
	x.part.DType = widest(f.DType)
	x.part.Shape = sized(x.part.Shape, shape, 0)
	return nil
}

func (x *Extractor) useDefault(f *feature, value *literal) (err error) {
	p := &x.part
	p.DType = value.DType
	if !value.single {
		p.Data = value.Data
		p.Text = value.Text
		p.Shape = append(p.Shape, value.Shape...)
		return nil
	}
	p.Shape = sized(p.Shape, f.Shape, 1)
	count := p.Shape.Elements()
	if p.DType.IsText() {
		if err := x.charge(count, sliceSize); err != nil {
			return err
		}
		p.Text = slices.Repeat(value.Text, count)
		return nil
	}
	p.Data, err = x.buffers.Alloc(count * p.DType.Size())
	tensor.Fill(p.Data, value.Data)
	return err
}

// fillsGaps is true if each source has a default that can stand for one element.
func (f *feature) fillsGaps() bool {
	return f.Default != nil && !slices.ContainsFunc(f.defaults, func(value literal) bool { return !value.single })
}

// markNulls makes a gap of each element of v that is null.
func (x *Extractor) markNulls(v *record.Value) {
	for i, valid := range v.Valid {
		if !valid {
			x.part.gaps = append(x.part.gaps, i)
		}
	}
}

// fillGaps puts the default in place of the missing elements of x.part, whose type is the default's.
func (x *Extractor) fillGaps(f *feature, source int) error {
	p := &x.part
	if f.Default == nil || !f.defaults[source].single {
		return f.nullElement(source, p.gaps[0])
	}
	value := &f.defaults[source]
	for _, gap := range p.gaps {
		if p.DType.IsText() {
			p.Text[gap] = value.Text[0]
		} else {
			copy(p.Data[gap*len(value.Data):], value.Data)
		}
	}
	return nil
}

func (x *Extractor) missing(f *feature, source int, v *record.Value) error {
	if v.Kind == record.Text && len(v.Bytes) > 0 {
		return f.missingCell(source, v.Bytes[0])
	}
	key := f.From[source]
	var present []string
	if !x.recalled {
		present = record.KeyNames(x.Reader, x.loaded)
	}
	if key.ByNumber || len(present) == 0 || slices.Contains(present, key.Name) {
		return fault.Content("missing_value", "the record has no value for %v", key).
			WithHint("%s", f.remedyForMissing())
	}
	advice := `set "from" to one of those.`
	if near := fault.Near(key.Name, present); near != "" {
		advice = `did you mean "from": ` + fault.Quote(near) + "?"
	}
	problem := fault.Content("missing_key", "the record has no key %v; its keys are %s", key, fault.List(present)).
		WithHint("%s If only some records lack it, %s", advice, f.remedyForMissing())
	return x.nameLoneMember(problem)
}

func (f *feature) missingCell(source int, cell []byte) error {
	return fault.Content("missing_value", "expected a value for %v, found %s, which marks a missing one",
		f.From[source], fault.Quote(cell)).WithHint("%s", f.remedyForMissing())
}

func (f *feature) nullElement(source, element int) error {
	if len(f.Shape) == 0 {
		return fault.Content("missing_value", "%v is null, or is the -1 that means no class", f.From[source]).
			WithHint("%s", f.remedyForMissing())
	}
	return fault.Content("missing_value", "element %d of %v is null", element, f.From[source]).
		WithHint("%s", f.remedyForMissing())
}

func (f *feature) remedyForMissing() string {
	switch {
	case f.defaults == nil:
		return `set "on_error": "skip" to leave such records out`
	case f.Default != nil:
		return `make the feature's "default" one value, which can fill a gap, or set "on_error": "skip"`
	}
	return `give the feature a "default", or set "on_error": "skip"`
}
