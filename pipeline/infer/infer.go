// Package infer reads a whole dataset and proposes features that fit every record.
package infer

import (
	"context"
	"fmt"

	"batchwell/pipeline/derived"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/storage"
	"batchwell/pipeline/stream"
	"batchwell/pipeline/tensor"
)

const (
	// A proposed batch has up to usualBatch records and about batchBytes.
	usualBatch = 32
	batchBytes = 128 << 20
)

// KindImageNames is the kind of a column that names images which were not found.
const KindImageNames = "image names"

// Input is a dataset and the means to read it.
type Input struct {
	Data    record.Source
	Scanner stream.Scanner
	Tree    *storage.Tree
	Lister  *listing.Lister
	Derived *derived.Store
	Limits  limit.Set
}

// Report is a working spec and what was found on the way to it.
type Report struct {
	Spec     *spec.Spec          `json:"spec"`
	Format   string              `json:"format"`
	Files    int                 `json:"files"`
	Records  int64               `json:"records"`
	Features map[string]*Finding `json:"features"`
	Warnings []string            `json:"warnings"`
	// SoughtImages is true if the result depends on which image files lie near a table.
	SoughtImages bool `json:"-"`
	// Refusal is set if the files have two plausible readings. Spec is then a draft to choose from, and
	// must not be served unasked.
	Refusal *fault.Error `json:"-"`
}

// Finding describes one feature's values over the whole dataset.
type Finding struct {
	// Kind is "numbers", "text", "bytes", "image", "image file", "tensor", "labels" or KindImageNames.
	Kind  string       `json:"kind"`
	DType tensor.DType `json:"dtype"`
	Shape tensor.Shape `json:"shape"`
	// Missing counts the records without a value.
	Missing int64 `json:"missing"`
	// Length is the least and most values, or steps, in a record, if that varies.
	Length *[2]int `json:"length,omitempty"`
	// Range is the least and greatest finite number.
	Range  *[2]float64 `json:"range,omitempty"`
	Images *Images     `json:"images,omitempty"`
	Notes  []string    `json:"notes,omitempty"`
}

// Run proposes a spec for the files, format and CSV options of given.
func Run(ctx context.Context, in Input, given *spec.Spec) (*Report, error) {
	found, err := survey(ctx, in)
	if err != nil {
		return nil, err
	}
	report := &Report{
		Spec:   &spec.Spec{Files: given.Files, CSV: given.CSV, Format: given.Format, Features: map[string]*spec.Feature{}},
		Format: in.Data.Describe().Format, Files: in.Data.Describe().Files, Records: in.Data.Len(),
		Features: map[string]*Finding{}, Warnings: append([]string{}, in.Data.Describe().Warnings...),
	}
	report.noteBad(found.unreadable, "cannot be read")
	var recordBytes int64
	for _, t := range found.sorted() {
		if err := t.findImageFiles(ctx, in); err != nil {
			return nil, err
		}
		report.SoughtImages = report.SoughtImages || t.mayNameImages()
		if t.whyText != "" {
			report.Warnings = append(report.Warnings, fmt.Sprintf(`%v is read as text because %s; to decode images, give it "image": {"dir": ...}`, t.key, t.whyText))
		}
		name := t.featureName()
		feature, finding := t.propose(in.Data.Len() - found.unreadable.count)
		if feature == nil {
			report.Warnings = append(report.Warnings, fmt.Sprintf("%v is left out: %s", t.key, finding.Notes[0]))
			continue
		}
		if feature.Image != nil {
			report.noteBad(t.notImages, "have no image in "+t.key.String())
			recordBytes += int64(t.counts.most) * t.images.largestBytes()
		} else if warning := t.nearlyNumbers(); warning != "" {
			report.Warnings = append(report.Warnings, warning)
		}
		if feature.Default != nil {
			report.Warnings = append(report.Warnings, fmt.Sprintf("%v lacks some values, which are served as %q", t.key, fmt.Sprint(feature.Default)))
		}
		report.Spec.Features[name], report.Features[name] = feature, finding
	}
	if len(report.Features) == 0 {
		return nil, nothingFound(in, found)
	}
	report.Spec.Batch = spec.Batch{Size: new(int(min(max(batchBytes/max(recordBytes, 1), 1), usualBatch)))}
	return report, nil
}

// noteBad warns of bad records and lets the proposed spec skip just that many.
func (r *Report) noteBad(bad examples, what string) {
	if bad.count == 0 {
		return
	}
	r.Warnings = append(r.Warnings, fmt.Sprintf("%d of %d records %s; the first: %v", bad.count, r.Records, what, bad.first))
	if r.Spec.MaxSkipped == nil {
		r.Spec.OnError, r.Spec.MaxSkipped = spec.OnErrorSkip, new(int64)
	}
	*r.Spec.MaxSkipped += bad.count
}

func nothingFound(in Input, found *findings) error {
	if found.unreadable.count > 0 {
		return found.unreadable.first
	}
	problem := fault.New(fault.BadData, "no_features", "no features can be inferred: the files hold %d records, and none has a usable value", in.Data.Len()).
		WithHint(`check that "files" names the data, or give "features"`)
	problem.File = in.Data.Describe().FirstFile
	return problem
}
