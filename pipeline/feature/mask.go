package feature

import (
	"maps"
	"slices"

	"batchwell/pipeline/picture"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

// border marks a pixel that shows nothing of the mask, until its classes have been renumbered.
const border = -1

// mask serves the classes of a segmentation mask, or a mask for each object, moved as their image is.
type mask struct {
	caster
	locator locator
	image   *images
	colors  [][3]uint8
	pad     int32
	// numbers has the new number of each class up to the last that "map" names.
	numbers []int32
}

func compileMask(s *Set, f *feature) (kind, error) {
	locator, err := newLocator(s, f)
	if err != nil {
		return nil, err
	}
	m := &mask{caster: newCaster(f), locator: locator, image: s.followed(f)}
	s.inlineImage[f.first] = locator.finder == nil
	size := m.image.recipe.FixedSize()
	f.layout.Shape = slices.Concat(f.Shape, tensor.Shape{size.Y, size.X})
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
	return m, m.compileMap()
}

func (m *mask) compileMap() error {
	for _, class := range slices.Sorted(maps.Keys(m.Mask.Map)) {
		for len(m.numbers) < int(class) {
			m.numbers = append(m.numbers, int32(len(m.numbers)))
		}
		number := m.Mask.Map[class]
		m.numbers = append(m.numbers, number)
		if !m.DType.PutInt(make([]byte, widestSize), int64(number)) {
			return invalid("mask.map gives class %d the number %d, which %v cannot hold", class, number, m.DType).
				WithHint(`set "dtype" to "int64"`)
		}
	}
	return nil
}

func measuredMask(s *spec.Spec, f *spec.Feature) *spec.Feature {
	if f.Shape.Varies() {
		return &spec.Feature{From: f.From, DType: tensor.Bytes, Shape: f.Shape}
	}
	return measuredImages(s, s.Features[f.ImageName()])
}

func (m *mask) extract(x *Extractor) error {
	v := x.field(m.feature, 0)
	if m.locator.finder == nil && holdsOutlines(v) {
		return m.drawOutlines(x, v)
	}
	found, err := m.encoded(x, v)
	if err != nil {
		return err
	}
	dst, err := m.reserve(x, len(found))
	if err != nil {
		return err
	}
	classes, err := m.allocClasses(x)
	if err != nil {
		return err
	}
	pad := m.pad
	if m.numbers != nil {
		pad = border
	}
	size := len(classes) * m.DType.Size()
	for i, encoded := range found {
		if err := x.images.RenderMask(x.ctx, classes, encoded, m.image.plan(x), m.colors, pad); err != nil {
			return err
		}
		if err := m.put(dst[i*size:][:size], classes); err != nil {
			return err
		}
	}
	return nil
}

func (m *mask) encoded(x *Extractor, v *record.Value) ([]picture.Image, error) {
	switch {
	case !x.lacks(m.feature, v):
		return m.locator.all(x, 0, v)
	case m.Shape.Varies():
		return nil, nil
	}
	return nil, x.missing(m.feature, 0, v)
}

// reserve gives the batch's room for count masks, which is 1 unless they are a list.
func (m *mask) reserve(x *Extractor, count int) ([]byte, error) {
	size := m.image.plan(x).Size()
	x.whole.shape = append(sized(x.whole.shape[:0], m.Shape, count), size.Y, size.X)
	return x.column(m.feature).Reserve(x.slot, x.whole.shape, nil)
}

func (m *mask) allocClasses(x *Extractor) ([]int32, error) {
	size := m.image.plan(x).Size()
	data, err := x.buffers.Alloc(size.X * size.Y * tensor.Int32.Size())
	return tensor.View[int32](data), err
}

// put renumbers one mask's classes, and stores them as the feature's dtype.
func (m *mask) put(dst []byte, classes []int32) error {
	for i := 0; m.numbers != nil && i < len(classes); i++ {
		switch class := classes[i]; {
		case class == border:
			classes[i] = m.pad
		case int(class) < len(m.numbers):
			classes[i] = m.numbers[class]
		}
	}
	return m.cast(0, dst, m.DType.Size(), &tensor.Tensor{DType: tensor.Int32, Data: tensor.BytesOf(classes)})
}
