package feature

import (
	"regexp"
	"slices"
	"strings"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/spec"
)

var (
	// objectPath matches the keys that detection formats keep an image's objects under.
	objectPath = regexp.MustCompile(`(?i)(^|[/._])(object|annotation|instance)s?[/.]`)
	// objectField matches what they say of each object, where their keys are flat.
	objectField = regexp.MustCompile(`(?i)label|class|categor|difficult|crowd|area|truncated|occluded|group_of|pose|` +
		`score|confidence|weight|mask|segment|keypoint|landmark|track|ignore|object|instance|box`)
)

// outsideList is a list that no "with" names.
type outsideList struct {
	*feature
	// named is true if its name or its kind says that it is of the same objects as the boxes.
	named bool
}

// listsOutside finds the lists that stay whole when boxes are dropped, though nothing says that they should.
func (s *Set) listsOutside(boxes *feature) (outside []outsideList) {
	accounted := slices.Clone(boxes.Boxes.Without)
	for _, other := range s.ofKind(spec.KindBoxes) {
		if !s.dropsBoxes(other) {
			return nil // They are in step with these.
		}
		accounted = append(accounted, other.layout.Name)
		accounted = append(accounted, other.Boxes.With...)
	}
	pattern := objectField
	if slices.ContainsFunc(boxes.names(), objectPath.MatchString) {
		pattern = objectPath
	}
	for _, f := range s.features {
		if len(f.Shape) > 0 && !slices.Contains(accounted, f.layout.Name) {
			named := f.ImageName() == boxes.ImageName() || slices.ContainsFunc(f.names(), pattern.MatchString)
			named = named || isSibling(f, boxes)
			outside = append(outside, outsideList{f, named})
		}
	}
	return outside
}

// isSibling is true for sources under one path, as faces/blur and faces/bbox are.
func isSibling(f, other *feature) bool {
	if len(f.From) == 0 {
		return false
	}
	parentOf := func(name string) string { return name[:strings.LastIndexAny(name, "/.")+1] }
	parent := parentOf(other.From[0].Name)
	return parent != "" && parent == parentOf(f.From[0].Name)
}

func (s *Set) ofKind(kind spec.Kind) []*feature {
	return slices.DeleteFunc(slices.Clone(s.features), func(f *feature) bool { return f.Kind() != kind })
}

// names lists the feature's own name and those of its sources.
func (f *feature) names() []string {
	names := []string{f.layout.Name}
	for _, key := range f.From {
		names = append(names, key.Name)
	}
	return names
}

// checkRows makes sure that just the "with" features have a row for each box.
func (b *boxes) checkRows(x *Extractor) error {
	for _, other := range b.with {
		if err := b.checkCompanion(x, other); err != nil {
			return err
		}
	}
	var strays []string
	for _, list := range b.outside {
		rows := x.column(list.feature).ShapeOf(x.slot)[0]
		if rows > 0 && rows == len(x.keep) && (list.named || x.grouped) {
			strays = append(strays, list.layout.Name)
		}
	}
	if strays == nil {
		return nil
	}
	return fault.New(fault.BadData, "misaligned",
		"%s can drop a box, but not its row of %s, where there is one for each box",
		b.dropper(), fault.List(strays)).
		WithHint(`add %s to boxes.with; a list that is to stay whole goes in boxes.without`, fault.List(strays))
}

func (b *boxes) checkCompanion(x *Extractor, other *feature) error {
	name := fault.Quote(other.layout.Name)
	if rows := x.column(other).ShapeOf(x.slot)[0]; rows != len(x.keep) {
		return fault.Content("wrong_count", "there are %d boxes, but %s has %d rows", len(x.keep), name, rows).
			WithHint(`"with" lists features that have one row for each box; take this one out, or repair the record`)
	}
	if !x.grouped {
		return nil
	}
	for row := range x.groupRows() {
		if x.isVacant(b.feature, row) != x.isVacant(other, row) {
			return fault.Content("rows_disagree", "row %d of the group has only one of a box and its %s", row+1, name).
				WithHint("fill in both, or leave both empty")
		}
	}
	return nil
}
