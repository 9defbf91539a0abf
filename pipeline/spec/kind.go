package spec

import (
	"batchwell/pipeline/fault"
	"batchwell/pipeline/tensor"
)

// Kind says what a feature serves.
type Kind uint8

// The kinds.
const (
	KindNumbers Kind = iota
	// KindLabels are the ids that a vocabulary or a hash gives to strings and integers.
	KindLabels
	KindText
	KindImage
	KindBoxes
	KindMask
	KindGeometry
	KindKeypoints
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
	case f.Keypoints != nil:
		return KindKeypoints
	case f.Geometry != "":
		return KindGeometry
	case f.Vocabulary != nil, f.Hash != nil:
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
	case KindKeypoints:
		return keypointRules{values}
	case KindGeometry:
		return geometryRules{values}
	}
	return values
}

// valueRules are those of numbers, labels and text. The other kinds replace some.
type valueRules struct{ *Feature }

func (f valueRules) impliedDType() tensor.DType {
	switch {
	case f.Mean != nil, f.Std != nil, f.Standardize != nil:
		return tensor.Float32
	case f.Vocabulary != nil, f.Hash != nil, f.Offset != nil:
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

// followedWhole is followed for coordinates, which "truncate" would leave outside their image.
func (c *checker) followedWhole(path, name string, s *Spec) {
	if image := c.followed(path, name, s); image != nil {
		c.require(!image.Truncate, path, `cannot follow an image that has "truncate"`,
			"cut the image with a crop transform, which moves its boxes and keypoints too")
	}
}
