package feature

import (
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

// mask serves the classes of a segmentation mask, moved as its image is.
type mask struct {
	caster
	locator locator
	image   *images
	colors  [][3]uint8
	pad     int32
}

func compileMask(s *Set, f *feature) (kind, error) {
	locator, err := newLocator(s, f)
	if err != nil {
		return nil, err
	}
	m := &mask{caster: newCaster(f), locator: locator, image: s.followed(f)}
	size := m.image.recipe.FixedSize()
	f.layout.Shape = tensor.Shape{size.Y, size.X}
	for _, color := range f.Mask.Colors {
		m.colors = append(m.colors, [3]uint8{uint8(color[0]), uint8(color[1]), uint8(color[2])})
	}
	pad := make([]int32, 1)
	written := tensor.Tensor{DType: f.DType, Data: f.layout.Pad}
	if tensor.Int32.Cast(tensor.BytesOf(pad), tensor.Int32.Size(), &written) >= 0 {
		return nil, invalid("a mask's pad must be a whole number of at most 32 bits").
			WithHint("use the class that the loss ignores, such as 255 or -100")
	}
	m.pad = pad[0]
	return m, nil
}

func measuredMask(s *spec.Spec, f *spec.Feature) *spec.Feature {
	return measuredImages(s, s.Features[f.ImageName()])
}

func (m *mask) extract(x *Extractor) error {
	encoded, err := m.locator.only(x)
	if err != nil {
		return err
	}
	plan := m.image.plan(x)
	classes := tensor.Tensor{DType: tensor.Int32, Shape: tensor.Shape{plan.Size().Y, plan.Size().X}}
	dst, err := x.column(m.feature).Reserve(x.slot, classes.Shape, nil)
	if err != nil {
		return err
	}
	classes.Data, err = x.buffers.Alloc(classes.Shape.Elements() * classes.DType.Size())
	if err != nil {
		return err
	}
	if err := x.images.RenderMask(x.ctx, tensor.View[int32](classes.Data), encoded, plan, m.colors, m.pad); err != nil {
		return err
	}
	return m.cast(0, dst, m.DType.Size(), &classes)
}
