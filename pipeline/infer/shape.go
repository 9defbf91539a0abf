package infer

import (
	"slices"
	"strings"

	"batchwell/pipeline/record"
	"batchwell/pipeline/tensor"
)

// addSizes reports whether the record has a value. An empty run without axes is none.
func (t *tally) addSizes(v *record.Value, at *position) bool {
	count := v.Len()
	hasAxes := len(v.Offsets) > 0
	if count == 0 && (!hasAxes || v.Kind == record.Missing) {
		return false
	}
	t.Present++
	t.Counts.add(count)
	if at.slot != notSampled {
		t.Sampled.add(at.slot)
	}
	if hasAxes {
		count = t.addAxes(v)
	} else {
		t.Traits |= flat
	}
	if count > 0 && !at.table {
		t.Rows += mix(at.number, int64(count))
	}
	return true
}

// addAxes returns the size of the first.
func (t *tally) addAxes(v *record.Value) int {
	axes := make([]span[int], len(v.Offsets))
	for level, offsets := range v.Offsets {
		for i := 1; i < len(offsets); i++ {
			axes[level].add(offsets[i] - offsets[i-1])
		}
	}
	t.mergeAxes(axes)
	t.Traits.mark(jagged, len(axes) > 2 && hasJaggedItem(v.Offsets))
	return axes[0].Most
}

func hasJaggedItem(offsets [][]int) bool {
	for item := range offsets[0][1] {
		from, to := item, item+1
		for _, level := range offsets[1:] {
			for list := from + 1; list < to; list++ {
				if level[list+1]-level[list] != level[from+1]-level[from] {
					return true
				}
			}
			from = level[from]
			to = level[to]
		}
	}
	return false
}

// mergeAxes takes lists that are empty at some depth, as [] is beside [[1]], to have any rank from there on.
func (t *tally) mergeAxes(other []span[int]) {
	shorter := min(len(t.Axes), len(other))
	if shorter > 0 && len(t.Axes) != len(other) {
		last := other[shorter-1]
		if len(t.Axes) == shorter {
			last = t.Axes[shorter-1]
		}
		t.Traits.mark(mixedRanks, last.Most > 0)
	}
	for i, sizes := range other {
		if i == len(t.Axes) {
			t.Axes = append(t.Axes, span[int]{})
		}
		t.Axes[i].merge(sizes)
	}
}

// shape is that of one record's elements, with the sizes of its first axis. One element, or none, is a scalar.
func (t *tally) shape(hasGaps, encoded bool) (tensor.Shape, span[int]) {
	// An object list varies, even if these files have one object each.
	varies := strings.Contains(t.Reading.Key.Name, "/object/")
	switch {
	case len(t.Axes) > 0:
		return t.shapeOfAxes(hasGaps, encoded), t.Axes[0]
	case t.Traits.has(storedText):
		varies = varies || t.Traits.has(rowsDisagree)
	case t.Counts.Most > 1 && !hasGaps && !varies:
		return tensor.Shape{axisOf(t.Counts)}, t.Counts
	case t.Counts.Most > 1:
		varies = true
	}
	if varies {
		return tensor.Shape{tensor.Varying}, t.Counts
	}
	return tensor.Shape{}, t.Counts
}

func (t *tally) shapeOfAxes(hasGaps, encoded bool) tensor.Shape {
	shape := make(tensor.Shape, len(t.Axes))
	for i, sizes := range t.Axes {
		shape[i] = axisOf(sizes)
	}
	if hasGaps || len(shape) > 1 || shape[0] == 1 {
		shape[0] = tensor.Varying
	}
	// Steps of one element are a plain list.
	if encoded || slices.Equal(shape, tensor.Shape{tensor.Varying, 1}) {
		return shape[:1]
	}
	return shape
}
