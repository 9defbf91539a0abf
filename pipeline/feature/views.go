package feature

import (
	"slices"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/order"
	"batchwell/pipeline/picture"
)

// single is true for a feature of one image.
func (m *images) single() bool { return len(m.Shape) == 0 && len(m.From) == 1 }

// joinViews hands a single image to the first feature that has the same one, so that it is decoded once.
func (s *Set) joinViews(m *images) {
	for _, f := range s.features {
		first, isImage := f.kind.(*images)
		if isImage && first.views != nil && first.From[0] == m.From[0] &&
			slices.Equal(first.Dir(), m.Dir()) && first.Image.Orientation == m.Image.Orientation {
			first.views = append(first.views, m)
			return
		}
	}
	m.views = []*images{m}
}

func (m *images) view(x *Extractor, place func() ([]byte, error)) picture.View {
	draw := order.Draw(x.Seed, x.Epoch, x.number, m.layout.Name)
	return picture.View{Recipe: m.recipe, Draw: draw, Plan: m.plan(x), Place: place}
}

// renderViews renders each view straight into its column.
func (m *images) renderViews(x *Extractor) error {
	encoded, err := m.only(x)
	if err != nil {
		return err
	}
	x.views = x.views[:0]
	for _, one := range m.views {
		x.views = append(x.views, one.view(x, func() ([]byte, error) {
			x.whole.shape = one.appendShape(x.whole.shape[:0], one.plan(x).Size())
			return x.column(one.feature).Reserve(x.slot, x.whole.shape, nil)
		}))
	}
	blamed, err := x.images.RenderViews(x.ctx, encoded, x.views)
	if err != nil && blamed > 0 {
		return fault.From(err).At(fault.Place{Feature: m.views[blamed].layout.Name})
	}
	return err
}
