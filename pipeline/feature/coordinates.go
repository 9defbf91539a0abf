package feature

import (
	"regexp"
	"slices"
	"strings"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/spec"
)

var (
	// boxName matches a whole box, or what may come before the name of one of its sides.
	boxName = regexp.MustCompile(`^(gt|face|object)?(b|bnd|bounding)?box(es)?`)
	// boxPhrase finds the word for a box among others that say whose it is, or its format: head_bbox, boxes_xyxy.
	boxPhrase = regexp.MustCompile(
		`^(?:.*[^a-z0-9])?((?:b|bnd|bounding.?)?box(?:es)?)(?:.?(?:xyxy|yxyx|xywh|cxcywh|coords|norm[a-z]*))*$`)
	boxCount = regexp.MustCompile(`^(n|nb|num|number|has)[^a-z]`)
	// boxSides lists the sets of names that make a box. Some are plain enough alone.
	boxSides = [][]string{
		{"xmin"}, {"ymin"}, {"xmax"}, {"ymax"}, {"xmins"}, {"ymins"}, {"xmaxs"}, {"ymaxs"},
		{"minx", "miny", "maxx", "maxy"},
		{"x0", "y0", "x1", "y1"},
		{"x1", "y1", "x2", "y2"},
		{"x", "y", "w", "h"},
		{"x", "y", "width", "height"},
		{"cx", "cy"}, {"xc", "yc"}, {"xcenter", "ycenter"}, {"centerx", "centery"},
		{"left", "top"},
	}
	notAlphanumeric = regexp.MustCompile(`[^a-z0-9]`)
)

// checkCoordinatesFollow refuses boxes that are served as plain numbers while every image is cropped or flipped.
func (s *Set) checkCoordinatesFollow() error {
	pictures := s.ofKind(spec.KindImage)
	stays := func(f *feature) bool { return !f.kind.(*images).recipe.MovesBoxes() }
	if len(pictures) == 0 || slices.ContainsFunc(pictures, stays) || len(s.ofKind(spec.KindGeometry)) > 0 {
		return nil
	}
	loose := s.looseCoordinates()
	if loose == nil {
		return nil
	}
	image := fault.Quote(pictures[0].layout.Name)
	problem := invalid("%s is cropped or flipped, but the box coordinates in %s would not follow it",
		image, fault.List(loose)).At(fault.Place{Feature: loose[0]})
	if len(s.ofKind(spec.KindBoxes)) > 0 {
		return problem.WithHint(`name them in boxes.with to move them, or in boxes.without to serve them as stored`)
	}
	return problem.WithHint(`serve all four as one feature with "boxes": {"image": %s, "format": ..., `+
		`"normalized": ..., "with": [...]}, or add a feature {"geometry": %[1]s} and move them yourself`, image)
}

// looseCoordinates names the features of plain numbers that, by their names, hold boxes or their sides.
func (s *Set) looseCoordinates() (loose []string) {
	var stored []string
	for _, f := range s.ofKind(spec.KindBoxes) {
		stored = append(stored, f.Boxes.Without...)
	}
	bySide := map[string]string{}
	for _, f := range s.ofKind(spec.KindNumbers) {
		if f.owner != nil || slices.Contains(stored, f.layout.Name) {
			continue
		}
		for _, name := range f.names() {
			last := strings.ToLower(name[strings.LastIndexAny(name, "/.")+1:])
			word := notAlphanumeric.ReplaceAllString(boxPhrase.ReplaceAllString(last, "$1"), "")
			side := boxName.ReplaceAllString(word, "")
			bySide[side] = f.layout.Name
			if word != "" && side == "" && len(f.layout.Shape) > 0 && !boxCount.MatchString(last) {
				loose = append(loose, f.layout.Name)
			}
		}
	}
	for _, sides := range boxSides {
		if slices.ContainsFunc(sides, func(side string) bool { return bySide[side] == "" }) {
			continue
		}
		for _, side := range sides {
			loose = append(loose, bySide[side])
		}
	}
	slices.Sort(loose)
	return slices.Compact(loose)
}
