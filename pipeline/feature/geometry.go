package feature

import (
	"batchwell/pipeline/fault"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

// geometrySize counts source height and width, scale y and x, and offset y and x.
const geometrySize = 6

// geometry serves how an image was moved.
type geometry struct {
	caster
	image *images
}

func compileGeometry(s *Set, f *feature) (kind, error) {
	if s.followed(f).recipe.Warps() {
		return nil, invalid("%s can be rotated or sheared, which a scale and an offset cannot describe",
			fault.Quote(f.Geometry)).
			WithHint(`serve coordinates with "boxes" or "keypoints", which follow warps, and remove this feature`)
	}
	f.layout.Shape = tensor.Shape{geometrySize}
	return &geometry{caster: newCaster(f), image: s.followed(f)}, nil
}

func measuredGeometry(*spec.Spec, *spec.Feature) *spec.Feature { return nil }

func (g *geometry) extract(x *Extractor) error {
	moved := g.image.plan(x).Geometry()
	values := tensor.Tensor{DType: tensor.Float32, Data: tensor.BytesOf(moved[:])}
	return g.cast(0, x.column(g.feature).Slot(x.slot), g.DType.Size(), &values)
}
