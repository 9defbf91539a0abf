package feature

import (
	"image"
	"math"
	"slices"

	"batchwell/imaging"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

const (
	// farOutside is where a normalized coordinate must be in pixels after all.
	farOutside     = 4
	boxCoordinates = len(imaging.Box{})
	// roundingError, in pixels, keeps a box whose side is min_size but for the arithmetic.
	roundingError = 1e-9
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
	served imaging.BoxForm
	with   []*feature
	// outside has the other lists, if a crop would leave one out of step that has a row for each box.
	outside []outsideList
}

func formOf(form spec.BoxForm) imaging.BoxForm {
	return imaging.BoxForm{Format: boxFormats[form.Format], Normalized: *form.Normalized}
}

// dropsBoxes is true for boxes of which a crop or min_size can leave some out.
func (s *Set) dropsBoxes(f *feature) bool {
	return f.Boxes.MinSize > 0 || s.followed(f).recipe.CanDropBoxes()
}

func compileBoxes(s *Set, f *feature) (kind, error) {
	coordinates, err := newNumbers(f)
	if err != nil {
		return nil, err
	}
	b := &boxes{numbers: coordinates, image: s.followed(f), served: formOf(f.Boxes.Served())}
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
	if !s.dropsBoxes(f) {
		return b, nil
	}
	b.outside = s.listsOutside(f)
	return b, b.checkCanDropRows()
}

// dropper names what can drop a box, for a message.
func (b *boxes) dropper() string {
	if b.image.recipe.CanDropBoxes() {
		return "a transform of " + fault.Quote(b.Boxes.Image)
	}
	return "min_size"
}

func (b *boxes) checkCanDropRows() error {
	if b.Boxes.With == nil {
		return invalid("boxes.with is required, because %s can drop a box", b.dropper()).
			WithHint(`list the features that have a row for each box, such as "with": ["labels"], or write "with": []`)
	}
	for _, list := range append([]*feature{b.feature}, b.with...) {
		if list.layout.Shape[0] != tensor.Varying {
			return invalid("%s has the shape %v, but %s can drop a box, so its first axis must vary",
				fault.Quote(list.layout.Name), list.layout.Shape, b.dropper()).
				WithHint(`begin its "shape" with -1; "pad_to" keeps the batch's shape fixed`)
		}
	}
	return nil
}

func (b *boxes) extract(x *Extractor) error {
	exact, err := x.readExactly(b.numbers)
	if err != nil {
		return err
	}
	if err := b.checkFrame(x); err != nil {
		return err
	}
	stored := b.storedForm(x)
	if err := b.move(x, exact.values, stored); err != nil {
		return err
	}
	if err := b.checkRows(x); err != nil {
		return err
	}
	if err := b.moveColumns(x, exact.values); err != nil {
		return err
	}
	for box := range slices.Chunk(exact.values, boxCoordinates) {
		converted := imaging.Box(box).Convert(stored, b.served, b.image.plan(x).Size())
		copy(box, converted[:])
	}
	if err := exact.serve(b.numbers); err != nil {
		return err
	}
	b.dropCropped(x)
	return nil
}

// storedForm goes by the files where they say. The spec then decides only the output.
func (b *boxes) storedForm(x *Extractor) imaging.BoxForm {
	if declared := x.declared[b.column]; declared != nil && declared.Boxes != nil {
		return formOf(declared.Boxes.Stored())
	}
	return formOf(b.Boxes.Stored())
}

// checkFrame refuses boxes that, by their format or their stated size, were drawn on another picture.
func (b *boxes) checkFrame(x *Extractor) error {
	const firstQuarterTurn = 5
	frame := x.field(b.feature, 0).Frame
	source := b.image.plan(x).Source()
	if frame == (image.Point{}) && source.Unturned && b.isDeclaredUpright(x) {
		return fault.Content("wrong_orientation",
			"the image has an EXIF orientation, which tools for this format apply before boxes are drawn").
			WithHint(`set "orientation": "upright" in the "image" of %s; if yours did not, remove the EXIF`,
				fault.Quote(b.Boxes.Image))
	}
	other := "upright"
	if b.image.Image.Orientation == other {
		other = "stored"
	}
	isTurned := frame.X != frame.Y && frame.X == source.Size.Y && frame.Y == source.Size.X
	if frame.X > 0 && frame.Y > 0 && frame != source.Size && !isTurned {
		return fault.Content("wrong_size", "the boxes are for an image %d wide and %d high, but it is %d by %d",
			frame.X, frame.Y, source.Size.X, source.Size.Y).
			WithHint("use the images that were labelled, or scale the annotations with them; if only the stated " +
				"size is wrong, correct it")
	}
	if !isTurned || other == "stored" && source.Orientation < firstQuarterTurn {
		return nil
	}
	return fault.Content("wrong_orientation",
		"the boxes are for an image %d wide and %d high, but it is read as %[2]d wide and %[1]d "+
			"high", frame.X, frame.Y).
		WithHint(`set "orientation": %q in the "image" of %s`, other, fault.Quote(b.Boxes.Image))
}

func (b *boxes) isDeclaredUpright(x *Extractor) bool {
	declared := x.declared[b.image.column]
	return x.declared[b.column] != nil && declared != nil && declared.Kind() == spec.KindImage &&
		declared.Image.Orientation == "upright"
}

// move maps the coordinates in place, and marks in x.keep the boxes that are left.
func (b *boxes) move(x *Extractor, coordinates []float64, form imaging.BoxForm) error {
	for _, value := range coordinates {
		if math.IsNaN(value) || math.IsInf(value, 0) {
			return fault.Content("bad_box", "a box has the coordinate %v", value).
				WithHint(`repair the record, or set "on_error": "skip"`)
		}
		if form.Normalized && math.Abs(value) > farOutside {
			return fault.Content("bad_box", "expected normalized coordinates from 0 to 1, found %v", value).
				WithHint(`if they are pixels, set "normalized": false`)
		}
	}
	plan := b.image.plan(x)
	x.keep = x.keep[:0]
	for box := range slices.Chunk(coordinates, boxCoordinates) {
		moved, kept := plan.MapBox(imaging.Box(box), form.Format, form.Normalized)
		copy(box, moved[:])
		sides := moved.Convert(form, imaging.BoxForm{Format: imaging.XYWH}, plan.Size())
		tooSmall := b.Boxes.MinSize > 0 && min(sides[2], sides[3]) < b.Boxes.MinSize-roundingError
		x.keep = append(x.keep, kept && !tooSmall)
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
