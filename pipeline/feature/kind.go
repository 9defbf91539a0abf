package feature

import (
	"slices"

	"batchwell/pipeline/batch"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

// kind is a compiled feature of one spec.Kind.
type kind interface {
	// extract writes the record at hand into the feature's column.
	extract(x *Extractor) error
}

// The stages in which features are compiled and extracted.
const (
	// Images come first, as others follow their plans.
	imageStage = iota
	valueStage
	// Boxes come last, as they drop rows of others.
	boxStage
)

var kinds = map[spec.Kind]struct {
	stage   int
	compile func(*Set, *feature) (kind, error)
	// measured gives the simplest feature of the same length, or nil if the shape is always fixed.
	measured func(*spec.Spec, *spec.Feature) *spec.Feature
}{
	spec.KindNumbers:   {valueStage, compileNumbers, measuredNumbers},
	spec.KindLabels:    {valueStage, compileLabels, measuredLabels},
	spec.KindText:      {valueStage, compileText, measuredValues},
	spec.KindImage:     {imageStage, compileImages, measuredImages},
	spec.KindMask:      {valueStage, compileMask, measuredMask},
	spec.KindGeometry:  {valueStage, compileGeometry, measuredGeometry},
	spec.KindKeypoints: {valueStage, compileKeypoints, measuredNumbers},
	spec.KindBoxes:     {boxStage, compileBoxes, measuredNumbers},
}

// feature is what all kinds have.
type feature struct {
	*spec.Feature
	kind   kind
	layout batch.Layout
	// column is the feature's place in Set.Layouts, and first that of its first source in Set.Keys.
	column, first int
	// defaults has one for each source, or none.
	defaults []literal
	// sequence is nil without trim, max_length and append.
	sequence *sequence
	// owner is the boxes whose "with" names this feature.
	owner *feature
}

func (f *feature) compilePadTo() error {
	if f.PadTo == nil {
		return nil
	}
	shape := f.layout.Shape
	axes := shape.VaryingAxes()
	if len(f.PadTo) != len(axes) {
		return invalid("pad_to has %d sizes, but the shape %v has %d varying axes", len(f.PadTo), shape, len(axes)).
			WithHint("give one size for each -1 of that shape; a size of -1 leaves its axis to the batch")
	}
	f.layout.PadTo = slices.Repeat(tensor.Shape{tensor.Varying}, len(shape))
	for i, axis := range axes {
		f.layout.PadTo[axis] = f.PadTo[i]
	}
	return nil
}
