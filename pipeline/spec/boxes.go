package spec

import (
	"cmp"
	"slices"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/tensor"
)

// Boxes ties a feature of box coordinates to an image feature.
type Boxes struct {
	Image      string `json:"image"`
	Format     string `json:"format"`
	Normalized *bool  `json:"normalized"`
	// With names the lists that have a row for each box, and Without those that are left as they are stored.
	With    []string `json:"with,omitzero"`
	Without []string `json:"without,omitempty"`
	// To is nil if the boxes are served as Format and Normalized say.
	To *BoxForm `json:"to,omitempty"`
	// MinSize drops the boxes that have a side of fewer output pixels.
	MinSize float64 `json:"min_size,omitempty"`
}

// BoxForm says what a box's four numbers are.
type BoxForm struct {
	Format     string `json:"format,omitempty"`
	Normalized *bool  `json:"normalized,omitempty"`
}

// Stored is the form of the boxes in the data.
func (b *Boxes) Stored() BoxForm { return BoxForm{Format: b.Format, Normalized: b.Normalized} }

// Served is the form of the boxes in a batch.
func (b *Boxes) Served() BoxForm {
	if b.To != nil {
		return *b.To
	}
	return b.Stored()
}

var boxFormats = []string{"xyxy", "yxyx", "xywh", "cxcywh"}

type boxRules struct{ valueRules }

func (f boxRules) impliedDType() tensor.DType { return tensor.Float32 }

func (f boxRules) follows() string { return f.Boxes.Image }

func (f boxRules) check(c *checker, path string) {
	f.valueRules.check(c, path)
	c.require(f.DType.IsFloat(), path+".dtype", "must be a float for boxes, which transforms scale", `use "float32"`)
	c.require(f.Boxes.Format != "", path+".boxes.format", "is required",
		`say which of "xyxy", "yxyx", "xywh" or "cxcywh" the data has`)
	c.choose(path+".boxes.format", &f.Boxes.Format, boxFormats...)
	c.require(f.Boxes.Normalized != nil, path+".boxes.normalized", "is required",
		"write true for coordinates from 0 to 1, false for pixels")
	if to := f.Boxes.To; to != nil {
		to.Format = cmp.Or(to.Format, f.Boxes.Format)
		to.Normalized = cmp.Or(to.Normalized, f.Boxes.Normalized)
		c.choose(path+".boxes.to.format", &to.Format, boxFormats...)
	}
	c.require(f.Boxes.MinSize >= 0, path+".boxes.min_size", "cannot be negative",
		"give the shortest side to keep, in pixels of the output")
	shape := f.StackedShape(f.Shape)
	c.require(len(shape) >= 1 && len(shape) <= 2 && shape[len(shape)-1] == 4, path,
		"must have the shape [-1, 4] or [4] to hold boxes, not "+shape.String(),
		`stack four sources with "shape": [-1], or give one source "shape": [-1, 4]`)
}

func (f boxRules) checkLinks(c *checker, path string, s *Spec) {
	c.followedWhole(path, f.follows(), s)
	for _, name := range f.Boxes.With {
		f.checkCompanion(c, path+".boxes.with", name, s)
	}
	for _, name := range f.Boxes.Without {
		c.lookUp(path+".boxes.without", name, s)
		c.require(!slices.Contains(f.Boxes.With, name), path+".boxes",
			"has "+fault.Quote(name)+` in both "with" and "without"`, "take it out of one")
	}
}

func (f boxRules) checkCompanion(c *checker, path, name string, s *Spec) {
	other := c.lookUp(path, name, s)
	if other == nil {
		return
	}
	c.require(other.Kind() != KindBoxes && len(other.Shape) > 0, path,
		"must name lists with a row for each box, which "+fault.Quote(name)+" is not",
		`give that feature "shape": [-1], or take it out of "with"`)
	c.require(other.mostRows() == f.mostRows(), path,
		"names "+fault.Quote(name)+", which is not truncated as the boxes are",
		`give both the same "pad_to" and "truncate"`)
}

// mostRows is where a list is cut, or Varying if it is not.
func (f *Feature) mostRows() int {
	if f.Truncate && len(f.PadTo) > 0 && len(f.Shape) > 0 && f.Shape[0] == tensor.Varying {
		return f.PadTo[0]
	}
	return tensor.Varying
}
