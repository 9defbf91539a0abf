// Package preview shows a batch to people: as a contact sheet, or as a summary
// with thumbnails. Both have a bounded size, whatever the batch.
package preview

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"batchwell/pipeline/batch"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

const (
	// maxInverted is the largest map of ids that is turned round to name them.
	maxInverted = 1 << 16
	// minBareSide tells bare pixels from other small arrays of bytes.
	minBareSide = 8
)

// Viewer knows what the features of a dataset's batches mean.
type Viewer struct {
	ragged bool
	// features is sorted by name, as a batch's are.
	features []*feature
	images   []*feature
	// captions has the scalars, likely labels first.
	captions []*feature
}

type feature struct {
	*spec.Feature
	name   string
	column int
	// output describes one entry's value.
	output batch.Output
	// className is nil without a vocabulary.
	className func(id int64) (string, bool)

	// An image has boxes, masks and keypoints, and boxes may have a label.
	boxes, masks, keypoints []*feature
	label                   *feature
	// goesWithBoxes is true of a list that has a value for each box.
	goesWithBoxes bool
}

// New takes a completed spec, and the outputs and vocabularies of its dataset.
func New(s *spec.Spec, outputs map[string]batch.Output, vocabularies map[string]spec.Vocabulary) *Viewer {
	if s.Mix != nil {
		s = s.OfPart(0)
	}
	v := &Viewer{ragged: s.Batch.Mode == spec.ModeRagged}
	byName := map[string]*feature{}
	for column, name := range s.Names() {
		f := &feature{Feature: s.Features[name], name: name, column: column, output: ofEntry(outputs[name])}
		if vocabulary, ok := vocabularies[name]; ok && f.DType.IsInteger() && len(f.Offset) <= 1 {
			f.className = invert(vocabulary, f.Offset)
		}
		v.features = append(v.features, f)
		byName[name] = f
	}
	for _, f := range v.features {
		switch image := byName[f.ImageName()]; {
		case f.Kind() == spec.KindImage || f.holdsBarePixels():
			v.images = append(v.images, f)
		case f.Kind() == spec.KindMask:
			image.masks = append(image.masks, f)
		case f.Kind() == spec.KindKeypoints:
			image.keypoints = append(image.keypoints, f)
		case f.Kind() == spec.KindBoxes:
			image.boxes = append(image.boxes, f)
			f.label = boxLabel(f.Boxes.With, byName)
			for _, name := range f.Boxes.With {
				byName[name].goesWithBoxes = true
			}
		case len(f.output.Shape) == 0 && f.DType != tensor.Bytes:
			v.captions = append(v.captions, f)
		}
	}
	slices.SortStableFunc(v.captions, likelierLabel)
	return v
}

// CheckImages fails if a contact sheet would have nothing to show.
func (v *Viewer) CheckImages() error {
	if len(v.images) > 0 {
		return nil
	}
	var names []string
	for _, f := range v.features {
		names = append(names, f.name)
	}
	const detail = "a contact sheet needs an image feature, and the features are %s"
	return fault.New(fault.BadData, "no_image", detail, fault.List(names)).
		WithHint(`add "image": {} to a feature that holds encoded images, or "image": {"dir": ...} to one that ` +
			"names them; the explorer at / shows other values as a table")
}

// holdsBarePixels is true of raw or serialized bytes shaped like an image.
func (f *feature) holdsBarePixels() bool {
	shape := f.output.Shape
	isImage := len(shape) == 2 || len(shape) == 3 && slices.Contains([]int{1, 3, 4}, shape[2])
	isPacked := f.Raw != nil || f.Serialized
	return isPacked && f.DType == tensor.Uint8 && isImage && min(shape[0], shape[1]) >= minBareSide
}

// labelRank is higher the likelier a feature is to name a class.
func (f *feature) labelRank() (rank int) {
	name := strings.ToLower(f.name)
	if strings.Contains(name, "label") || strings.Contains(name, "class") || name == "cls" {
		rank++
	}
	if f.className != nil {
		rank += 2
	}
	return rank
}

func likelierLabel(a, b *feature) int { return cmp.Compare(b.labelRank(), a.labelRank()) }

// boxLabel prefers names to numbers.
func boxLabel(with []string, byName map[string]*feature) (best *feature) {
	bestRank := -1
	for _, name := range with {
		f := byName[name]
		rank := f.labelRank()
		if f.DType == tensor.String {
			rank += 2
		}
		if len(f.output.Shape) == 1 && f.ImageName() == "" && rank > bestRank {
			best = f
			bestRank = rank
		}
	}
	return best
}

func invert(vocabulary spec.Vocabulary, offsets []int64) func(int64) (string, bool) {
	var offset int64
	if len(offsets) > 0 {
		offset = offsets[0]
	}
	names := map[int64]string{}
	if len(vocabulary.IDs) <= maxInverted {
		// Where several values share an id, the first in order names it.
		for _, name := range slices.Backward(slices.Sorted(maps.Keys(vocabulary.IDs))) {
			names[vocabulary.IDs[name]] = name
		}
	}
	return func(id int64) (string, bool) {
		id -= offset
		if id >= 0 && id < int64(len(vocabulary.List)) {
			return vocabulary.List[id], true
		}
		name, ok := names[id]
		return name, ok
	}
}
