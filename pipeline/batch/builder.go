package batch

import (
	"slices"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

// Builder makes one batch at a time: Start, fill each column's slots, Finish.
type Builder struct {
	Columns  []Column
	rules    spec.Batch
	multiple int
	output   *memory.Arena
	// by is the column that rules.By names, if any.
	by *Column
	// slots has the slot of each piece of a packed batch.
	slots  []int
	places []place
}

// NewBuilder makes a builder with a column for each layout.
func NewBuilder(layouts []*Layout, rules spec.Batch) *Builder {
	b := &Builder{Columns: make([]Column, len(layouts)), rules: rules, multiple: 1}
	if rules.PadMultiple != nil {
		b.multiple = *rules.PadMultiple
	}
	for i, layout := range layouts {
		b.Columns[i] = Column{Layout: layout, varying: layout.Shape.VaryingAxes(), padding: layout.storedPad()}
		if layout.Name == rules.By {
			b.by = &b.Columns[i]
		}
	}
	return b
}

// Start prepares count slots. The batch will live in output. Values of varying
// shape, and long texts, live in scratch.
func (b *Builder) Start(count int, output, scratch *memory.Arena) error {
	b.output = output
	for i := range b.Columns {
		if err := b.Columns[i].start(count, output, scratch); err != nil {
			return b.Columns[i].blame(err)
		}
	}
	return nil
}

// Forget must follow when the arenas are freed, before the next Start.
func (b *Builder) Forget() {
	for i := range b.Columns {
		b.Columns[i].forget()
	}
}

// NeedsScratch reports whether a finished batch still points into scratch.
func (b *Builder) NeedsScratch() bool {
	return slices.ContainsFunc(b.Columns, func(c Column) bool { return c.DType.IsText() })
}

// Finish puts the given slots, in ascending order, into batch.Features.
// batch.Records must already number them.
func (b *Builder) Finish(batch *Batch, slots []int) error {
	return b.finishEach(batch, func(feature *Feature, c *Column) error {
		return b.finishColumn(feature, c, slots, batch.Records)
	})
}

func (b *Builder) finishEach(batch *Batch, finish func(*Feature, *Column) error) error {
	batch.Features = slices.Grow(batch.Features[:0], len(b.Columns))[:len(b.Columns)]
	for i := range b.Columns {
		c := &b.Columns[i]
		feature := &batch.Features[i]
		*feature = Feature{Name: c.Name, Tensor: tensor.Tensor{DType: c.DType, Shape: feature.Shape[:0]}}
		feature.long = c.long
		if err := finish(feature, c); err != nil {
			return c.blame(err)
		}
	}
	return nil
}

func (b *Builder) finishColumn(feature *Feature, c *Column, slots []int, records []int64) error {
	if c.varying == nil {
		c.closeGaps(feature, slots)
		return nil
	}
	if err := b.gather(feature, c, slots, records); err != nil {
		return err
	}
	return c.measure(feature, slots, b.output)
}

// gather puts values of varying shape together as the mode says.
func (b *Builder) gather(feature *Feature, c *Column, slots []int, records []int64) error {
	switch b.rules.Mode {
	case spec.ModeRagged:
		return c.concatenate(feature, slots, b.output)
	case spec.ModeFixed:
		if err := c.checkAgree(slots, records); err != nil {
			return err
		}
	}
	return c.pad(feature, slots, b.multiple, b.output)
}

func (c *Column) blame(err error) error { return fault.From(err).At(fault.Place{Feature: c.Name}) }

// closeGaps moves dense values down over the slots of skipped records.
func (c *Column) closeGaps(feature *Feature, slots []int) {
	last := len(slots) - 1
	if last >= 0 && slots[last] != last {
		for i, slot := range slots {
			copy(c.Slot(i), c.Slot(slot))
		}
	}
	feature.Shape = append(append(feature.Shape, len(slots)), c.Shape...)
	feature.Data = c.dense[:len(slots)*c.stride]
}
