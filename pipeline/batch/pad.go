package batch

import (
	"slices"

	"batchwell/pipeline/memory"
	"batchwell/pipeline/tensor"
)

// pad gives every record the same shape, filling what it lacks.
func (c *Column) pad(feature *Feature, slots []int, multiple int, output *memory.Arena) (err error) {
	feature.Shape = append(append(feature.Shape, len(slots)), c.Shape...)
	target := feature.Shape[1:]
	for _, axis := range c.varying {
		target[axis] = c.paddedSize(axis, slots, multiple)
	}
	feature.Data, err = output.Alloc(feature.Shape.Elements() * c.Stored().Size())
	if err != nil || len(feature.Data) == 0 {
		return err
	}
	stride := len(feature.Data) / len(slots)
	for i, slot := range slots {
		c.placeValue(feature.Data[i*stride:][:stride], target, &c.values[slot])
	}
	return nil
}

func (c *Column) paddedSize(axis int, slots []int, multiple int) int {
	if c.isPinned(axis) {
		return c.PadTo[axis]
	}
	largest := 0
	for _, slot := range slots {
		largest = max(largest, c.values[slot].shape[axis])
	}
	return (largest + multiple - 1) / multiple * multiple
}

// isPinned reports whether pad_to sets an axis's size.
func (l *Layout) isPinned(axis int) bool { return l.PadTo != nil && l.PadTo[axis] != tensor.Varying }

func (c *Column) placeValue(dst []byte, target tensor.Shape, v *value) {
	if !c.Listed {
		c.place(dst, target, v.data, v.shape)
		return
	}
	stride := len(dst) / target[0]
	dst = c.fillAround(dst, c.keptSize(0, v.shape[0])*stride)
	for item, data := range c.keptItems(v) {
		c.place(dst[:stride], target[1:], data, item)
		dst = dst[stride:]
	}
}

// place copies src to a corner of dst, cutting what sticks out and filling the rest.
func (c *Column) place(dst []byte, to tensor.Shape, src []byte, from tensor.Shape) {
	if len(src) == 0 || len(dst) == 0 || slices.Equal(to[1:], from[1:]) {
		copy(c.fillAround(dst, min(len(dst), len(src))), src)
		return
	}
	dstStride := len(dst) / to[0]
	srcStride := len(src) / from[0]
	rows := min(to[0], from[0])
	dst = c.fillAround(dst, rows*dstStride)
	for i := range rows {
		c.place(dst[i*dstStride:][:dstStride], to[1:], src[i*srcStride:][:srcStride], from[1:])
	}
}

// fillAround pads all of dst but size bytes, and returns those.
func (c *Column) fillAround(dst []byte, size int) []byte {
	if c.PadSide == PadLeft {
		c.fill(dst[:len(dst)-size])
		return dst[len(dst)-size:]
	}
	c.fill(dst[size:])
	return dst[:size]
}

func (c *Column) fill(dst []byte) { tensor.Fill(dst, c.padding) }
