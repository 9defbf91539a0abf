package batch

import (
	"batchwell/pipeline/memory"
	"batchwell/pipeline/tensor"
)

// measure reports the true sizes of each record and, for lists, of each item.
func (c *Column) measure(feature *Feature, slots []int, output *memory.Arena) (err error) {
	feature.Lengths, err = newLengths(len(slots), len(c.varying), output)
	if err != nil {
		return err
	}
	lengths := tensor.View[int64](feature.Lengths.Data)[:0]
	items := 0
	for _, slot := range slots {
		v := &c.values[slot]
		items += c.keptSize(0, v.shape[0])
		if c.Listed && c.Truncate {
			c.Shape.Enclose(v.shape, v.items[:c.keptSize(0, v.shape[0])*(len(v.shape)-1)])
		}
		for _, axis := range c.varying {
			lengths = append(lengths, int64(c.keptSize(axis, v.shape[axis])))
		}
	}
	if c.Listed {
		return c.measureItems(feature, slots, items, output)
	}
	return nil
}

func (c *Column) measureItems(feature *Feature, slots []int, items int, output *memory.Arena) (err error) {
	inner := c.Shape[1:].VaryingAxes()
	feature.ItemLengths, err = newLengths(items, len(inner), output)
	if err != nil {
		return err
	}
	lengths := tensor.View[int64](feature.ItemLengths.Data)[:0]
	for _, slot := range slots {
		for item := range c.keptItems(&c.values[slot]) {
			for _, axis := range inner {
				lengths = append(lengths, int64(c.keptSize(axis+1, item[axis])))
			}
		}
	}
	return nil
}

// newLengths makes a tensor shaped [count] for one axis and [count, axes] for more.
func newLengths(count, axes int, output *memory.Arena) (*tensor.Tensor, error) {
	shape := tensor.Shape{count, axes}
	if axes == 1 {
		shape = shape[:1]
	}
	data, err := output.Alloc(count * axes * tensor.Int64.Size())
	return &tensor.Tensor{DType: tensor.Int64, Shape: shape, Data: data}, err
}
