package pipeline

import (
	"batchwell/pipeline/fault"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/stream"
)

// measureBuckets finds the length of batch.by in every record. A bad record
// has none, and fails or is skipped when its batch is made.
func (c *compiler) measureBuckets() error {
	if c.spec.Batch.Mode != spec.ModeBucketed {
		return nil
	}
	by := c.spec.Batch.By
	if !c.outputs()[by].Shape.Varies() {
		return fault.New(fault.Invalid, "invalid_spec", "batch.by must name a feature whose shape varies, and %s has the same shape in every record", fault.Quote(by)).
			WithHint(`name a feature with "shape": [-1], or set "mode" to "padded"`).At(fault.Place{Feature: by})
	}
	if err := c.hold("bucketing", 4*c.data.Len()); err != nil {
		return err
	}
	c.order.Lengths = make([]uint32, c.data.Len())
	return c.scanner.Run(c.ctx, c.data, func(lane stream.Scope) (stream.Visitor, error) {
		extractor, err := c.features.NewExtractor(c.data, c.engine.newLoader(lane.Worker, lane.Temporary))
		if err != nil {
			return stream.Visitor{}, err
		}
		return stream.Visitor{Reader: extractor.Reader, Waits: c.readsFiles(), Visit: func(loaded int, record int64) (err error) {
			if c.order.Lengths[record], err = extractor.Length(c.ctx, loaded, record, by); err != nil && !fault.From(err).Skippable {
				return err
			}
			return nil
		}}, nil
	})
}
