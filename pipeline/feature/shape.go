package feature

import (
	"slices"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/record"
	"batchwell/pipeline/tensor"
)

// shapeValue shapes x.part, which has v's elements, as they nest in v.
func (x *Extractor) shapeValue(f *feature, source int, v *record.Value) error {
	p := &x.part
	switch {
	case len(v.Shape) > 0:
		return f.shapeArray(p, source, v.Shape)
	case len(v.Offsets) > 2:
		return f.shapeDeep(p, source, v)
	case v.Nested():
		x.steps = elementsOfSteps(x.steps[:0], v)
		return f.shapeSteps(p, source, x.steps)
	}
	return f.shapeFlat(p, source)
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

// reshape appends to dst the sizes that make count elements fit shape.
func reshape(dst, shape tensor.Shape, count int) (tensor.Shape, error) {
	start := len(dst)
	dst = sized(dst, shape, 1)
	unit := dst[start:].Elements()
	axis := slices.Index(shape, tensor.Varying)
	switch {
	case axis < 0 && count == unit:
		return dst, nil
	case axis < 0:
		return dst, fault.Content("wrong_count", "expected %d for the shape %v, found %d", unit, shape, count).
			WithHint(`use "shape": [-1] if the count varies, or "shape": [%d] if it is always the same`, max(count, 1))
	case count == 0:
		return sized(dst[:start], shape, 0), nil
	case shape[axis+1:].Varies():
		return dst, fault.Content("wrong_count", "a flat list of %d cannot settle more than one varying axis of %v",
			count, shape).WithHint(`fix all sizes but one, or use "shape": [-1]`)
	case count%unit != 0:
		return dst, fault.Content("wrong_count", "expected a multiple of %d for the shape %v, found %d", unit, shape,
			count).
			WithHint(`use "shape": [-1] to see the values as they are`)
	}
	dst[start+axis] = count / unit
	return dst, nil
}

func (f *feature) shapeFlat(p *part, source int) (err error) {
	p.Shape, err = reshape(p.Shape, f.Shape, p.Len())
	if err != nil {
		return explain(err, "%v has the wrong number of values", f.From[source])
	}
	return nil
}

// shapeArray shapes an array that states its own sizes. It may be flattened, but not cut into other rows.
func (f *feature) shapeArray(p *part, source int, found tensor.Shape) error {
	switch {
	case fits(found, f.Shape):
		p.Shape = append(p.Shape, found...)
		return nil
	case len(found) <= 1, len(f.Shape) <= 1 && !f.Serialized:
		return f.shapeFlat(p, source)
	}
	return fault.Content("shape_mismatch", "expected the shape %v, but the tensor in %v has %v",
		f.Shape, f.From[source], found).WithHint(`use "shape": %v, with -1 for each size that varies`, found)
}

func fits(found, shape tensor.Shape) bool {
	return slices.EqualFunc(found, shape, func(size, wanted int) bool {
		return wanted == tensor.Varying || size == wanted
	})
}
