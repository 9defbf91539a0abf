package pipeline

import (
	"fmt"

	"batchwell/pipeline/column"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/infer"
	"batchwell/pipeline/order"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/stream"
	"batchwell/pipeline/where"
)

// What a filter's column says of a record.
const (
	dropped = iota
	kept
	// undecided is for a record that lacks a value or cannot be read. That matters only inside the split.
	undecided
)

// parseFilter comes before any reading, so that a slip is refused at once.
func (c *compiler) parseFilter() (err error) {
	if text := c.plan.Spec.Where; text != "" {
		c.expression, err = where.Parse(text)
	}
	return err
}

// filter judges every record, whatever the split, and then keeps those of the split.
func (c *compiler) filter() error {
	if c.expression == nil {
		return nil
	}
	filter, err := c.compileFilter()
	if err != nil {
		return err
	}
	data := &c.plan.Order
	if err := c.account.Charge("the filter", 2*order.SubsetBytes(data.Records)); err != nil {
		return err
	}
	members := order.NewSubset(data.Records)
	doubtful := order.NewSubset(data.Records)
	take := func(first int64, verdicts []byte) error {
		for i, verdict := range verdicts {
			switch verdict {
			case kept:
				members.Add(first + int64(i))
			case undecided:
				doubtful.Add(first + int64(i))
			}
		}
		return nil
	}
	c.columns = append(c.columns, &column.Column{
		Key: filter.Key(), Width: 1, Bind: c.bindFilter(filter), Take: take, Waits: c.plan.Source.Schema().HasFiles,
	})
	c.afterColumns = append(c.afterColumns, func() error {
		if err := c.leaveOutUndecided(filter, doubtful.Within(data.Subset).Build()); err != nil {
			return err
		}
		judged := data.Unshuffled().Len(0)
		data.Subset = members.Within(data.Subset).Build()
		if data.Subset.Len(0) > 0 {
			return nil
		}
		return fault.New(fault.BadData, "empty_filter", "where keeps none of the %d records: %s",
			judged, fault.Quote(c.plan.Spec.Where)).
			WithHint(`compare it with the values that inspect and preview show, or widen "split"`)
	})
	return nil
}

func (c *compiler) compileFilter() (*where.Filter, error) {
	keys := c.expression.Keys
	for i, key := range keys {
		if _, err := c.plan.Source.NewReader([]spec.Key{key}, nil); err != nil {
			return nil, c.expression.Unknown(i, c.sourceNames())
		}
	}
	proposed, err := infer.Sources(c.ctx, c.inferInput(), keys)
	if err != nil {
		return nil, err
	}
	for i, f := range proposed {
		if f == nil {
			return nil, c.expression.Unknown(i, c.sourceNames())
		}
	}
	return c.expression.Compile(proposed, c.environment())
}

func (c *compiler) sourceNames() (names []string) {
	fields := c.plan.Source.Schema().Fields
	if fields == nil {
		return c.firstKeys()
	}
	for _, field := range fields {
		names = append(names, where.Name(field.Key))
	}
	return names
}

func (c *compiler) bindFilter(filter *where.Filter) column.Bind {
	return func(source record.Source, scope stream.Scope) (column.Derive, error) {
		judge, err := filter.Bind(source, scope.Images)
		return func(loaded int, number int64, draft *column.Draft) error {
			keeps, err := judge.Keeps(c.ctx, loaded, number)
			switch {
			case keeps:
				draft.Set(number, kept)
			case err == nil:
				draft.Set(number, dropped)
			case fault.From(err).Skippable:
				draft.Set(number, undecided)
			default:
				return err
			}
			return nil
		}, err
	}
}

// leaveOutUndecided fails for the first of these records, unless on_error lets all of them go.
func (c *compiler) leaveOutUndecided(filter *where.Filter, records *order.Subset) error {
	count := records.Len(0)
	if count == 0 {
		return nil
	}
	first := c.whyUndecided(filter, records.Member(0))
	switch {
	case c.plan.Spec.OnError != spec.OnErrorSkip, !first.Skippable:
		return first
	case count > c.plan.MaxSkipped():
		const detail = "where has no answer for %d records, and max_skipped is %d; the first: %s"
		return fault.New(fault.BadData, "too_many_skipped", detail, count, c.plan.MaxSkipped(), first.Detail).
			WithHint(`%s. To allow more, raise "max_skipped"`, first.Hint).At(first.Place)
	}
	c.plan.Warnings = append(c.plan.Warnings,
		fmt.Sprintf("where has no answer for %d records, which are left out; the first: %v", count, first))
	return nil
}

// whyUndecided judges one record again, since the column keeps no reasons.
func (c *compiler) whyUndecided(filter *where.Filter, number int64) *fault.Error {
	source := c.plan.Source
	err := c.scanner.RunRange(c.ctx, source, number, number+1, func(scope stream.Scope) (stream.Visitor, error) {
		judge, err := filter.Bind(source, scope.Images)
		visit := func(loaded int, number int64) error {
			_, err := judge.Keeps(c.ctx, loaded, number)
			return err
		}
		return stream.Visitor{Reader: judge, Visit: visit, Waits: source.Schema().HasFiles}, err
	})
	return fault.From(c.placed(fault.From(err), number))
}
