package stream

import (
	"net"

	"batchwell/pipeline/batch"
	"batchwell/pipeline/fault"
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
}

// sortOut divides a finished task's slots into served and skipped ones. Bad filler
// is left out unnamed: it is named where it is dealt.
func (d *draft) sortOut(t *task, padded bool) {
	b := &d.batch
	b.Epoch = t.step.Epoch
	b.Index = t.step.Index
	b.Skipped = nil
	for _, bad := range t.bad {
		if bad.slot < t.dealt {
			b.Skipped = append(b.Skipped, fault.From(bad.err))
		}
	}
	b.Records = b.Records[:0]
	d.kept = d.kept[:0]
	rest := t.bad
	for slot, number := range t.records[:t.stopAt.Load()] {
		if len(rest) > 0 && rest[0].slot == slot {
			rest = rest[1:]
			continue
		}
		d.kept = append(d.kept, slot)
		b.Records = append(b.Records, number)
	}
	if padded {
		b.Filler = make([]bool, len(d.kept))
		for i, slot := range d.kept {
			b.Filler[i] = slot >= t.dealt
		}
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
