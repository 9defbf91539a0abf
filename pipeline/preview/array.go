package preview

import (
	"slices"

	"batchwell/pipeline/batch"
	"batchwell/pipeline/tensor"
)

// array is a view of one record's value in a batch, or of a part of it.
type array struct {
	data   *batch.Feature
	offset int
	// shape is the true size, and padded the size in the batch.
	shape, padded tensor.Shape
	strides       []int

	// In a list whose items differ in size, itemSizes has each one's sizes on itemAxes.
	itemSizes []int64
	itemAxes  []int
	ragged    bool
	// left is true if padding comes first. The array's padded extent begins lead elements before offset.
	left bool
	lead int
}

// split gives the values of a batch's first records.
func (v *Viewer) split(f *feature, served *batch.Feature, records int) []array {
	varying := f.output.Shape.VaryingAxes()
	var lengths, itemSizes []int64
	next := array{data: served, ragged: v.ragged && varying != nil, left: f.output.PadSide == batch.PadLeft}
	if served.Lengths != nil {
		lengths = tensor.View[int64](served.Lengths.Data)
	}
	if served.ItemLengths != nil {
		itemSizes = tensor.View[int64](served.ItemLengths.Data)
		next.itemAxes = f.output.Shape[1:].VaryingAxes()
	}
	values := make([]array, records)
	for i := range values {
		next.shape = resized(f.output.Shape, varying, lengths[i*len(varying):])
		next.padded = next.shape
		if !next.ragged {
			next.padded = served.Shape[len(served.Shape)-len(next.shape):]
		}
		next.strides = stridesOf(next.padded)
		size := next.padded.Elements()
		if next.itemAxes != nil {
			n := next.shape[0] * len(next.itemAxes)
			next.itemSizes = itemSizes[:n]
			itemSizes = itemSizes[n:]
			if next.ragged {
				size = next.elementsBefore(next.shape[0])
			}
		}
		values[i] = next.pastPadding()
		next.offset += size
	}
	return values
}

// pastPadding moves the offset to the first true element. A list's items each have padding of their own.
func (a array) pastPadding() array {
	if !a.left {
		return a
	}
	a.lead = 0
	for axis := range a.shape {
		if axis == 0 || a.itemAxes == nil {
			a.lead += (a.padded[axis] - a.shape[axis]) * a.strides[axis]
		}
	}
	a.offset += a.lead
	return a
}

// padding is a part of the first axis that only pads.
func (a array) padding() array {
	if a.left {
		return array{data: a.data, offset: a.offset - a.lead}
	}
	return a.row(a.shape[0])
}

func resized(shape tensor.Shape, axes []int, sizes []int64) tensor.Shape {
	shape = slices.Clone(shape)
	for i, axis := range axes {
		shape[axis] = int(sizes[i])
	}
	return shape
}

func stridesOf(shape tensor.Shape) []int {
	strides := make([]int, len(shape))
	for axis := range shape {
		strides[axis] = shape[axis+1:].Elements()
	}
	return strides
}

// elementsBefore counts the elements in a list's first items.
func (a array) elementsBefore(items int) (total int) {
	shape := slices.Clone(a.shape[1:])
	for sizes := range slices.Chunk(a.itemSizes[:items*len(a.itemAxes)], len(a.itemAxes)) {
		for i, axis := range a.itemAxes {
			shape[axis] = int(sizes[i])
		}
		total += shape.Elements()
	}
	return total
}

// row is the i-th part along the first axis. One in the padding has no true size.
func (a array) row(i int) array {
	row := a.pick(0, i)
	switch {
	case i >= a.shape[0]:
		clear(row.shape)
	case a.itemAxes != nil:
		row.shape = resized(row.shape, a.itemAxes, a.itemSizes[i*len(a.itemAxes):])
		if a.ragged {
			row.offset = a.offset + a.elementsBefore(i)
			row.padded = row.shape
			row.strides = stridesOf(row.shape)
		}
		row.left = a.left
		row = row.pastPadding()
	}
	return row
}

// pick fixes one axis of an array that is no list of unlike items.
func (a array) pick(axis, i int) array {
	without := func(sizes []int) []int { return slices.Concat(sizes[:axis], sizes[axis+1:]) }
	return array{
		data: a.data, offset: a.offset + i*a.strides[axis],
		shape: without(a.shape), padded: without(a.padded), strides: without(a.strides),
	}
}
