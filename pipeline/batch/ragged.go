package batch

import (
	"iter"
	"slices"

	"batchwell/pipeline/memory"
	"batchwell/pipeline/tensor"
)

// concatenate puts the values end to end, shaped [total, the axes after the last varying one...].
func (c *Column) concatenate(feature *Feature, slots []int, output *memory.Arena) (err error) {
	elements := 0
	for _, slot := range slots {
		elements += c.keptElements(&c.values[slot])
	}
	inner := c.Shape[slices.Max(c.varying)+1:]
	feature.Shape = append(feature.Shape, elements/inner.Elements())
	feature.Shape = append(feature.Shape, inner...)
	feature.Data, err = output.Alloc(elements * c.Stored().Size())
	if err != nil {
		return err
	}
	rest := feature.Data
	for _, slot := range slots {
		v := &c.values[slot]
		if !c.Truncate {
			rest = rest[copy(rest, v.data):]
			continue
		}
		for shape, data := range c.blocks(v) {
			kept := c.truncated(shape)
			size := kept.Elements() * c.Stored().Size()
			c.place(rest[:size], kept, data, shape)
			rest = rest[size:]
		}
	}
	return nil
}

// keptElements counts a record's elements after truncation.
func (c *Column) keptElements(v *value) int {
	if !c.Truncate {
		return len(v.data) / c.Stored().Size()
	}
	elements := 0
	for shape := range c.blocks(v) {
		elements += c.truncated(shape).Elements()
	}
	return elements
}

// blocks yields the rectangular pieces of a record's value: its items, or the whole.
func (c *Column) blocks(v *value) iter.Seq2[tensor.Shape, []byte] {
	if c.Listed {
		return c.keptItems(v)
	}
	return func(yield func(tensor.Shape, []byte) bool) { yield(v.shape, v.data) }
}

// keptItems yields the shape and data of each item that truncation leaves.
func (c *Column) keptItems(v *value) iter.Seq2[tensor.Shape, []byte] {
	return func(yield func(tensor.Shape, []byte) bool) {
		rank := len(v.shape) - 1
		data := v.data
		for i := range c.keptSize(0, v.shape[0]) {
			item := tensor.Shape(v.items[i*rank:][:rank])
			size := item.Elements() * c.Stored().Size()
			if !yield(item, data[:size]) {
				return
			}
			data = data[size:]
		}
	}
}

func (c *Column) keptSize(axis, size int) int {
	if c.isPinned(axis) {
		return min(size, c.PadTo[axis])
	}
	return size
}

// truncated cuts the shape of a record or of one of its items.
func (c *Column) truncated(shape tensor.Shape) tensor.Shape {
	kept := make(tensor.Shape, len(shape))
	for i, size := range shape {
		kept[i] = c.keptSize(len(c.Shape)-len(shape)+i, size)
	}
	return kept
}
