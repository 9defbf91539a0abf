package stream

import (
	"net"
	"slices"

	"batchwell/pipeline/batch"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/order"
)

// Delivery is a batch and its message.
type Delivery struct {
	Batch   *batch.Batch
	Message net.Buffers
}

// draft is the batch that a task makes.
type draft struct {
	builder *batch.Builder
	// kept lists the slots that were not skipped.
	kept     []int
	batch    batch.Batch
	delivery Delivery
	// rows divides pieces, in a packed batch.
	rows   [][]batch.Piece
	pieces []batch.Piece
}

// sortOut divides a finished task's slots into served and skipped ones.
func (d *draft) sortOut(t *task, data *order.Data) {
	b := &d.batch
	b.Epoch = t.step.Epoch
	b.Index = t.step.Index
	b.Skipped = named(t)
	d.kept = d.kept[:0]
	rest := t.bad
	for slot := range int(t.stopAt.Load()) {
		if len(rest) > 0 && rest[0].slot == slot {
			rest = rest[1:]
		} else {
			d.kept = append(d.kept, slot)
		}
	}
	b.Records = pick(b.Records, t.slots.Records, d.kept)
	if data.Mix != nil && len(t.slots.Parts) == t.count() {
		b.Parts = pick(b.Parts, t.slots.Parts, d.kept)
	}
	if data.Remainder == order.Pad {
		b.Filler = d.filler(&t.slots)
	}
}

// filler marks the records, or the packed rows, that only fill the batch.
func (d *draft) filler(slots *order.Slots) (marks []bool) {
	if len(slots.RowEnds) > 0 {
		for row := range slots.RowEnds {
			marks = append(marks, row >= slots.DealtRows)
		}
		return marks
	}
	marks = make([]bool, len(d.kept))
	for i, slot := range d.kept {
		marks[i] = slot >= slots.Dealt
	}
	return marks
}

// named lists what a task skipped. A record is named once: where it is dealt, and where its first piece is.
func named(t *task) (skipped []*fault.Error) {
	pieces := t.slots.Pieces
	for _, bad := range t.bad {
		for len(pieces) > 0 && pieces[0].Slot < bad.slot {
			pieces = pieces[1:]
		}
		if bad.slot < t.slots.Dealt && (len(pieces) == 0 || pieces[0].From == 0) {
			skipped = append(skipped, fault.From(bad.err))
		}
	}
	return skipped
}

// pick replaces dst by the values at some slots. It is never nil.
func pick(dst, values []int64, slots []int) []int64 {
	dst = slices.Grow(dst[:0], len(slots)+1)
	for _, slot := range slots {
		dst = append(dst, values[slot])
	}
	return dst
}

// listRows sets rows to each packed row's pieces that have values.
func (d *draft) listRows(slots *order.Slots) {
	d.rows = d.rows[:0]
	d.pieces = slices.Grow(d.pieces[:0], len(slots.Pieces))
	start := 0
	for _, end := range slots.RowEnds {
		first := len(d.pieces)
		for _, piece := range slots.Pieces[start:end] {
			if piece.From < piece.To {
				d.pieces = append(d.pieces, batch.Piece(piece))
			}
		}
		d.rows = append(d.rows, d.pieces[first:])
		start = end
	}
}

// dropSkipped takes the pieces of skipped records out of rows, unless all count slots were kept.
func (d *draft) dropSkipped(count int) {
	if len(d.kept) == count {
		return
	}
	for i, row := range d.rows {
		d.rows[i] = slices.DeleteFunc(row, func(piece batch.Piece) bool {
			_, served := slices.BinarySearch(d.kept, piece.Slot)
			return !served
		})
	}
}

// forget drops all that points into the task's arenas.
func (d *draft) forget() {
	d.builder.Forget()
	d.delivery = Delivery{}
	for i := range d.batch.Features {
		d.batch.Features[i].Data = nil
	}
}
