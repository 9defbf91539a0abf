package pipeline

import (
	"encoding/binary"

	"batchwell/pipeline/column"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/feature"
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
	measure, err := feature.NewMeasure(c.plan.Spec, rules.By, c.environment())
	if err != nil {
		return err
	}
	if err := c.account.Charge("bucketing", lengthBytes*c.plan.Order.Records); err != nil {
		return err
	}
	lengths := make([]uint32, c.plan.Order.Records)
	c.plan.Order.Lengths = lengths
	bind := func(source record.Source, scope stream.Scope) (column.Derive, error) {
		measurer, err := measure.Bind(source, scope.Images)
		return func(loaded int, number int64, draft *column.Draft) error {
			length, err := measurer.Length(c.ctx, loaded, number)
			measurer.Trim()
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
	measured := &column.Column{Width: lengthBytes, Bind: bind, Take: take}
	measured.Waits = measure.DecodesImages() || c.plan.Source.Schema().HasFiles
	// The sizes of a manifest's images can change while the manifest does not.
	if measure.Dir() == nil {
		measured.Key = measure.Key()
	}
	c.columns = append(c.columns, measured)
	return nil
}
