package stream

import (
	"context"
	"fmt"

	"batchwell/imaging"
	"batchwell/metrics"
	"batchwell/pipeline/batch"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/order"
	"batchwell/pipeline/spec"
)

// Header describes a stream.
type Header struct {
	// Records counts an epoch's records over all shards, and Batches this shard's batches.
	Records int64                   `json:"records"`
	Batches int64                   `json:"batches"`
	Outputs map[string]batch.Output `json:"outputs"`
	Decoder string                  `json:"decoder"`
	// Epoch is that of the first batch. Remaining counts the batches to come, or is -1 for no end.
	Epoch     int64    `json:"epoch"`
	Remaining int64    `json:"remaining"`
	Mode      string   `json:"mode"`
	Batching  Batching `json:"batching"`
	// Fingerprint is the same on replicas whose data, split and vocabularies are.
	Fingerprint  string                     `json:"fingerprint"`
	Vocabularies map[string]spec.Vocabulary `json:"vocabularies,omitempty"`
	Warnings     []string                   `json:"warnings,omitempty"`
}

// Batching is what a client needs to foresee empty batches, and to count skipped records over replicas.
type Batching struct {
	// Size is absent with max_tokens. Length is that of a packed row.
	Size      *int   `json:"size,omitempty"`
	Length    *int   `json:"length,omitempty"`
	Remainder string `json:"remainder"`
	// Parts counts those of a mix.
	Parts int `json:"parts,omitempty"`
	// MaxSkipped is set if bad records are skipped.
	MaxSkipped *int64 `json:"max_skipped,omitempty"`
	// RecordsLeft and BatchesLeft are the header's counts, less what came before the cursor.
	// Packed rows, or batches of max_tokens, count in place of records.
	RecordsLeft int64 `json:"records_left"`
	BatchesLeft int64 `json:"batches_left"`
}

// Stream yields one shard's batches in order. It belongs to one goroutine.
type Stream struct {
	assembly *assembly
	executor *executor
	metrics  *metrics.Metrics
	// skipped counts the records left out of epoch.
	epoch, skipped int64
	spared         int64
}

// New checks the parameters. Work begins with the first call of Next.
func New(ctx context.Context, resources *Resources, plan *Plan, params order.Params, encode Encoder) (*Stream, error) {
	schedule, err := order.NewSchedule(plan.Order, params)
	if err != nil {
		return nil, err
	}
	skipping := plan.Spec.OnError == spec.OnErrorSkip
	a := &assembly{plan: plan, schedule: schedule, encode: encode, maxSkipped: plan.MaxSkipped()}
	a.skips = func(bad *fault.Error) bool { return skipping && bad.Skippable }
	executor, err := a.execute(ctx, resources)
	if err != nil {
		return nil, err
	}
	return &Stream{assembly: a, executor: executor, metrics: resources.Metrics}, nil
}

// Header describes the stream.
func (s *Stream) Header() Header {
	plan := s.assembly.plan
	schedule := s.assembly.schedule
	rules := plan.Spec.Batch
	header := Header{
		Records: schedule.Records(), Batches: schedule.Batches(),
		Epoch: schedule.Epoch(), Remaining: schedule.Remaining(),
		Outputs: plan.Outputs(), Decoder: imaging.DecoderName(),
		Mode:        rules.Mode,
		Batching:    Batching{Size: rules.Size, Length: rules.Length, Remainder: rules.Remainder},
		Fingerprint: plan.Order.Digest(), Vocabularies: plan.Vocabularies, Warnings: plan.Warnings,
	}
	header.Batching.RecordsLeft, header.Batching.BatchesLeft = schedule.Left()
	if mix := plan.Order.Mix; mix != nil {
		header.Batching.Parts = len(mix.Parts)
	}
	if plan.Spec.OnError == spec.OnErrorSkip {
		header.Batching.MaxSkipped = new(s.assembly.maxSkipped)
	}
	return header
}

// Next waits for the next batch, and gives io.EOF after the last. The result
// is valid until the next call of Next or Close.
func (s *Stream) Next() (*Delivery, error) {
	t, err := s.executor.next()
	if err != nil {
		return nil, err
	}
	if err := s.countSkipped(&t.draft.batch); err != nil {
		return nil, err
	}
	if len(t.bad) > 0 && len(t.draft.kept) == 0 && s.assembly.plan.Order.Remainder == order.Pad {
		return s.substitute(t)
	}
	return &t.draft.delivery, nil
}

// substitute makes a batch of filler in place of one that skips have emptied.
func (s *Stream) substitute(t *task) (_ *Delivery, err error) {
	skipped := t.draft.batch.Skipped
	most := min(s.assembly.maxSkipped, s.assembly.schedule.Records())
	for tried := int64(0); tried <= most; tried += int64(max(t.count(), 1)) {
		step := t.step.Substitute()
		s.assembly.emptied.Store(step, skipped)
		s.executor.redo(step)
		t, err = s.executor.next()
		s.assembly.emptied.Delete(step)
		if err != nil {
			return nil, err
		}
		if len(t.draft.kept) > 0 {
			return &t.draft.delivery, nil
		}
	}
	return nil, tooManySkipped(fault.From(t.bad[0].err), "no good record was found to fill a batch")
}

func (s *Stream) countSkipped(b *batch.Batch) error {
	if b.Epoch != s.epoch {
		s.epoch = b.Epoch
		s.skipped = 0
	}
	for _, bad := range b.Skipped {
		s.skipped++
		if s.skipped > s.assembly.maxSkipped {
			return tooManySkipped(bad, fmt.Sprintf("more than %d records of this epoch are bad", s.assembly.maxSkipped))
		}
		s.metrics.AddSkipped(bad.Code)
	}
	return nil
}

func tooManySkipped(latest *fault.Error, what string) error {
	return fault.New(fault.BadData, "too_many_skipped", "%s; the latest: %s", what, latest.Detail).
		WithHint(`%s. To allow more, raise "max_skipped"; batchwell check lists them all`, latest.Hint).
		At(latest.Place)
}

// Ready reports whether Next would return a batch without waiting.
func (s *Stream) Ready() bool { return s.executor.ready() }

// Spare takes n more bytes until Close, if the budget can do without them.
func (s *Stream) Spare(n int64) bool {
	budget := s.executor.resources.Memory
	if budget.Used()+n > budget.Size()/2 || !budget.TryTake(n) {
		return false
	}
	s.spared += n
	return true
}

// Close stops the work and frees the stream's memory.
func (s *Stream) Close() {
	s.executor.close()
	s.executor.resources.Memory.Give(s.spared)
}
