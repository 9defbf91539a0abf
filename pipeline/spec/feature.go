package spec

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/tensor"
)

const maxRank = 8

func (c *checker) oneFeature(path string, f *Feature) {
	c.keysFitKind(path, f)
	if f.Geometry == "" {
		if f.From == nil {
			f.From = OneOrMore[Key]{Named(c.feature)}
		}
		c.require(len(f.From) > 0, path+".from", "is an empty list", "name a key or column, or leave it out to use the feature's name")
	}
	f.DType = cmp.Or(f.DType, impliedDType(f))
	c.shape(path, f)
	c.numbers(path, f)
	c.vocabulary(path, f)
	switch {
	case f.Image != nil:
		c.image(path, f)
	case f.Mask != nil:
		c.mask(path, f)
	case f.Boxes != nil:
		c.boxes(path, f)
	case f.Geometry != "":
		c.require(f.DType.IsFloat(), path+".dtype", "must be a float for geometry", `use "float32"`)
	}
	if f.Raw != nil {
		c.require(f.Raw.DType.Size() > 0, path+".raw.dtype", "must be a numeric dtype", `write "raw": {"dtype": "uint8"}`)
		c.require(!f.DType.IsText(), path+".dtype", `must be numeric with "raw"`, `remove "raw" to get the bytes as they are`)
	}
}

// impliedDType is 0 if only the data can tell.
func impliedDType(f *Feature) tensor.DType {
	switch {
	case f.Boxes != nil, f.Geometry != "", f.Mean != nil, f.Std != nil, f.Image != nil && (f.Image.Mean != nil || f.Image.Std != nil):
		return tensor.Float32
	case f.Image != nil, f.Mask != nil:
		return tensor.Uint8
	case f.Vocabulary != nil, f.Offset != nil:
		return tensor.Int64
	case f.Raw != nil:
		return f.Raw.DType
	}
	return 0
}

// keysFitKind refuses keys that would have no effect beside another.
func (c *checker) keysFitKind(path string, f *Feature) {
	given := map[string]bool{
		"from": f.From != nil, "shape": len(f.Shape) > 0, "default": f.Default != nil, "pad": f.Pad != nil,
		"vocabulary": f.Vocabulary != nil, "offset": f.Offset != nil, "mean": f.Mean != nil, "std": f.Std != nil,
		"raw": f.Raw != nil, "serialized": f.Serialized,
		"image": f.Image != nil, "boxes": f.Boxes != nil, "mask": f.Mask != nil, "geometry": f.Geometry != "",
	}
	exclude := func(key, hint string, others ...string) {
		for _, other := range others {
			if given[key] && given[other] {
				c.fail(invalid(path, "cannot have both %q and %q", key, other).WithHint("%s", hint))
			}
		}
	}
	values := []string{"default", "vocabulary", "offset", "mean", "std", "raw", "serialized"}
	exclude("image", `move "mean" and "std" inside "image"`, "mean", "std")
	exclude("image", `"image" decodes JPEG, PNG and the like; read bare pixels with "raw" or "serialized" and a "shape"`, "raw", "serialized")
	exclude("image", "remove one of them, or make it a feature of its own", append(values, "boxes", "mask", "geometry")...)
	exclude("mask", "a mask is one image whose values are kept as they are", append(values, "shape", "boxes", "geometry")...)
	exclude("geometry", "geometry takes all it needs from its image", append(values, "from", "shape", "pad", "boxes")...)
	exclude("boxes", "box coordinates are changed only by their image's transforms", "vocabulary", "offset", "mean", "std")
	exclude("raw", "keep the one that matches how the bytes were written", "serialized", "vocabulary")
}

func (c *checker) shape(path string, f *Feature) {
	if f.Shape == nil && f.Geometry == "" {
		f.Shape = tensor.Shape{}
	}
	c.require(len(f.Shape) <= maxRank, path+".shape", "has more than 8 axes", "merge some of them")
	c.require(!slices.ContainsFunc(f.Shape, func(size int) bool { return size != tensor.Varying && (size < 1 || size > maxSize) }),
		path+".shape", "must hold sizes from 1 to 2147483647, or -1", "write -1 for a size that varies, and [] for a scalar")
	c.require(!slices.ContainsFunc(f.PadTo, func(size int) bool { return size != tensor.Varying && (size < 1 || size > maxSize) }),
		path+".pad_to", "must hold sizes from 1 to 2147483647, or -1", "give one size for each varying axis; -1 leaves an axis to the batch")
	c.require(!f.Truncate || len(f.PadTo) > 0, path+".truncate", `needs "pad_to"`, `add "pad_to" with the length to cut at`)
	if f.Image == nil && f.Mask == nil {
		c.require(f.PadTo == nil || f.Shape.Varies(), path+".pad_to", "applies only to a shape with a varying axis", `add "shape": [-1]`)
	}
}

func (c *checker) numbers(path string, f *Feature) {
	c.oneOrEach(path+".offset", len(f.Offset), f.Offset != nil, len(f.From), "source")
	c.standardisation(path, f.Mean, f.Std, len(f.From), "source", f.DType)
	c.require(f.Offset == nil || f.DType.IsInteger(), path+".offset", "applies only to integer dtypes", `use "mean" to shift floats`)
}

func (c *checker) standardisation(path string, mean, std []float64, count int, unit string, dtype tensor.DType) {
	c.oneOrEach(path+".mean", len(mean), mean != nil, count, unit)
	c.oneOrEach(path+".std", len(std), std != nil, count, unit)
	c.require(!slices.ContainsFunc(std, func(v float64) bool { return v <= 0 }), path+".std", "must be above 0", "use 1 to leave the scale alone")
	c.require(mean == nil && std == nil || dtype.IsFloat(), path, `has "mean" or "std", which need a float dtype`, `set the feature's "dtype" to "float32"`)
}

func (c *checker) oneOrEach(path string, found int, given bool, count int, unit string) {
	if given && found != 1 && found != count {
		c.fail(invalid(path, "has %d values for %d %ss", found, count, unit).WithHint("give one value, or one for each %s", unit))
	}
}

func (c *checker) vocabulary(path string, f *Feature) {
	v := f.Vocabulary
	if v == nil {
		c.require(f.Unknown == nil, path+".unknown", `needs "vocabulary"`, `add a "vocabulary", or use "default" for missing values`)
		return
	}
	path += ".vocabulary"
	c.require(!f.DType.IsText(), path, "gives ids, so the dtype must be numeric", `set "dtype" to "int64"`)
	if v.Files != nil {
		c.patterns(path+".files", v.Files)
		c.require(!f.Serialized, path+".files", "cannot be collected from serialized tensors", "list the values instead")
		return
	}
	c.require(len(v.List)+len(v.IDs) > 0, path, "is empty", `list the values, or give {"files": ...} to collect them`)
	c.fail(c.limits.Vocabulary.Check(int64(len(v.List) + len(v.IDs))))
	sorted := slices.Sorted(slices.Values(v.List))
	for i := 1; i < len(sorted) && c.err == nil; i++ {
		if sorted[i] == sorted[i-1] {
			c.fail(invalid(path, "lists %s twice", fault.Quote(sorted[i])).WithHint("list each value once; a map can give several values one id"))
		}
	}
}

func (c *checker) mask(path string, f *Feature) {
	c.require(!f.DType.IsText(), path+".dtype", "must be numeric for a mask", `use "uint8", or "int32" for 16-bit masks`)
	c.require(len(f.From) == 1, path+".from", "must name one source for a mask", "make each mask a feature of its own")
	if f.Pad == nil && f.DType != tensor.Bool {
		c.require(f.DType != tensor.Int8, path+".pad", "is 255 by default, which int8 cannot hold", `set "pad" to -1, or use "uint8"`)
		f.Pad = json.Number("255")
	}
	for i, color := range f.Mask.Colors {
		c.require(len(color) == 3 && areLevels(color), fmt.Sprintf("%s.mask.colors[%d]", path, i),
			"must be [red, green, blue], each from 0 to 255", "list one colour for each class, from class 0")
	}
}

func (c *checker) boxes(path string, f *Feature) {
	c.require(f.DType.IsFloat(), path+".dtype", "must be a float for boxes, which transforms scale", `use "float32"`)
	if c.require(f.Boxes.Format != "", path+".boxes.format", "is required", `say which of "xyxy", "yxyx", "xywh" or "cxcywh" the data has`) {
		c.choose(path+".boxes.format", &f.Boxes.Format, "xyxy", "yxyx", "xywh", "cxcywh")
	}
	c.require(f.Boxes.Normalized != nil, path+".boxes.normalized", "is required", "write true for coordinates from 0 to 1, false for pixels")
	shape := f.StackedShape(f.Shape)
	c.require(len(shape) >= 1 && len(shape) <= 2 && shape[len(shape)-1] == 4, path, "must have the shape [-1, 4] or [4] to hold boxes, not "+shape.String(),
		`stack four sources with "shape": [-1], or give one source "shape": [-1, 4]`)
}

// StackedShape adds to one source's shape the axis on which sources are stacked.
func (f *Feature) StackedShape(shape tensor.Shape) tensor.Shape {
	if len(f.From) > 1 {
		return append(slices.Clip(shape), len(f.From))
	}
	return shape
}

// ImageName names the image feature that this one follows, if any.
func (f *Feature) ImageName() string {
	switch {
	case f.Boxes != nil:
		return f.Boxes.Image
	case f.Mask != nil:
		return f.Mask.Image
	}
	return f.Geometry
}

// links checks the names by which a feature refers to others.
func (c *checker) links(path string, f *Feature, s *Spec) {
	if f.Boxes == nil && f.Mask == nil && f.Geometry == "" {
		return
	}
	if image := c.lookUp("the image of "+path, f.ImageName(), s); image != nil {
		c.require(image.Image != nil && len(image.Shape) == 0 && len(image.From) == 1, path,
			"must follow a feature that holds one image, which "+fault.Quote(f.ImageName())+" does not", `name a feature that has "image" and no "shape"`)
		c.require(f.Boxes == nil || !image.Truncate, path, `cannot follow an image that has "truncate"`, "cut the image with a crop transform, which moves its boxes too")
	}
	if f.Boxes == nil {
		return
	}
	for _, name := range f.Boxes.With {
		if other := c.lookUp(path+".boxes.with", name, s); other != nil {
			c.require(other.Boxes == nil && len(other.Shape) > 0, path+".boxes.with",
				"must name lists with a row for each box, which "+fault.Quote(name)+" is not", `give that feature "shape": [-1], or take it out of "with"`)
			c.require(other.mostRows() == f.mostRows(), path+".boxes.with",
				"names "+fault.Quote(name)+", which is not truncated as the boxes are", `give both the same "pad_to" and "truncate"`)
		}
	}
}

// Dir lists the folders under which the feature's values name files, or nil.
func (f *Feature) Dir() []string {
	switch {
	case f.Image != nil:
		return f.Image.Dir
	case f.Mask != nil:
		return f.Mask.Dir
	}
	return nil
}

// mostRows is where a list is cut, or Varying if it is not.
func (f *Feature) mostRows() int {
	if f.Truncate && len(f.PadTo) > 0 && len(f.Shape) > 0 && f.Shape[0] == tensor.Varying {
		return f.PadTo[0]
	}
	return tensor.Varying
}
