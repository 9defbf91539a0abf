package pipeline

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"testing"

	"batchwell/pipeline/batch"
	"batchwell/pipeline/demo"
	"batchwell/pipeline/order"
	"batchwell/pipeline/spec"
)

// Release 0.1.0 wrote each sample on the demo data: a spec's id, a cursor, and the numbers of the batch after it.
func TestWhatTheFirstReleaseStoredGivesTheSameBatches(t *testing.T) {
	w := newWorld(t)
	w.must(demo.Write(w.dir))
	stored, err := os.ReadFile("testdata/release-0.1.0.json")
	w.must(err)
	var samples []struct {
		ID, Cursor, SHA256 string
		Records            []int64
		Spec               json.RawMessage
	}
	w.must(json.Unmarshal(stored, &samples))
	for _, sample := range samples {
		parsed, err := spec.Parse(sample.Spec, w.engine.config.Limits)
		w.must(err)
		sum := sha256.New()
		var records []int64
		next := order.Params{Cursor: sample.Cursor, Limit: new(int64(1))}
		w.must(w.each(string(sample.Spec), next, func(b *batch.Batch) {
			records = slices.Clone(b.Records)
			for _, f := range b.Features {
				if !f.DType.IsText() {
					sum.Write(f.Data)
				}
			}
		}))
		digest := fmt.Sprintf("%x", sum.Sum(nil))
		if parsed.ID() != sample.ID || !slices.Equal(records, sample.Records) || digest != sample.SHA256 {
			t.Errorf("%s has the id %s, and gave the records %v with %s", sample.Spec, parsed.ID(), records, digest)
		}
	}
}
