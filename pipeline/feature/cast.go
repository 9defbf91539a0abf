package feature

import (
	"fmt"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

// caster stores numbers as a feature's dtype, after its offset or standardisation.
type caster struct {
	*feature
	// Each of these is nil, or has a value for each source.
	offsets   []int64
	mean, std []float64
}

func newCaster(f *feature) caster {
	c := caster{feature: f, offsets: f.Offset.Repeated(len(f.From))}
	if f.Mean != nil || f.Std != nil {
		c.mean = orElse(f.Mean, 0).Repeated(len(f.From))
		c.std = orElse(f.Std, 1).Repeated(len(f.From))
	}
	return c
}

func orElse(values spec.OneOrMore[float64], fallback float64) spec.OneOrMore[float64] {
	if values == nil {
		return spec.OneOrMore[float64]{fallback}
	}
	return values
}

func (c *caster) store(x *Extractor, source int, dst []byte, stride int) error {
	return c.cast(source, dst, stride, &x.part.Tensor)
}

func (c *caster) cast(source int, dst []byte, stride int, values *tensor.Tensor) error {
	switch {
	case c.mean != nil:
		for i := range values.Len() {
			if !c.DType.PutFloat(dst[i*stride:], c.standardise(source, values.Float(i))) {
				return c.cannotHold(source, values.Show(i)+" once standardised")
			}
		}
	case c.offsets != nil:
		for i := range values.Len() {
			if !putShifted(dst[i*stride:], c.DType, values, i, c.offsets[source]) {
				return c.cannotHold(source, values.Show(i)+" plus the offset")
			}
		}
	default:
		if bad := c.DType.Cast(dst, stride, values); bad >= 0 {
			return c.cannotHold(source, values.Show(bad))
		}
	}
	return nil
}

func (c *caster) standardise(source int, value float64) float64 {
	return (value - c.mean[source]) / c.std[source]
}

func putShifted(dst []byte, dtype tensor.DType, values *tensor.Tensor, i int, offset int64) bool {
	if values.DType.IsFloat() {
		return dtype.PutFloat(dst, values.Float(i)+float64(offset))
	}
	value := values.Int(i)
	overflows := (value+offset > value) != (offset > 0)
	return !overflows && dtype.PutInt(dst, value+offset)
}

func (c *caster) cannotHold(source int, value string) error {
	problem := fault.Content("bad_cast", "%v cannot hold the value %s", c.DType, value)
	if source < len(c.From) {
		problem.Detail += fmt.Sprint(" of ", c.From[source])
	}
	switch {
	case c.DType == tensor.Float64:
		return problem.WithHint(`give it a feature of its own with "dtype": "int64", or subtract a "mean"`)
	case c.DType.IsFloat():
		return problem.WithHint(`use "dtype": "float64", or give it an "int64" feature of its own; ` +
			`with "mean" or "std", values are standardised and then rounded`)
	}
	return problem.WithHint(`use a "dtype" that can: a float for fractions, ` +
		`a wider type such as "int64" or "float64" for large values`)
}
