package pipeline

import (
	"context"

	"batchwell/pipeline/batch"
	"batchwell/pipeline/infer"
	"batchwell/pipeline/spec"
)

// Dataset is one caller's hold on an open spec.
type Dataset struct {
	*plan
	engine  *Engine
	opening *opening
}

// Description says what a dataset serves.
type Description struct {
	// Spec has its defaults filled in and its features inferred.
	Spec    *spec.Spec              `json:"spec"`
	Records int64                   `json:"records"`
	Outputs map[string]batch.Output `json:"outputs"`
	// Vocabularies has, by feature, a list of values in the order of their ids, or a map to ids.
	Vocabularies map[string]spec.Vocabulary `json:"vocabularies,omitempty"`
	Format       string                     `json:"format"`
	Files        int                        `json:"files"`
	Warnings     []string                   `json:"warnings,omitempty"`
}

// Describe returns the description, which the caller must not change.
func (d *Dataset) Describe() Description {
	vocabularies := map[string]spec.Vocabulary{}
	for name, f := range d.spec.Features {
		if collected, ok := d.vocabularies[name]; ok {
			vocabularies[name] = spec.Vocabulary{List: append([]string{}, collected...)}
		} else if f.Vocabulary != nil {
			vocabularies[name] = *f.Vocabulary
		}
	}
	return Description{
		Spec: d.spec, Records: d.records(), Outputs: d.outputs(), Vocabularies: vocabularies,
		Format: d.data.Describe().Format, Files: d.data.Describe().Files, Warnings: d.warnings,
	}
}

// Close ends the hold. The dataset's streams must have been closed.
func (d *Dataset) Close() { d.engine.leave(d.opening) }

// Inspect reads the files that a spec names and proposes features for them,
// whatever features it has. It waits as Open does.
func (e *Engine) Inspect(ctx context.Context, s *spec.Spec) (*infer.Report, error) {
	bare := &spec.Spec{Files: s.Files, Format: s.Format, CSV: s.CSV}
	if err := bare.Complete(e.config.Limits); err != nil {
		return nil, err
	}
	dataset, err := e.Open(ctx, bare)
	if err != nil {
		return nil, err
	}
	defer dataset.Close()
	return dataset.report, nil
}
