package infer

import (
	"cmp"
	"fmt"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

// The kinds of finding.
const (
	// KindImageNames is that of a column that names images which were not found.
	KindImageNames = "image names"

	kindNumbers   = "numbers"
	kindText      = "text"
	kindBytes     = "bytes"
	kindImage     = "image"
	kindImageFile = "image file"
	kindMask      = "mask"
	kindBoxes     = "boxes"
	kindTensor    = "tensor"
	kindLabels    = "labels"
)

// Report is a working spec and what was found on the way to it.
type Report struct {
	Spec     *spec.Spec          `json:"spec"`
	Format   string              `json:"format"`
	Files    int                 `json:"files"`
	Records  int64               `json:"records"`
	Features map[string]*Finding `json:"features"`
	// Order has the features' names in the files' own order.
	Order    []string `json:"order"`
	Warnings []string `json:"warnings"`
	// SoughtImages is true if the result depends on which image files lie near a table.
	SoughtImages bool `json:"-"`
	// Refusal is set if the files have two plausible readings. Spec is then a draft to choose from, and
	// must not be served unasked.
	Refusal *fault.Error `json:"-"`
	// trims has the value that pads each feature that is better trimmed.
	trims map[string]int64
}

// Finding describes one feature's values over the whole dataset.
type Finding struct {
	Kind  string       `json:"kind"`
	DType tensor.DType `json:"dtype"`
	Shape tensor.Shape `json:"shape"`
	// Missing counts the records without a value, or with an empty cell.
	Missing int64 `json:"missing"`
	// Length is the least and most values, or steps, in a record, if that varies.
	Length *[2]int `json:"length,omitempty"`
	// Range is the least and greatest finite number.
	Range *[2]float64 `json:"range,omitempty"`
	// Mean and Std, the population's deviation, are of the finite numbers.
	Mean *float64 `json:"mean,omitempty"`
	Std  *float64 `json:"std,omitempty"`
	// Trim is the value with which the lists were padded before they were stored.
	Trim   *int64   `json:"trim,omitempty"`
	Images *Images  `json:"images,omitempty"`
	Notes  []string `json:"notes,omitempty"`
}

func (r *Report) warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

// refuse keeps the first doubt as the refusal, and warns of each.
func (r *Report) refuse(doubt *fault.Error) {
	r.Refusal = cmp.Or(r.Refusal, doubt)
	r.warn("%v", doubt)
}

// skip lets the proposed spec leave out so many more records.
func (r *Report) skip(count int64) {
	if r.Spec.MaxSkipped == nil {
		r.Spec.OnError = spec.OnErrorSkip
		r.Spec.MaxSkipped = new(int64)
	}
	*r.Spec.MaxSkipped += count
}

func (r *Report) skipFlawed(bad flaws, what string) {
	if bad.Count > 0 {
		r.warn("%d of %d records %s; the first: %v", bad.Count, r.Records, what, bad.first())
		r.skip(bad.Count)
	}
}

func (r *Report) add(p *proposal) {
	f := p.feature
	p.finding.DType = f.DType
	p.finding.Shape = append(tensor.Shape{}, f.Shape...)
	r.Spec.Features[p.name()] = f
	r.Features[p.name()] = p.finding
	if p.required() && p.finding.Missing > 0 {
		r.warn("%d of %d records have no value for %v", p.finding.Missing, r.Records, p.key())
		r.skip(p.finding.Missing)
	}
	if f.DType == tensor.String {
		p.finding.Missing += p.Empty
	}
	// A format declares its default whether or not any record needs it.
	if f.Default != nil && p.Present > 0 {
		r.warn("%v lacks some values, which are served as %q", p.key(), fmt.Sprint(f.Default))
	}
	if p.whyText != "" {
		r.warn(`%v is read as text because %s; to decode images, give it "image": {"dir": ...}`, p.key(), p.whyText)
	}
	switch {
	case p.is(spec.KindImage, spec.KindMask):
		r.skipFlawed(p.NotImages, "have no image in "+p.key().String())
	case f.DType == tensor.String && len(f.Shape) == 0 && p.doubt == nil:
		r.warnOfNearNumbers(p)
	}
}
