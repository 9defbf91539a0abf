package feature

import (
	"math"
	"slices"

	"batchwell/imaging"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/tensor"
)

const (
	// farOutside is where a normalized coordinate must be in pixels after all.
	farOutside     = 4
	boxCoordinates = len(imaging.Box{})
)

var boxFormats = map[string]imaging.BoxFormat{
	"xyxy":   imaging.XYXY,
	"yxyx":   imaging.YXYX,
	"xywh":   imaging.XYWH,
	"cxcywh": imaging.CXCYWH,
}

// boxes serves boxes that move with their image. Those that are cropped away are
// dropped, along with their rows of the "with" features.
type boxes struct {
	*numbers
	image  *images
	format imaging.BoxFormat
	with   []*feature
	// outside has the other lists, if a crop would leave one out of step that has a row for each box.
	outside []outsideList
}

func compileBoxes(s *Set, f *feature) (kind, error) {
	coordinates, err := newNumbers(f)
	if err != nil {
		return nil, err
	}
	b := &boxes{numbers: coordinates, image: s.followed(f), format: boxFormats[f.Boxes.Format]}
	for _, name := range f.Boxes.With {
		other := s.byName[name]
		if other.owner != nil {
			return nil, invalid("boxes.with names %s, which already goes with %s",
				fault.Quote(name), fault.Quote(other.owner.layout.Name)).
				WithHint("name each feature once; read the same source under another name if two sets of boxes need it")
		}
		other.owner = f
		b.with = append(b.with, other)
	}
	if !b.image.recipe.CanDropBoxes() {
		return b, nil
	}
	b.outside = s.listsOutside(f)
	return b, b.checkCanDropRows()
}

func (b *boxes) checkCanDropRows() error {
	if b.Boxes.With == nil {
		return invalid("boxes.with is required, because a transform of %s can crop a box away",
			fault.Quote(b.Boxes.Image)).
			WithHint(`list the features that have a row for each box, such as "with": ["labels"], or write "with": []`)
	}
	for _, list := range append([]*feature{b.feature}, b.with...) {
		if list.layout.Shape[0] != tensor.Varying {
			return invalid("%s has the shape %v, but a transform can crop a box away, so its first axis must vary",
				fault.Quote(list.layout.Name), list.layout.Shape).
				WithHint(`begin its "shape" with -1; "pad_to" keeps the batch's shape fixed`)
		}
	}
	return nil
}

// store keeps the coordinates as float64 until they have been moved.
func (b *boxes) store(x *Extractor, source int, dst []byte, stride int) error {
	if bad := tensor.Float64.Cast(dst, stride, &x.part.Tensor); bad >= 0 {
		return b.cannotHold(source, x.part.Show(bad))
	}
	return nil
}

func (b *boxes) extract(x *Extractor) error {
	var dst []byte
	exact, err := x.stack(b.feature, b, tensor.Float64.Size(), func(whole outline) (_ []byte, err error) {
		dst, err = x.column(b.feature).Reserve(x.slot, whole.shape, nil)
		if err != nil {
			return nil, err
		}
		return x.buffers.Alloc(whole.shape.Elements() * tensor.Float64.Size())
	})
	if err != nil {
		return err
	}
	coordinates := tensor.View[float64](exact)
	if err := b.move(x, coordinates); err != nil {
		return err
	}
	if err := b.checkRows(x); err != nil {
		return err
	}
	if err := b.cast(0, dst, b.DType.Size(), &tensor.Tensor{DType: tensor.Float64, Data: exact}); err != nil {
		return err
	}
	if err := b.moveColumns(x, coordinates); err != nil {
		return err
	}
	b.dropCropped(x)
	return nil
}

// move maps the coordinates in place, and marks in x.keep the boxes that are left.
func (b *boxes) move(x *Extractor, coordinates []float64) error {
	normalized := *b.Boxes.Normalized
	for _, value := range coordinates {
		if math.IsNaN(value) || math.IsInf(value, 0) {
			return fault.Content("bad_box", "a box has the coordinate %v", value).
				WithHint(`repair the record, or set "on_error": "skip"`)
		}
		if normalized && math.Abs(value) > farOutside {
			return fault.Content("bad_box", "expected normalized coordinates from 0 to 1, found %v", value).
				WithHint(`if they are pixels, set "normalized": false`)
		}
	}
	plan := b.image.plan(x)
	x.keep = x.keep[:0]
	for box := range slices.Chunk(coordinates, boxCoordinates) {
		moved, kept := plan.MapBox(imaging.Box(box), b.format, normalized)
		copy(box, moved[:])
		x.keep = append(x.keep, kept)
	}
	return nil
}

// moveColumns rewrites each "with" feature that serves one of the four stacked sources by itself.
func (b *boxes) moveColumns(x *Extractor, coordinates []float64) error {
	if len(b.image.Image.Transforms) == 0 || len(b.From) != boxCoordinates {
		return nil
	}
	for _, other := range b.with {
		column, isNumbers := other.kind.(*numbers)
		side := slices.Index(b.From, other.From[0])
		if !isNumbers || side < 0 || len(other.layout.Shape) != 1 {
			continue
		}
		moved := make([]float64, len(x.keep))
		for i := range moved {
			moved[i] = coordinates[i*boxCoordinates+side]
		}
		dst, err := x.column(other).Reserve(x.slot, tensor.Shape{len(moved)}, nil)
		if err == nil {
			values := tensor.Tensor{DType: tensor.Float64, Data: tensor.BytesOf(moved)}
			err = column.cast(0, dst, other.DType.Size(), &values)
		}
		if err != nil {
			return fault.From(err).At(fault.Place{Feature: other.layout.Name})
		}
	}
	return nil
}

func (b *boxes) dropCropped(x *Extractor) {
	if !slices.Contains(x.keep, false) {
		return
	}
	x.column(b.feature).Keep(x.slot, x.keep)
	for _, other := range b.with {
		x.column(other).Keep(x.slot, x.keep)
	}
}
