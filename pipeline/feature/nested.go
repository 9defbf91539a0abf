package feature

import (
	"slices"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/record"
	"batchwell/pipeline/tensor"
)

// elementsOfSteps appends the number of elements under each item of a nested value.
func elementsOfSteps(counts []int, v *record.Value) []int {
	for step := range v.Offsets[0][1] {
		from, to := step, step+1
		for _, level := range v.Offsets[1:] {
			from = level[from]
			to = level[to]
		}
		counts = append(counts, to-from)
	}
	return counts
}

// shapeSteps shapes a list whose steps have the given element counts.
func (f *feature) shapeSteps(p *part, source int, steps []int) (err error) {
	key := f.From[source]
	switch {
	case len(f.Shape) == 0 && p.Len() == 1:
		return nil
	case len(f.Shape) == 0:
		return fault.Content("wrong_count", "expected one value, but %v is a list of %d steps", key, len(steps)).
			WithHint("%s", stepsHint(steps))
	case f.Shape[0] != tensor.Varying && f.Shape[0] != len(steps):
		return fault.Content("wrong_count", "expected %d steps for the shape %v, but %v has %d",
			f.Shape[0], f.Shape, key, len(steps)).WithHint("%s", stepsHint(steps))
	}
	for step, count := range steps {
		p.items, err = reshape(p.items, f.Shape[1:], count)
		if err != nil {
			return explain(err, "step %d of %v has the wrong number of values", step, key).
				WithHint("%s", stepsHint(steps))
		}
	}
	f.enclose(p, len(steps))
	return nil
}

// enclose gives a list of count items the smallest shape that holds each of p.items.
func (f *feature) enclose(p *part, count int) {
	p.Shape = append(p.Shape, f.Shape...)
	p.Shape[0] = count
	f.Shape.Enclose(p.Shape, p.items)
}

func stepsHint(steps []int) string {
	shape := tensor.Shape{tensor.Varying}
	switch {
	case len(steps) == 0:
	case slices.Min(steps) != slices.Max(steps) || steps[0] == 0:
		shape = append(shape, tensor.Varying)
	case steps[0] > 1:
		shape = append(shape, steps[0])
	}
	return `steps come first: this record fits "shape": ` + shape.String()
}

// shapeDeep shapes lists nested three deep or more. Items may differ, but each must be rectangular.
func (f *feature) shapeDeep(p *part, source int, v *record.Value) error {
	count := v.Offsets[0][1]
	fitting := slices.Repeat(tensor.Shape{tensor.Varying}, len(v.Offsets))
	if len(f.Shape) != len(fitting) || f.Shape[0] != tensor.Varying && f.Shape[0] != count {
		return fault.Content("shape_mismatch", "expected the shape %v, but %v has %d items in lists nested %d deep",
			f.Shape, f.From[source], count, len(fitting)).WithHint(`use "shape": %v`, fitting)
	}
	for item := range count {
		start := len(p.items)
		var rectangular bool
		p.items, rectangular = appendItemShape(p.items, v, item, f.Shape[1:])
		if !rectangular {
			return fault.Content("shape_mismatch", "item %d of %v holds lists of different lengths", item,
				f.From[source]).
				WithHint(`only a list's own items may differ in size; pad the inner lists, or set "on_error": "skip"`)
		}
		if found := tensor.Shape(p.items[start:]); !fits(found, f.Shape[1:]) {
			return fault.Content("shape_mismatch", "expected the shape %v, but item %d of %v has %v",
				f.Shape, item, f.From[source], found).WithHint(`use "shape": %v`, fitting)
		}
	}
	f.enclose(p, count)
	return nil
}

// appendItemShape appends the sizes of one item of v. Beneath an empty list they are those wanted.
func appendItemShape(sizes []int, v *record.Value, item int, wanted tensor.Shape) (_ []int, rectangular bool) {
	from, to := item, item+1
	for axis, level := range v.Offsets[1:] {
		size := max(wanted[axis], 0)
		for list := from; list < to; list++ {
			length := level[list+1] - level[list]
			if list > from && length != size {
				return sizes, false
			}
			size = length
		}
		sizes = append(sizes, size)
		from = level[from]
		to = level[to]
	}
	return sizes, true
}
