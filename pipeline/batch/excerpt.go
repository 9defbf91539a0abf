package batch

import (
	"encoding/binary"
	"slices"

	"batchwell/pipeline/record"
	"batchwell/pipeline/tensor"
)

// An excerpt has a Value for each column of a packed batch: of a list that is packed only some values, and of any
// other feature all. A last Value has the whole record's shapes, end to end.

// Excerpts reports whether records can be put together from excerpts.
func (b *Builder) Excerpts() bool {
	return !slices.ContainsFunc(b.Columns, func(c Column) bool { return c.Listed })
}

// Length counts the values of the record in slot, in the list that rows are packed by.
func (b *Builder) Length(slot int) int { return b.by.values[slot].shape[0] }

// Excerpt gives the values from from up to to of the record in slot. It points into the columns.
func (b *Builder) Excerpt(slot, from, to int) []record.Value {
	excerpt := make([]record.Value, len(b.Columns), len(b.Columns)+1)
	var shapes []int64
	for i := range b.Columns {
		c := &b.Columns[i]
		data := c.dataOf(slot)
		if c.packs() {
			data = data[from*c.valueSize() : to*c.valueSize()]
		}
		excerpt[i] = record.Value{Kind: record.Numbers, DType: c.DType, Data: data}
		if c.DType.IsText() {
			excerpt[i].Kind = record.Bytes
			excerpt[i].Bytes = c.textsOf(data)
		}
		for _, size := range c.ShapeOf(slot) {
			shapes = append(shapes, int64(size))
		}
	}
	return append(excerpt, record.Value{Kind: record.Numbers, DType: tensor.Int64, Data: tensor.BytesOf(shapes)})
}

// Restore writes an excerpt whose values begin at from into slot. The first of a record also makes room for the whole.
func (b *Builder) Restore(slot int, excerpt []record.Value, from int, first bool) error {
	if first {
		if err := b.reserveWhole(slot, excerpt[len(b.Columns)].Data); err != nil {
			return err
		}
	}
	for i := range b.Columns {
		c := &b.Columns[i]
		if err := c.restore(slot, &excerpt[i], from, first); err != nil {
			return c.blame(err)
		}
	}
	return nil
}

func (b *Builder) reserveWhole(slot int, shapes []byte) error {
	for i := range b.Columns {
		c := &b.Columns[i]
		shape := make(tensor.Shape, len(c.Shape))
		for axis := range shape {
			shape[axis] = int(binary.LittleEndian.Uint64(shapes))
			shapes = shapes[tensor.Int64.Size():]
		}
		if _, err := c.Reserve(slot, shape, nil); err != nil {
			return c.blame(err)
		}
	}
	return nil
}

func (c *Column) restore(slot int, v *record.Value, from int, first bool) error {
	dst := c.dataOf(slot)
	if c.packs() {
		dst = dst[from*c.valueSize():]
	} else if !first {
		return nil
	}
	if !c.DType.IsText() {
		copy(dst, v.Data)
		return nil
	}
	_, err := c.StoreText(slot, v.Bytes, dst, ViewSize)
	return err
}

func (c *Column) dataOf(slot int) []byte {
	if c.varying == nil {
		return c.Slot(slot)
	}
	return c.values[slot].data
}

func (c *Column) textsOf(views []byte) [][]byte {
	f := Feature{long: c.long}
	f.Data = views
	texts := make([][]byte, len(views)/ViewSize)
	for i := range texts {
		texts[i] = f.TextAt(i)
	}
	return texts
}
