package batch

import (
	"slices"
	"unsafe"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

// Piece is the values From up to To of the record in Slot.
type Piece struct{ Slot, From, To int }

// noSlot stands for a piece that a row lacks.
const noSlot = -1

// Served describes one entry of the first axis of a batch that follows the rules.
func (l *Layout) Served(rules spec.Batch) Output {
	output := l.Output
	if rules.Mode != spec.ModePacked {
		return output
	}
	if l.packs() {
		output.Packed = PackedValues
		output.Shape = slices.Concat(tensor.Shape{*rules.Length}, l.Shape[1:])
		return output
	}
	output.Packed = PackedPieces
	output.Shape = slices.Concat(tensor.Shape{tensor.Varying}, l.Shape)
	return output
}

// packs is true for a list whose values go end to end in a packed row. Any other value is served for each piece.
func (l *Layout) packs() bool {
	return len(l.Shape) > 0 && l.Shape[:1].Varies() && !l.Shape[1:].Varies() && l.PadTo == nil
}

// FinishPacked follows LayOut, and puts the rows into batch: its Features, Records, Parts and Packed.
// numbers and parts go by slot, and parts is nil outside a mix.
func (b *Builder) FinishPacked(batch *Batch, rows [][]Piece, numbers, parts []int64) error {
	if err := b.listPieces(batch, rows); err != nil {
		return err
	}
	batch.Records = b.byPiece(numbers)
	batch.Parts = b.byPiece(parts)
	return b.finishEach(batch, func(feature *Feature, c *Column) error {
		if !c.packs() {
			return c.repeat(feature, b.slots, batch.RecordsShape(), b.output)
		}
		for _, slot := range b.slots {
			if slot == noSlot {
				continue
			}
			if err := b.checkLength(c, slot); err != nil {
				return err.At(fault.Place{Record: new(numbers[slot])})
			}
		}
		c.pack(feature, rows, *b.rules.Length)
		return nil
	})
}

// listPieces sets batch.Packed and b.slots.
func (b *Builder) listPieces(batch *Batch, rows [][]Piece) error {
	most := 0
	for _, row := range rows {
		most = max(most, len(row))
	}
	// Each piece has a length, a slot, a record and a part.
	if err := b.output.Charge(4 * 8 * int64(len(rows)*most)); err != nil {
		return err
	}
	batch.Packed = &Packed{Rows: len(rows), Pieces: most, Segments: make([]int64, len(rows)*most)}
	b.slots = b.slots[:0]
	for _, row := range rows {
		for _, piece := range row {
			batch.Packed.Segments[len(b.slots)] = int64(piece.To - piece.From)
			b.slots = append(b.slots, piece.Slot)
			if piece.From == 0 {
				batch.Packed.Begun++
			}
		}
		for range most - len(row) {
			b.slots = append(b.slots, noSlot)
		}
	}
	return nil
}

// byPiece looks each piece's slot up.
func (b *Builder) byPiece(bySlot []int64) []int64 {
	if bySlot == nil {
		return nil
	}
	dst := make([]int64, len(b.slots))
	for i, slot := range b.slots {
		dst[i] = -1
		if slot != noSlot {
			dst[i] = bySlot[slot]
		}
	}
	return dst
}

// CheckPacks fails unless each list of the record in slot is as long as the one that rows are packed by. Calling it
// for each record lets a bad one be skipped.
func (b *Builder) CheckPacks(slot int) error {
	for i := range b.Columns {
		c := &b.Columns[i]
		if !c.packs() {
			continue
		}
		if err := b.checkLength(c, slot); err != nil {
			return c.blame(err)
		}
	}
	return nil
}

func (b *Builder) checkLength(c *Column, slot int) *fault.Error {
	length := c.values[slot].shape[0]
	want := b.by.values[slot].shape[0]
	if length == want {
		return nil
	}
	return fault.Content("shape_mismatch", "%s has %d values, so it cannot be packed with %s, which has %d",
		fault.Quote(c.Name), length, fault.Quote(b.by.Name), want).
		WithHint(`give both the same "trim", "max_length" and number of "append" values, ` +
			`or give this one "pad_to" to serve it once for each piece`)
}

// valueSize is the bytes in one value of a list that is packed.
func (l *Layout) valueSize() int { return l.Shape[1:].Elements() * l.Stored().Size() }

// pack puts each row's pieces end to end, and pads the row. A piece that is in its place moves only towards the
// row's start, over records that were skipped.
func (c *Column) pack(feature *Feature, rows [][]Piece, length int) {
	feature.Shape = append(append(feature.Shape, len(rows), length), c.Shape[1:]...)
	feature.Data = c.dense
	size := c.valueSize()
	for i, row := range rows {
		rest := feature.Data[i*length*size:][:length*size]
		for _, piece := range row {
			data := c.values[piece.Slot].data[piece.From*size : piece.To*size]
			if unsafe.SliceData(data) != unsafe.SliceData(rest) {
				copy(rest, data)
			}
			rest = rest[len(data):]
		}
		c.fill(rest)
	}
}

// repeat gives each piece its record's whole value. grid is the shape of slots.
func (c *Column) repeat(feature *Feature, slots []int, grid tensor.Shape, output *memory.Arena) (err error) {
	if c.varying != nil {
		return c.repeatPadded(feature, slots, grid, output)
	}
	feature.Shape = append(append(feature.Shape, grid...), c.Shape...)
	feature.Data, err = output.Alloc(tensor.Shape{len(slots), c.stride}.Elements())
	if err != nil {
		return err
	}
	for i, slot := range slots {
		dst := feature.Data[i*c.stride:][:c.stride]
		if slot == noSlot {
			c.fill(dst)
		} else {
			copy(dst, c.Slot(slot))
		}
	}
	return nil
}

// repeatPadded pads the pieces' values as it would records', with an empty value where a row lacks a piece.
func (c *Column) repeatPadded(feature *Feature, slots []int, grid tensor.Shape, output *memory.Arena) error {
	empty := len(c.values)
	c.values = append(c.values, value{shape: make(tensor.Shape, len(c.Shape))})
	slots = slices.Clone(slots)
	for i, slot := range slots {
		if slot == noSlot {
			slots[i] = empty
		}
	}
	if err := c.pad(feature, slots, 1, output); err != nil {
		return err
	}
	if err := c.measure(feature, slots, output); err != nil {
		return err
	}
	feature.Shape = slices.Concat(grid, feature.Shape[1:])
	feature.Lengths.Shape = slices.Concat(grid, feature.Lengths.Shape[1:])
	return nil
}
