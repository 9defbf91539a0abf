package pipeline

import (
	"encoding/binary"

	"batchwell/pipeline/column"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/stream"
)

const lengthBytes = 4

// measureBuckets asks for the length of batch.by in every record. A bad record
// has none, and fails or is skipped when its batch is made.
func (c *compiler) measureBuckets() error {
	rules := c.plan.Spec.Batch
	if rules.Mode != spec.ModeBucketed {
		return nil
	}
	if !c.plan.Outputs()[rules.By].Shape.Varies() {
		return fault.New(fault.Invalid, "invalid_spec",
			"batch.by must name a feature whose shape varies, and %s has the same shape in every record",
			fault.Quote(rules.By)).
			WithHint(`name a feature with "shape": [-1], or set "mode" to "padded"`).At(fault.Place{Feature: rules.By})
	}
	if err := c.account.Charge("bucketing", lengthBytes*c.plan.Order.Records); err != nil {
		return err
	}
	lengths := make([]uint32, c.plan.Order.Records)
	c.plan.Order.Lengths = lengths
	bind := func(source record.Source, scope stream.Scope) (column.Derive, error) {
		extractor, err := c.plan.Features.NewExtractor(source, scope.Images)
		return func(loaded int, number int64, draft *column.Draft) error {
			length, err := extractor.Length(c.ctx, loaded, number, rules.By)
			draft.Set(number, uint64(length))
			if err != nil && fault.From(err).Skippable {
				return nil
			}
			return err
		}, err
	}
	take := func(first int64, values []byte) error {
		for i := range len(values) / lengthBytes {
			lengths[first+int64(i)] = binary.LittleEndian.Uint32(values[i*lengthBytes:])
		}
		return nil
	}
	waits := c.plan.Features.HasImages || c.plan.Source.Schema().HasFiles
	c.columns = append(c.columns, &column.Column{Width: lengthBytes, Bind: bind, Take: take, Waits: waits})
	return nil
}
