package pipeline

import (
	"fmt"
	"strings"
	"testing"

	"batchwell/pipeline/batch"
	"batchwell/pipeline/order"
)

// padded shows each batch's values, its filler and the records that it skipped.
func (w *world) padded(text string, params order.Params) string {
	w.Helper()
	var batches []string
	w.must(w.each(text, params, func(b *batch.Batch) {
		shown := fmt.Sprint(nested(&b.Features[0].Tensor), b.Filler)
		for _, bad := range b.Skipped {
			shown += fmt.Sprint(" -", *bad.Record)
		}
		batches = append(batches, shown)
	}))
	return strings.Join(batches, " | ")
}

func TestPadFillsTheLastStepOfEveryShard(t *testing.T) {
	w := newWorld(t)
	w.writeNumbers(5)
	text := one(number, `"batch": {"size": 2, "remainder": "pad"}`)
	for shard, want := range []string{
		"[0 1][false false] | [4 0][false true]",
		"[2 3][false false] | [2 3][true true]",
	} {
		if got := w.padded(text, order.Params{Shard: int64(shard), Shards: 2}); got != want {
			t.Errorf("shard %d got %s, want %s", shard, got, want)
		}
	}
}

func TestPadFillsABatchThatSkipsHaveEmptied(t *testing.T) {
	w := newWorld(t)
	w.writeNumbers(5, 1, 3, 4)
	text := one(number, `"on_error": "skip", "max_skipped": 3, "batch": {"size": 1, "remainder": "pad"}`)
	want := "[0][false] | [0][true] -1 | [2][false] | [0][true] -3 | [2][true] -4"
	if got := w.padded(text, order.Params{}); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	w.writeNumbers(2, 0, 1)
	w.refuse(text, "too_many_skipped", "no good record")
}
