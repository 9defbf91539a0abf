package spec

import (
	"encoding/json"
	"fmt"
	"slices"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/tensor"
)

// Kind says what a feature serves.
type Kind uint8

// The kinds.
const (
	KindNumbers Kind = iota
	// KindLabels are the ids that a vocabulary gives to strings.
	KindLabels
	KindText
	KindImage
	KindBoxes
	KindMask
	KindGeometry
)

// Kind tells a feature's kind from its keys. One whose dtype is still to be inferred counts as numbers.
func (f *Feature) Kind() Kind {
	switch {
	case f.Image != nil:
		return KindImage
	case f.Mask != nil:
		return KindMask
	case f.Boxes != nil:
		return KindBoxes
	case f.Geometry != "":
		return KindGeometry
	case f.Vocabulary != nil:
		return KindLabels
	case f.DType.IsText():
		return KindText
	}
	return KindNumbers
}

// Dir lists the folders under which the feature's values name files, or nil.
func (f *Feature) Dir() []string { return f.rules().dir() }

// ImageName names the image feature that this one follows, if any.
func (f *Feature) ImageName() string { return f.rules().follows() }

// kindRules is what differs between kinds when a spec is checked.
type kindRules interface {
	// impliedDType is 0 if only the data can tell.
	impliedDType() tensor.DType
	// check validates the feature and fills in its defaults.
	check(c *checker, path string)
	// checkLinks validates the names by which it refers to others, once all are checked.
	checkLinks(c *checker, path string, s *Spec)
	dir() []string
	follows() string
}

func (f *Feature) rules() kindRules {
	values := valueRules{f}
	switch f.Kind() {
	case KindImage:
		return imageRules{values}
	case KindMask:
		return maskRules{values}
	case KindBoxes:
		return boxRules{values}
	case KindGeometry:
		return geometryRules{values}
	}
	return values
}

// valueRules are those of numbers, labels and text. The other kinds replace some.
type valueRules struct{ *Feature }

func (f valueRules) impliedDType() tensor.DType {
	switch {
	case f.Mean != nil, f.Std != nil:
		return tensor.Float32
	case f.Vocabulary != nil, f.Offset != nil:
		return tensor.Int64
	case f.Raw != nil:
		return f.Raw.DType
	}
	return 0
}

func (f valueRules) check(c *checker, path string) {
	c.sources(path, f.Feature)
	c.require(f.PadTo == nil || f.Shape.Varies(), path+".pad_to", "applies only to a shape with a varying axis",
		`add "shape": [-1]`)
	if f.Raw != nil {
		c.require(f.Raw.DType.Size() > 0, path+".raw.dtype", "must be a numeric dtype",
			`write "raw": {"dtype": "uint8"}`)
		c.require(!f.DType.IsText(), path+".dtype", `must be numeric with "raw"`,
			`remove "raw" to get the bytes as they are`)
	}
}

func (f valueRules) checkLinks(*checker, string, *Spec) {}
func (f valueRules) dir() []string                      { return nil }
func (f valueRules) follows() string                    { return "" }

type imageRules struct{ valueRules }

func (f imageRules) impliedDType() tensor.DType {
	if f.Image.Mean != nil || f.Image.Std != nil {
		return tensor.Float32
	}
	return tensor.Uint8
}

func (f imageRules) check(c *checker, path string) {
	c.sources(path, f.Feature)
	c.require(f.Separator == "" || f.Image.Dir != nil, path+".separator", "splits only file names, not encoded images",
		`add the images' "dir", or remove "separator"`)
	c.image(path, f.Feature)
}

func (f imageRules) dir() []string { return f.Image.Dir }

type maskRules struct{ valueRules }

func (f maskRules) impliedDType() tensor.DType { return tensor.Uint8 }

func (f maskRules) check(c *checker, path string) {
	c.sources(path, f.Feature)
	c.require(!f.DType.IsText(), path+".dtype", "must be numeric for a mask",
		`use "uint8", or "int32" for 16-bit masks`)
	c.require(len(f.From) == 1, path+".from", "must name one source for a mask", "make each mask a feature of its own")
	if f.Pad == nil && f.DType != tensor.Bool {
		c.require(f.DType != tensor.Int8, path+".pad", "is 255 by default, which int8 cannot hold",
			`set "pad" to -1, or use "uint8"`)
		f.Pad = json.Number("255")
	}
	for i, color := range f.Mask.Colors {
		c.require(isColor(color), fmt.Sprintf("%s.mask.colors[%d]", path, i),
			"must be [red, green, blue], each from 0 to 255", "list one colour for each class, from class 0")
	}
}

func isColor(levels []int) bool {
	return len(levels) == 3 && slices.Min(levels) >= 0 && slices.Max(levels) <= 255
}

func (f maskRules) checkLinks(c *checker, path string, s *Spec) { c.followed(path, f.follows(), s) }
func (f maskRules) dir() []string                               { return f.Mask.Dir }
func (f maskRules) follows() string                             { return f.Mask.Image }

type geometryRules struct{ valueRules }

func (f geometryRules) impliedDType() tensor.DType { return tensor.Float32 }

func (f geometryRules) check(c *checker, path string) {
	c.require(f.DType.IsFloat(), path+".dtype", "must be a float for geometry", `use "float32"`)
}

func (f geometryRules) checkLinks(c *checker, path string, s *Spec) { c.followed(path, f.follows(), s) }
func (f geometryRules) follows() string                             { return f.Geometry }

// followed returns the image feature that the feature at path follows, or nil.
func (c *checker) followed(path, name string, s *Spec) *Feature {
	image := c.lookUp("the image of "+path, name, s)
	if image != nil {
		c.require(image.Kind() == KindImage && len(image.Shape) == 0 && len(image.From) == 1, path,
			"must follow a feature that holds one image, which "+fault.Quote(name)+" does not",
			`name a feature that has "image" and no "shape"`)
	}
	return image
}
