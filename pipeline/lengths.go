package pipeline

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	"batchwell/pipeline/column"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/feature"
	"batchwell/pipeline/order"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/stream"
)

const lengthBytes = 4

// measure asks for the length of batch.by in every record. A bad record
// has none, and fails or is skipped when its batch is made.
func (c *compiler) measure() error {
	rules := c.plan.Spec.Batch
	if !rules.Measured() {
		return nil
	}
	measure, err := feature.NewMeasure(c.plan.Spec, rules.By, c.environment())
	if err != nil {
		return err
	}
	if err := c.account.Charge("the lengths", lengthBytes*c.plan.Order.Records); err != nil {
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
	measured.Key = c.lengthsKey(measure)
	c.columns = append(c.columns, measured)
	return nil
}

// lengthsKey also covers a manifest's images, whose sizes can change while the manifest does not.
func (c *compiler) lengthsKey(measure *feature.Measure) string {
	if measure.Dir() == nil {
		return measure.Key()
	}
	images, err := c.engine.lister.Select(c.ctx, measure.Dir())
	if err != nil {
		return "" // The lengths are only not stored.
	}
	defer images.Release()
	return measure.Key() + images.Key()
}

var (
	remainders = map[string]order.Remainder{
		spec.RemainderKeep: order.Keep, spec.RemainderDrop: order.Drop, spec.RemainderPad: order.Pad,
	}
	packings = map[string]order.Rule{spec.PackingConcat: order.Concat, spec.PackingBestFit: order.BestFit}
)

// arrange tells the order how batches are made.
func (c *compiler) arrange() error {
	rules := c.plan.Spec.Batch
	applyRules(&c.plan.Order, rules)
	lengths := c.plan.Order.Lengths
	if rules.Mode == spec.ModeBucketed && len(lengths) > 1 && slices.Min(lengths) == slices.Max(lengths) {
		c.plan.Warnings = append(c.plan.Warnings, fmt.Sprintf(
			`%s has the same size in every record, so buckets do nothing; if it is stored padded, give it "trim"`,
			fault.Quote(rules.By)))
	}
	if rules.MaxTokens == nil {
		return nil
	}
	return c.checkBudget(c.plan.Order.Grouping)
}

func applyRules(data *order.Data, rules spec.Batch) {
	data.Remainder = remainders[rules.Remainder]
	if rules.MaxTokens != nil {
		multiple := int64(*cmp.Or(rules.PadMultiple, new(1)))
		data.BatchSize = 1
		data.Grouping = &order.Grouping{Rule: order.Budget, Width: int64(*rules.MaxTokens), Multiple: multiple}
		return
	}
	data.BatchSize = *rules.Size
	if rules.Mode == spec.ModePacked {
		data.Grouping = &order.Grouping{Rule: packings[rules.Packing], Width: int64(*rules.Length)}
	}
}

// checkBudget refuses the first record of the split that no batch could hold.
func (c *compiler) checkBudget(budget *order.Grouping) error {
	most := budget.Width / budget.Multiple * budget.Multiple
	for number := range order.Each(c.plan.Order.Unshuffled()) {
		length := int64(c.plan.Order.Lengths[number])
		if length <= most {
			continue
		}
		problem := fault.New(fault.BadData, "too_long",
			"the record has %d values, and batch.max_tokens leaves room for %d",
			length, most).
			WithHint(`give the feature "max_length": %d, raise max_tokens, or leave such records out with "where"`,
				most)
		return c.placed(problem.At(fault.Place{Feature: c.plan.Spec.Batch.By}), number)
	}
	return nil
}
