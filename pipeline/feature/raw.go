package feature

import (
	"slices"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/record"
	"batchwell/pipeline/tensor"
)

// dtypesOfSize names the usual dtypes with elements of so many bytes.
var dtypesOfSize = map[int]string{
	1: `"uint8" or "int8"`,
	2: `"float16" or "int16"`,
	4: `"float32" or "int32"`,
	8: `"float64" or "int64"`,
}

// readRaw reads bytes as little-endian values. Each step of a feature list is
// a step of the shape, and so is each of several byte strings.
func (x *Extractor) readRaw(f *feature, source int, v *record.Value) (err error) {
	if err := f.checkHoldsBytes(source, v); err != nil {
		return err
	}
	if err := f.checkRawWidth(source, v); err != nil {
		return err
	}
	x.steps = x.steps[:0]
	for _, packed := range v.Bytes {
		x.steps = append(x.steps, len(packed)/f.Raw.DType.Size())
	}
	p := &x.part
	p.DType = f.Raw.DType
	p.Data, err = x.join(v.Bytes)
	switch {
	case err != nil:
		return err
	case v.Nested():
		return f.shapeSteps(p, source, sumRuns(x.steps, elementsOfSteps(nil, v)))
	case len(f.Shape) > 1 && len(v.Bytes) > 1, slices.Equal(f.Shape, tensor.Shape{tensor.Varying, tensor.Varying}):
		return f.shapeSteps(p, source, x.steps)
	}
	return f.shapeFlat(p, source)
}

// checkHoldsBytes is for values that are unpacked, in which no default can stand for a null.
func (f *feature) checkHoldsBytes(source int, v *record.Value) error {
	if v.Kind == record.Numbers {
		return f.wrongKind(source, v)
	}
	if null := slices.Index(v.Valid, false); null >= 0 {
		return fault.From(f.nullElement(source, null)).WithHint(`set "on_error": "skip" to leave such records out`)
	}
	return nil
}

func (f *feature) checkRawWidth(source int, v *record.Value) error {
	dtype := f.Raw.DType
	if len(f.Shape) > 0 && !f.Shape.Varies() {
		total := v.Size()
		count := f.Shape.Elements()
		width := total / count
		if total%count == 0 && width != dtype.Size() && dtypesOfSize[width] != "" {
			return fault.Content("wrong_count", "%v has %d bytes: %d for each value of the shape %v, where %v takes %d",
				f.From[source], total, width, f.Shape, dtype, dtype.Size()).
				WithHint(`set raw.dtype to %s, whichever the array had when it was written; or else correct "shape"`,
					dtypesOfSize[width])
		}
	}
	for _, packed := range v.Bytes {
		if len(packed)%dtype.Size() != 0 {
			return fault.Content("wrong_count", "%v has %d bytes, which is no whole number of %v values",
				f.From[source], len(packed), dtype).
				WithHint(`set raw.dtype to the type the array had when it was written, or try "serialized": true`)
		}
	}
	return nil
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
