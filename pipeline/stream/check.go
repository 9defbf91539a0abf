package stream

import (
	"context"
	"errors"
	"io"
	"math"
	"slices"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/order"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

// imagesPerCheck is how many records with images a check decodes as one task.
const imagesPerCheck = 8

// CheckEvent is progress, or with Bad one bad record.
type CheckEvent struct {
	Done, Total int64
	Bad         *fault.Error
}

// CheckSummary counts the records that a check read and those it found bad.
type CheckSummary struct {
	Records int64 `json:"records"`
	Bad     int64 `json:"bad"`
}

// Check reads and decodes all of every record of the split, and reports in file order.
func Check(ctx context.Context, resources *Resources, plan *Plan, report func(CheckEvent) error) (CheckSummary, error) {
	c := checker{report: report}
	for _, part := range plan.sources() {
		c.total += part.Order.Unshuffled().Len(0)
	}
	for _, part := range plan.sources() {
		if err := c.check(ctx, resources, part); err != nil {
			return c.summary, err
		}
	}
	return c.summary, nil
}

// checker goes through one source after another.
type checker struct {
	report  func(CheckEvent) error
	total   int64
	summary CheckSummary
	shapes  agreement
}

func (c *checker) check(ctx context.Context, resources *Resources, plan *Plan) error {
	e, err := startCheck(ctx, resources, plan)
	if err != nil {
		return err
	}
	defer e.close()
	for {
		t, err := e.next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		bad := t.draft.batch.Skipped
		if plan.Spec.Batch.Mode == spec.ModeFixed {
			bad = append(bad, c.shapes.check(ctx, plan, t)...)
		}
		c.summary.Records += int64(t.count())
		c.summary.Bad += int64(len(bad))
		for _, problem := range append(bad, nil) {
			if err := c.report(CheckEvent{Done: c.summary.Records, Total: c.total, Bad: problem}); err != nil {
				return err
			}
		}
	}
}

func startCheck(ctx context.Context, resources *Resources, plan *Plan) (*executor, error) {
	data := order.Data{Records: plan.Order.Records, Subset: plan.Order.Subset, BatchSize: chunkSize(plan.Source)}
	if plan.readsFiles() {
		data.BatchSize = min(imagesPerCheck, plan.Order.BatchSize)
	}
	schedule, err := order.InFileOrder(data)
	if err != nil {
		return nil, err
	}
	a := &assembly{plan: plan, schedule: schedule, skips: isOfOneRecord, maxSkipped: math.MaxInt64}
	return a.execute(ctx, resources)
}

func isOfOneRecord(bad *fault.Error) bool {
	kinds := []fault.Kind{fault.BadData, fault.TooLarge, fault.Forbidden, fault.NotFound}
	return bad.Record != nil && !errors.Is(bad, memory.ErrExhausted) && slices.Contains(kinds, bad.Kind)
}

// agreement holds the first good record's shapes. Under a shuffle any two records may share a fixed batch.
type agreement struct {
	first  int64
	shapes []tensor.Shape
}

func (a *agreement) check(ctx context.Context, plan *Plan, t *task) (bad []*fault.Error) {
	columns := t.draft.builder.Columns
	for _, slot := range t.draft.kept {
		if a.shapes == nil {
			a.first = t.slots.Records[slot]
			for i := range columns {
				a.shapes = append(a.shapes, slices.Clone(columns[i].ShapeOf(slot)))
			}
		}
		for i := range columns {
			err := columns[i].CheckAgrees(slot, a.shapes[i], a.first)
			if err == nil {
				continue
			}
			place := fault.Place{Record: new(t.slots.Records[slot]), Feature: columns[i].Name}
			bad = append(bad, plan.Locate(ctx, fault.From(err).At(place), &t.message))
			t.message.Free()
			break
		}
	}
	return bad
}
