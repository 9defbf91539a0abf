package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"batchwell/pipeline/column"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/feature"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/stream"
)

// measureStatistics asks from for the mean and std of each of a feature's sources.
func (c *compiler) measureStatistics(from *compiler, name string) error {
	f := c.plan.Spec.Features[name]
	probe, err := feature.NewProbe(f, c.environment())
	if err != nil {
		return err
	}
	if _, err := from.plan.Source.NewReader(f.From, slices.Repeat([]bool{f.Default != nil}, len(f.From))); err != nil {
		return err
	}
	size := column.ChannelBytes(len(f.From))
	if err := from.account.Charge("standardize", size); err != nil {
		return err
	}
	total := make(column.Channels, len(f.From))
	from.askOfChosen(&column.Column{
		Key:   "moments 1 " + probe.Key(),
		Waits: from.plan.Source.Schema().HasFiles,
		Take:  func(_ int64, segment []byte) error { return total.Merge(segment) },
		NewSummary: func(arena *memory.Arena) (column.Summary, error) {
			return make(column.Channels, len(f.From)), arena.Charge(size)
		},
		Bind: func(source record.Source, scope stream.Scope) (column.Derive, error) {
			prober, err := probe.Bind(source, scope.Images)
			adder := &adder{ctx: c.ctx, prober: prober, readings: make([]feature.Reading, len(f.From))}
			return adder.derive, err
		},
	})
	from.afterColumns = append(from.afterColumns, func() error { return c.settleStatistics(name, total) })
	return nil
}

// settleStatistics gives a source that never varies a std of 1. Cursors hold the result, as they hold vocabularies.
func (c *compiler) settleStatistics(name string, total column.Channels) error {
	var found stream.Statistics
	for i := range total {
		if total[i].Count == 0 {
			return fault.New(fault.BadData, "empty_statistics", "standardize finds no numbers under %v",
				c.plan.Spec.Features[name].From[i]).
				WithHint(`check "from" and "shape", and the "files" and "split" of "standardize"`).
				At(fault.Place{Feature: name})
		}
		mean, std := total[i].MeanAndStd()
		found.Mean = append(found.Mean, mean)
		found.Std = append(found.Std, cmp.Or(std, 1))
	}
	c.plan.Statistics[name] = found
	c.plan.Order.Vocabularies += int64(xxh3.HashString(fmt.Sprintf("%x %x", found.Mean, found.Std)))
	return nil
}

// standardized is the spec with a mean and a std wherever it has "standardize".
func (c *compiler) standardized() *spec.Spec {
	if len(c.plan.Statistics) == 0 {
		return c.plan.Spec
	}
	s := c.plan.Spec.Clone()
	for name, found := range c.plan.Statistics {
		s.Features[name].Mean = found.Mean
		s.Features[name].Std = found.Std
	}
	return s
}

// adder sums a feature's numbers, for one goroutine. It passes over missing values and bad records.
type adder struct {
	ctx      context.Context
	prober   *feature.Prober
	readings []feature.Reading
}

func (a *adder) derive(loaded int, number int64, draft *column.Draft) error {
	err := a.read(loaded, number)
	switch {
	case err == nil:
		return draft.Add(number, a.add)
	case fault.From(err).Skippable:
		return nil
	}
	return err
}

func (a *adder) read(loaded int, number int64) error {
	if err := a.prober.Parse(a.ctx, loaded, number); err != nil {
		return err
	}
	for source := range a.readings {
		own := &a.readings[source]
		own.Data = nil
		if a.prober.Lacks(source) {
			continue
		}
		reading, err := a.prober.Read(source)
		if err != nil {
			return err
		}
		own.Tensor = reading.Tensor
		own.Gaps = append(own.Gaps[:0], reading.Gaps...)
	}
	return nil
}

func (a *adder) add(summary column.Summary) error {
	channels := summary.(column.Channels)
	for source := range a.readings {
		reading := &a.readings[source]
		if len(reading.Data) == 0 {
			continue
		}
		for i := range reading.Len() {
			if !reading.IsGap(i) {
				channels[source].Add(reading.Float(i))
			}
		}
	}
	return nil
}
