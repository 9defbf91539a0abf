package batch

import (
	"slices"
	"unsafe"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/tensor"
)

// Layout says how one feature is batched.
type Layout struct {
	Name string
	Output
	// Listed is true if the first axis counts items whose own sizes vary.
	Listed bool
	// Pad is one element: the bytes of a number, or a text.
	Pad []byte
	// PadTo is nil, or has each axis's fixed size, with Varying where the batch decides.
	PadTo    tensor.Shape
	Truncate bool
}

// Stored is the type in which a column holds elements. Text is held as views.
func (l *Layout) Stored() tensor.DType {
	if l.DType.IsText() {
		return tensor.Int64
	}
	return l.DType
}

// Column gathers one feature's values. Different slots may be filled concurrently.
type Column struct {
	*Layout
	varying []int
	scratch *memory.Arena
	// dense is the batch's own buffer: stride bytes a slot if no axis varies, or the rows of a list that is packed.
	dense  []byte
	stride int
	values []value
	// long has a list of the texts that do not fit their views for the pad value, then for each slot.
	long [][][]byte
	// padding is the stored element that fills.
	padding []byte
	// places has one for each slot, if the list is packed.
	places []place
}

// value is what one record has for a feature of varying shape.
type value struct {
	data []byte
	// shape has the maximum over the items on each axis.
	shape tensor.Shape
	// items has each item's shape, end to end, if the layout is Listed.
	items []int
}

func (c *Column) start(count int, output, scratch *memory.Arena) (err error) {
	c.scratch = scratch
	if c.DType.IsText() {
		if err := output.Charge(int64(count) * int64(unsafe.Sizeof(c.long))); err != nil {
			return err
		}
		c.long = slices.Grow(c.long[:0], 1+count)[:1+count]
		c.long[0] = append(c.long[0], c.Pad)
	}
	if c.varying == nil {
		c.stride = c.Shape.Elements() * c.Stored().Size()
		c.dense, err = output.Alloc(tensor.Shape{count, c.stride}.Elements())
		return err
	}
	if err := output.Charge(int64(count) * (int64(unsafe.Sizeof(value{})) + 8*int64(len(c.Shape)))); err != nil {
		return err
	}
	c.values = slices.Grow(c.values[:0], count)[:count]
	return nil
}

// forget drops the references to buffers that have gone back to the pool.
func (c *Column) forget() {
	const keptItems = 512
	c.dense = nil
	c.places = nil
	for i, texts := range c.long {
		clear(texts)
		c.long[i] = texts[:0]
		if cap(texts) > keptItems {
			c.long[i] = nil
		}
	}
	for i := range c.values {
		v := &c.values[i]
		v.data = nil
		if cap(v.items) > keptItems {
			*v = value{}
		}
	}
}

// Slot returns where a record's value goes, for a feature with no varying axis.
func (c *Column) Slot(slot int) []byte { return c.dense[slot*c.stride : (slot+1)*c.stride] }

// Reserve returns where a record's elements go, end to end. shape fits the
// layout's. items is needed only if the layout is Listed.
func (c *Column) Reserve(slot int, shape tensor.Shape, items []int) (data []byte, err error) {
	if c.varying == nil {
		return c.Slot(slot), nil
	}
	if c.PadTo != nil && !c.Truncate {
		if err := c.checkFits(shape); err != nil {
			return nil, err
		}
	}
	v := &c.values[slot]
	v.shape = append(v.shape[:0], shape...)
	v.data = c.placeFor(slot, shape[0])
	if v.data != nil {
		return v.data, nil
	}
	elements := shape.Elements()
	if c.Listed {
		if err := c.scratch.Charge(8 * int64(len(items))); err != nil {
			return nil, err
		}
		v.items = append(v.items[:0], items...)
		elements = 0
		for item := range v.itemShapes() {
			elements += tensor.Shape(item).Elements()
		}
	}
	v.data, err = c.scratch.Alloc(elements * c.Stored().Size())
	return v.data, err
}

func (c *Column) checkFits(shape tensor.Shape) error {
	for _, axis := range c.varying {
		if c.isPinned(axis) && shape[axis] > c.PadTo[axis] {
			return fault.Content("too_long", "the value has shape %v, which does not fit pad_to's %d on axis %d",
				shape, c.PadTo[axis], axis).
				WithHint(`raise "pad_to" to at least %d, or add "truncate": true`, shape[axis])
		}
	}
	return nil
}

// ShapeOf returns the shape of a record's value.
func (c *Column) ShapeOf(slot int) tensor.Shape {
	if c.varying == nil {
		return c.Shape
	}
	return c.values[slot].shape
}

// Keep drops from a record's value the rows of the first axis, which must vary,
// that are not marked.
func (c *Column) Keep(slot int, keep []bool) {
	v := &c.values[slot]
	item := v.shape[1:]
	rest := v.data
	items := v.items
	v.data = v.data[:0]
	v.items = v.items[:0]
	v.shape[0] = 0
	for i, wanted := range keep {
		if c.Listed {
			item = items[i*len(item) : (i+1)*len(item)]
		}
		size := item.Elements() * c.Stored().Size()
		if wanted {
			v.shape[0]++
			v.data = append(v.data, rest[:size]...)
			if c.Listed {
				v.items = append(v.items, item...)
			}
		}
		rest = rest[size:]
	}
	if c.Listed {
		c.Shape.Enclose(v.shape, v.items)
	}
}

func (v *value) itemShapes() func(func([]int) bool) { return slices.Chunk(v.items, len(v.shape)-1) }
