package feature

import (
	"image"
	"math"
	"slices"

	"batchwell/imaging"
	"batchwell/pipeline/picture"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

// images serves decoded and transformed images. Those of one record share a draw.
type images struct {
	locator
	recipe *imaging.Recipe
	// views has the features that this one renders, itself first. It is nil for the others, and for a list.
	views []*images
}

func compileImages(s *Set, f *feature) (kind, error) {
	locator, err := newLocator(s, f)
	if err != nil {
		return nil, err
	}
	m := &images{locator: locator, recipe: picture.NewRecipe(f.Image, f.DType, s.env.Limits)}
	item := m.appendShape(nil, m.recipe.FixedSize())
	f.layout.Shape = f.StackedShape(slices.Concat(f.Shape, item))
	f.layout.Listed = len(f.Shape) == 1 && item.Varies()
	for source := range f.From {
		s.inlineImage[f.first+source] = m.finder == nil
	}
	if m.single() {
		s.joinViews(m)
	}
	return m, nil
}

func measuredImages(s *spec.Spec, f *spec.Feature) *spec.Feature {
	options := *f.Image
	options.Mean = nil
	options.Std = nil
	options.Layout = "hwc"
	measured := measuredValues(s, f)
	measured.DType = tensor.Uint8
	measured.Image = &options
	return measured
}

// followed returns the image of a feature that follows one.
func (s *Set) followed(f *feature) *images { return s.byName[f.ImageName()].kind.(*images) }

// plan holds the geometry of the image that x rendered last.
func (m *images) plan(x *Extractor) *imaging.Plan {
	if x.plans[m.column] == nil {
		x.plans[m.column] = new(imaging.Plan)
	}
	return x.plans[m.column]
}

func (m *images) appendShape(dst tensor.Shape, size image.Point) tensor.Shape {
	if m.Image.Layout == "chw" {
		return append(dst, m.Image.Channels, size.Y, size.X)
	}
	return append(dst, size.Y, size.X, m.Image.Channels)
}

// extract renders a list of images by way of x.part.
func (m *images) extract(x *Extractor) error {
	switch {
	case !m.single():
		return x.extractStacked(m.feature, m)
	case m.views == nil:
		return nil
	}
	return m.renderViews(x)
}

func (m *images) read(x *Extractor, source int, v *record.Value) error {
	found, err := m.all(x, source, v)
	if err != nil {
		return err
	}
	p := &x.part
	pixels := make([][]byte, len(found))
	for i, encoded := range found {
		place := func() (_ []byte, err error) {
			pixels[i], err = x.buffers.Alloc(m.plan(x).Bytes())
			return pixels[i], err
		}
		x.views = append(x.views[:0], m.view(x, place))
		if _, err := x.images.RenderViews(x.ctx, encoded, x.views); err != nil {
			return err
		}
		p.items = m.appendShape(p.items, m.plan(x).Size())
	}
	if len(m.Shape) == 0 {
		p.Shape = append(p.Shape, p.items...)
		p.items = p.items[:0]
	} else {
		p.Shape = append(p.Shape, len(found), 0, 0, 0)
		m.layout.Shape[:len(p.Shape)].Enclose(p.Shape, p.items)
	}
	p.DType = m.DType
	p.Data, err = x.join(pixels)
	return err
}

func (m *images) store(x *Extractor, _ int, dst []byte, stride int) error {
	m.DType.Cast(dst, stride, &x.part.Tensor)
	return nil
}

// length is the number of images in a list, and for one image its height and then its width.
func (m *images) length(x *Extractor) (uint32, error) {
	if m.Shape.Varies() {
		return m.count(x)
	}
	encoded, err := m.only(x)
	if err != nil {
		return 0, err
	}
	if err := x.images.MeasureView(x.ctx, encoded, m.view(x, nil)); err != nil {
		return 0, err
	}
	size := m.plan(x).Size()
	return uint32(min(size.Y, math.MaxUint16)<<16 | min(size.X, math.MaxUint16)), nil
}

func (m *images) count(x *Extractor) (uint32, error) {
	v := x.field(m.feature, 0)
	switch {
	case x.lacks(m.feature, v):
		return 0, nil
	case m.hasCells(v) && x.cellRules[m.column].splits:
		names, err := m.values(x, 0, v)
		return uint32(len(names)), err
	}
	return uint32(v.Len()), nil
}
