package order

import (
	"math"

	"batchwell/pipeline/fault"
)

const (
	// endless is the last epoch of a stream that has none.
	endless = math.MaxInt64
	// maxFactor bounds batch size and shards, so that their product cannot overflow.
	maxFactor = 1 << 30
)

// Params are the stream parameters. A nil one was not given.
type Params struct {
	Shuffle       *bool
	Seed          *int64
	Epoch, Epochs *int64
	Shard, Shards int64
	Start, Stride int64
	Limit         *int64
	Cursor        string
	// Records replaces the epoch's order, whatever the split, buckets and shuffle.
	Records []int64
}

func or[T any](given *T, fallback T) T {
	if given == nil {
		return fallback
	}
	return *given
}

func invalid(format string, args ...any) *fault.Error {
	return fault.New(fault.Invalid, "invalid_parameter", format, args...)
}

func (p Params) validate(data Data) error {
	for _, rule := range []struct {
		name             string
		value, low, high int64
		hint             string
	}{
		{"batch.size", int64(data.BatchSize), 1, maxFactor, "batch.size counts one shard's records"},
		{"shards", p.Shards, 1, maxFactor, "shards is the number of trainers: the world size"},
		{"shard", p.Shard, 0, p.Shards - 1, "shard is this trainer's rank, from 0; set shards to the world size"},
		{"epoch", or(p.Epoch, 0), 0, math.MaxInt64, "epochs are numbered from 0"},
		{"epochs", or(p.Epochs, 0), 0, math.MaxInt64, "epochs is how many to serve; 0 never ends"},
		{"start", p.Start, 0, math.MaxInt64, "start is the number of batches to pass over"},
		{"stride", p.Stride, 1, math.MaxInt64, "stride=1 serves every batch, and 2 every other"},
		{"limit", or(p.Limit, 0), 0, math.MaxInt64, "limit is the most batches to serve; leave it out for all"},
	} {
		if rule.value < rule.low {
			return invalid("%s must be at least %d, and is %d", rule.name, rule.low, rule.value).
				WithHint("%s", rule.hint)
		}
		if rule.value > rule.high {
			return invalid("%s must be at most %d, and is %d", rule.name, rule.high, rule.value).
				WithHint("%s", rule.hint)
		}
	}
	if len(p.Records) > 0 && data.Mix != nil && data.Records == 0 {
		return invalid("records cannot say which part of a mix it means").
			WithHint("ask for them with that part's own spec")
	}
	for _, record := range p.Records {
		if record < 0 || record >= data.Records {
			return invalid("records names record %d, and the files hold %d records", record, data.Records).
				WithHint(`records are numbered from 0 in file order, as in a batch's "records"`)
		}
	}
	width := int64(data.BatchSize) * p.Shards
	if data.bucketed() && width > maxWindow {
		return invalid("a bucketed step holds at most %d records, and batch.size x shards is %d", maxWindow, width).
			WithHint(`lower batch.size, or use the mode "padded"`)
	}
	return nil
}

// lastEpoch counts the given epochs from first.
func (p Params) lastEpoch(first int64) (int64, error) {
	epochs := or(p.Epochs, 1)
	if epochs == 0 {
		return endless, nil
	}
	if epochs > endless-first {
		return 0, invalid("%d epochs from epoch %d go past the last epoch there is", epochs, first).
			WithHint("lower epoch or epochs; epochs=0 never ends")
	}
	return first + epochs - 1, nil
}
