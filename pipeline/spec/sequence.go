package spec

import (
	"slices"

	"batchwell/pipeline/tensor"
)

// The values of Feature.PadSide.
const (
	PadRight = "right"
	PadLeft  = "left"
)

// sequenceKeys shape a list of numbers, labels or text.
var sequenceKeys = []string{"trim", "max_length", "append", "pad_side"}

// Appended lists the values of "append".
func (f *Feature) Appended() []any {
	if list, isList := f.Append.([]any); isList || f.Append == nil {
		return list
	}
	return []any{f.Append}
}

func (c *checker) sequence(path string, f *Feature) {
	const makeList = `set "shape" to [-1]`
	isPlainList := slices.Equal(f.Shape, tensor.Shape{tensor.Varying}) && len(f.From) == 1
	c.require(f.Trim == nil || isPlainList, path+".trim", "applies only to one source with the shape [-1]", makeList)
	c.require(f.Append == nil || isPlainList, path+".append", "applies only to one source with the shape [-1]",
		makeList)
	if f.MaxLength != nil {
		c.require(len(f.Shape) > 0 && f.Shape[0] == tensor.Varying, path+".max_length",
			"applies only to a shape that begins with -1", makeList)
		c.require(*f.MaxLength > len(f.Appended()) && *f.MaxLength <= maxSize, path+".max_length",
			`must be from 1 to 2147483647, and leave room for a value beside "append"`,
			"give the most values that a record may have, with those appended")
	}
	if f.PadSide != "" {
		c.choose(path+".pad_side", &f.PadSide, PadRight, PadLeft)
		c.require(f.Shape.Varies(), path+".pad_side", "applies only to a shape with a varying axis", makeList)
	}
}

// padSide refuses a side where nothing is padded record by record.
func (c *checker) padSide(path string, f *Feature, mode string) {
	c.require(f.PadSide != PadLeft || mode != ModeRagged && mode != ModePacked, path+".pad_side",
		"does not apply to "+mode+" batches", `remove it, or set "mode" to "padded"`)
}
