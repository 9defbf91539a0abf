package pipeline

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
	"batchwell/pipeline/stream"
	"batchwell/pipeline/tensor"
)

// imagesPerCheck is how many records with images a check decodes as one job.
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
func (d *Dataset) Check(ctx context.Context, report func(CheckEvent) error) (summary CheckSummary, err error) {
	r, err := d.newCheck(ctx)
	if err != nil {
		return summary, err
	}
	defer r.close()
	var shapes agreement
	for {
		j, err := r.next()
		if errors.Is(err, io.EOF) {
			return summary, nil
		} else if err != nil {
			return summary, err
		}
		summary.Records += int64(j.count)
		bad := j.batch.Skipped
		if d.spec.Batch.Mode == spec.ModeFixed {
			bad = append(bad, shapes.check(r, j)...)
		}
		summary.Bad += int64(len(bad))
		for _, problem := range append(bad, nil) {
			if err := report(CheckEvent{Done: summary.Records, Total: d.records(), Bad: problem}); err != nil {
				return summary, err
			}
		}
	}
}

func (d *Dataset) newCheck(ctx context.Context) (*run, error) {
	data := order.Data{Records: d.order.Records, Subset: d.order.Subset, BatchSize: stream.ChunkSize(d.data)}
	if d.readsFiles() {
		data.BatchSize = min(imagesPerCheck, d.order.BatchSize)
	}
	schedule, err := order.NewSchedule(data, order.Params{Shards: 1, Stride: 1})
	if err != nil {
		return nil, err
	}
	return d.newRun(ctx, schedule, policy{maxBad: math.MaxInt64, tolerates: func(bad *fault.Error) bool {
		ofRecord := bad.Record != nil && !errors.Is(bad, memory.ErrExhausted)
		return ofRecord && slices.Contains([]fault.Kind{fault.BadData, fault.TooLarge, fault.Forbidden, fault.NotFound}, bad.Kind)
	}})
}

// agreement holds the first good record's shapes. Under a shuffle any two records may share a fixed batch.
type agreement struct {
	record int64
	shapes []tensor.Shape
}

func (a *agreement) check(r *run, j *job) (bad []*fault.Error) {
	columns := j.builder.Columns
	for _, slot := range j.slots {
		for i := range columns {
			if len(a.shapes) == i {
				a.record, a.shapes = j.records[slot], append(a.shapes, slices.Clone(columns[i].ShapeOf(slot)))
			}
		}
		for i := range columns {
			if err := columns[i].CheckAgrees(slot, a.shapes[i], a.record); err != nil {
				place := fault.Place{Record: new(j.records[slot]), Feature: columns[i].Name}
				bad = append(bad, r.locate(r.ctx, fault.From(err).At(place), &j.message))
				j.message.Free()
				break
			}
		}
	}
	return bad
}
