package infer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

const (
	// Coordinates that stay within nearlyOne are normalized, and those that pass fewPixels are in pixels.
	nearlyOne = 1.1
	fewPixels = 4
)

var (
	cornerKey = regexp.MustCompile(`(?i)^(.*?)([xy])_?(min|max)$`)
	corners   = []string{"xmin", "ymin", "xmax", "ymax"}
)

// boxColumns has the four coordinates of a record's boxes, in the order of corners.
type boxColumns struct {
	prefix  string
	columns [4]*proposal
}

// proposeBoxes gives the feature that ties a detection record's boxes to its one image, and to them every list
// with a row for each box. It returns nil unless the names give the format and the values the unit.
func proposeBoxes(proposals []*proposal) *proposal {
	images := slices.DeleteFunc(slices.Clone(proposals), func(p *proposal) bool {
		return !p.is(spec.KindImage) || len(p.feature.Shape) > 0
	})
	box := findBoxColumns(proposals)
	if box == nil || len(images) != 1 {
		return nil
	}
	values := box.values()
	size := max(-values.numberRange().Least, values.numberRange().Most)
	normalized := size <= nearlyOne && values.dtype().IsFloat()
	first := box.columns[0]
	if !box.areLists() || !normalized && size <= fewPixels {
		first.note(`to move boxes with a crop or flip, stack the four coordinates in one feature with "boxes"`)
		return nil
	}
	tie := &spec.Boxes{Image: images[0].name(), Format: "xyxy", Normalized: &normalized}
	feature := &spec.Feature{DType: tensor.Float32, Shape: tensor.Shape{tensor.Varying}, Boxes: tie}
	for _, p := range box.columns {
		feature.From = append(feature.From, p.key())
		if !p.feature.DType.IsFloat() {
			p.feature.DType = tensor.Float32 // A resize makes fractions.
		}
	}
	for _, p := range proposals {
		if p.Rows == first.Rows && len(p.feature.Shape) > 0 || p.isRowOfGroup() {
			p.feature.Shape[0] = tensor.Varying
			tie.With = append(tie.With, p.name())
		}
	}
	boxes := &proposal{
		tally:   &tally{Reading: reading{Key: spec.Named(box.name(proposals))}},
		values:  values,
		feature: feature,
		finding: &Finding{Kind: kindBoxes, Length: first.finding.Length},
	}
	feature.Pad = boxes.unusedNumber()
	return boxes
}

// isRowOfGroup is true for a list that its default keeps in step with the other lists of a group.
func (p *proposal) isRowOfGroup() bool { return p.Traits.has(rowsDisagree) }

// findBoxColumns returns nil unless there is just one set.
func findBoxColumns(proposals []*proposal) *boxColumns {
	var box boxColumns
	found := 0
	for _, p := range proposals {
		parts := cornerKey.FindStringSubmatch(p.key().Name)
		if parts == nil || p.finding.Kind != kindNumbers {
			continue
		}
		corner := slices.Index(corners, strings.ToLower(parts[2]+parts[3]))
		if found > 0 && parts[1] != box.prefix || box.columns[corner] != nil {
			return nil
		}
		box.prefix = parts[1]
		box.columns[corner] = p
		found++
	}
	if found < len(corners) {
		return nil
	}
	return &box
}

// areLists is true if the columns are plain lists of numbers that are as long as each other in every record.
func (b *boxColumns) areLists() bool {
	return !slices.ContainsFunc(b.columns[:], func(p *proposal) bool {
		lacksNumbers := p.values.Traits.has(null | writtenMissing)
		return len(p.feature.Shape) != 1 || p.Rows == 0 || p.Rows != b.columns[0].Rows || lacksNumbers
	})
}

func (b *boxColumns) values() *elements {
	var all elements
	for _, p := range b.columns {
		all.merge(p.values)
	}
	return &all
}

// name is what the columns' names share, such as image/object/bbox.
func (b *boxColumns) name(proposals []*proposal) string {
	name := cmp.Or(strings.TrimRight(b.prefix, "/._- "), "boxes")
	for slices.ContainsFunc(proposals, func(p *proposal) bool { return p.name() == name }) {
		name += "_xyxy"
	}
	return name
}
