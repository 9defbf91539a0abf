package batch

import (
	"batchwell/pipeline/fault"
	"batchwell/pipeline/tensor"
)

// checkAgree is fixed mode's rule: no record needs padding beyond what pad_to asks for.
func (c *Column) checkAgree(slots []int, records []int64) error {
	for i, slot := range slots {
		if err := c.CheckAgrees(slot, c.values[slots[0]].shape, records[0]); err != nil {
			return fault.From(err).At(fault.Place{Record: new(records[i])})
		}
	}
	return nil
}

// CheckAgrees fails unless the value in slot can share a fixed batch with
// another record's, whose shape is given.
func (c *Column) CheckAgrees(slot int, other tensor.Shape, otherRecord int64) error {
	if c.varying == nil {
		return nil
	}
	v := &c.values[slot]
	if c.differs(v.shape, other, 0) {
		return notFixed("%s has shape %v in this record and %v in record %d",
			fault.Quote(c.Name), v.shape, other, otherRecord)
	}
	if !c.Listed {
		return nil
	}
	for item := range v.itemShapes() {
		if c.differs(item, v.shape[1:], 1) {
			return notFixed("this record's %s has an item of shape %v among items of up to %v",
				fault.Quote(c.Name), tensor.Shape(item), v.shape[1:])
		}
	}
	return nil
}

// differs compares two shapes that begin at the layout's axis first.
func (c *Column) differs(a, b tensor.Shape, first int) bool {
	for i := range a {
		if a[i] != b[i] && !c.isPinned(first+i) {
			return true
		}
	}
	return false
}

func notFixed(format string, args ...any) error {
	return fault.New(fault.BadData, "shape_mismatch", "fixed batches need one shape, but "+format, args...).
		WithHint(`set "batch": {"mode": "padded"} or "ragged" ` +
			`to serve values of different shapes with their true lengths`)
}
