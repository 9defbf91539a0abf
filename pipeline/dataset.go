package pipeline

import (
	"context"

	"batchwell/pipeline/batch"
	"batchwell/pipeline/cache"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/infer"
	"batchwell/pipeline/keep"
	"batchwell/pipeline/order"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/stream"
)

// Dataset is one caller's hold on an open spec.
type Dataset struct {
	resources *stream.Resources
	plan      *stream.Plan
	hold      *keep.Hold[*outcome]
}

// Description says what a dataset serves.
type Description struct {
	// Spec has its defaults filled in and its features inferred.
	Spec         *spec.Spec                   `json:"spec"`
	Records      int64                        `json:"records"`
	Outputs      map[string]batch.Output      `json:"outputs"`
	Vocabularies map[string]spec.Vocabulary   `json:"vocabularies,omitempty"`
	Statistics   map[string]stream.Statistics `json:"statistics,omitempty"`
	Format       string                       `json:"format"`
	Files        int                          `json:"files"`
	// Parts describes each part of a mix, by its number in batches.
	Parts    []PartDescription `json:"parts,omitempty"`
	Warnings []string          `json:"warnings,omitempty"`
	// Cache is nil without a cache, and before an image has been served.
	Cache *cache.Use `json:"cache,omitempty"`
}

// Describe returns the description, which the caller must not change.
func (d *Dataset) Describe() Description {
	p := d.plan
	source := p.Source.Describe()
	for _, part := range p.Parts[min(len(p.Parts), 1):] {
		source.Files += part.Source.Describe().Files
	}
	return Description{
		Spec: p.Spec, Records: p.Order.Len(), Outputs: p.Outputs(), Vocabularies: p.Vocabularies,
		Format: source.Format, Files: source.Files, Parts: d.hold.Value.parts, Warnings: p.Warnings,
		Statistics: p.Statistics, Cache: p.Images.Use(),
	}
}

// Stream checks the parameters and makes a stream of batches.
func (d *Dataset) Stream(ctx context.Context, params order.Params, encode stream.Encoder) (*stream.Stream, error) {
	return stream.New(ctx, d.resources, d.plan, params, encode)
}

// Check reads and decodes all of every record of the split, and reports in file order.
func (d *Dataset) Check(ctx context.Context, report func(stream.CheckEvent) error) (stream.CheckSummary, error) {
	return stream.Check(ctx, d.resources, d.plan, report)
}

// Close ends the hold. The dataset's streams must have been closed.
func (d *Dataset) Close() { d.hold.Release() }

// Inspect reads the files that a spec names and proposes features for them,
// whatever features it has. It waits as Open does.
func (e *Engine) Inspect(ctx context.Context, s *spec.Spec) (*infer.Report, error) {
	if s.Mix != nil {
		return nil, fault.New(fault.Invalid, "invalid_spec", "inspect reads one dataset, and the spec is a mix").
			WithHint(`ask with the "files" of one part`)
	}
	bare := s.Reading()
	if err := bare.Complete(e.config.Limits); err != nil {
		return nil, err
	}
	dataset, err := e.open(ctx, bare)
	if err != nil {
		return nil, err
	}
	defer dataset.Close()
	return dataset.hold.Value.report.Proposed(), nil
}
