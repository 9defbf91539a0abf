package stream

import (
	"context"

	"batchwell/pipeline/batch"
	"batchwell/pipeline/cache"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/feature"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/order"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
)

// minSkipped is the least that max_skipped defaults to.
const minSkipped = 10

// Plan is a spec compiled against its files. It is immutable, and shared by all its streams.
type Plan struct {
	// Spec has its defaults filled in and its features inferred. ID is its id.
	Spec     *spec.Spec
	ID       string
	Source   record.Source
	Features *feature.Set
	// Parts has the plan of each part of a "mix". Source and Features are then the first one's.
	Parts []*Plan
	Order order.Data
	// Remote is true if records or their images come from an object store.
	Remote bool
	// Images caches pixels, and Rows the rest of their records and excerpts. Both are nil without a cache.
	Images, Rows *cache.View
	// Instance is in the keys of cached values that depend on all of the plan. No other plan has the same.
	Instance string

	// Vocabularies has, by feature, a list of values in the order of their ids, or a map to ids.
	Vocabularies map[string]spec.Vocabulary
	// Statistics has what each feature with "standardize" found.
	Statistics map[string]Statistics
	Warnings   []string
}

// Statistics has a value for each source of a feature.
type Statistics struct {
	Mean []float64 `json:"mean"`
	Std  []float64 `json:"std"`
}

// Outputs describes one record's value of each feature.
func (p *Plan) Outputs() map[string]batch.Output {
	outputs := map[string]batch.Output{}
	for _, layout := range p.Features.Layouts {
		outputs[layout.Name] = layout.Served(p.Spec.Batch)
	}
	return outputs
}

// sources lists the plans that records are read by.
func (p *Plan) sources() []*Plan {
	if p.Parts == nil {
		return []*Plan{p}
	}
	return p.Parts
}

// readsFiles is true if extracting a record waits for files or workers, and so must not hold a worker.
func (p *Plan) readsFiles() bool { return p.Features.HasImages || p.Source.Schema().HasFiles }

// MaxSkipped is the most bad records that an epoch may leave out.
func (p *Plan) MaxSkipped() int64 {
	if p.Spec.MaxSkipped != nil {
		return *p.Spec.MaxSkipped
	}
	return max(p.Order.Len()/100, minSkipped)
}

// Locate adds the file and position to an error that has only a record's number.
func (p *Plan) Locate(ctx context.Context, err error, buffers memory.Allocator) *fault.Error {
	problem := fault.From(err)
	if problem.Record == nil || p.Parts != nil {
		return problem
	}
	reader, err := LoadOne(ctx, p.Source, *problem.Record, buffers)
	if err != nil {
		return problem
	}
	return problem.At(reader.Place(0))
}

// LoadOne gives a reader of no keys that has loaded record n.
func LoadOne(ctx context.Context, source record.Source, n int64, buffers memory.Allocator) (record.Reader, error) {
	reader, err := source.NewReader(nil, nil)
	if err != nil {
		return nil, err
	}
	return reader, reader.Load(ctx, []int64{n}, buffers)
}
