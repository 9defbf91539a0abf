package pipeline

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"batchwell/pipeline/batch"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/keep"
	"batchwell/pipeline/order"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/stream"
)

// PartDescription is one part of a mix.
type PartDescription struct {
	// Name is the part's first pattern, or with balance its value.
	Name    string `json:"name"`
	Records int64  `json:"records"`
	// Share is the part's share of an epoch.
	Share float64 `json:"share"`
}

// compileMix opens each part as a dataset of its own, and holds it for as long as the mix is kept.
func (e *Engine) compileMix(ctx context.Context, b *keep.Build, s *spec.Spec) (*outcome, error) {
	result := &outcome{began: time.Now(), asOf: keep.AsOf(ctx), plan: &stream.Plan{Spec: s.Clone(), ID: s.ID()}}
	plan := result.plan
	plan.Order.Mix = new(order.Mix)
	var names []string
	var records int64
	for i := range s.Mix {
		dataset, err := e.Open(ctx, s.OfPart(i))
		if err == nil {
			b.OnClose(dataset.Close)
			err = addPart(plan, dataset.plan, s)
		}
		if err != nil {
			return nil, spec.InPart(err, i)
		}
		names = append(names, s.Mix[i].Files[0])
		records += dataset.plan.Order.Len()
	}
	result.parts = completeMix(plan.Order.Mix, s.EpochSize, names)
	e.giveCache(plan, plan.ID, records)
	applyRules(&plan.Order, plan.Spec.Batch)
	result.changed = func(ctx context.Context) bool { return e.partsChanged(ctx, s, plan.Parts) }
	return result, nil
}

func (e *Engine) partsChanged(ctx context.Context, s *spec.Spec, parts []*stream.Plan) bool {
	for i, part := range parts {
		dataset, err := e.Open(ctx, s.OfPart(i))
		if err != nil {
			return true
		}
		dataset.Close()
		if dataset.plan != part {
			return true
		}
	}
	return false
}

// addPart adds the next of given's parts to a mix.
func addPart(mix, part *stream.Plan, given *spec.Spec) error {
	number := len(mix.Parts)
	if part.Order.Len() == 0 {
		return fault.New(fault.BadData, "empty_part", "the part has no records in %s", fault.List(part.Spec.Files)).
			WithHint(`check its "files", "split" and "where", or remove it`)
	}
	if number == 0 {
		mix.Source = part.Source
		mix.Features = part.Features
		mix.Vocabularies = part.Vocabularies
		mix.Spec.Batch = part.Spec.Batch
		if given.Mix[0].Features == nil {
			mix.Spec.Features = part.Spec.Features
			mix.Statistics = part.Statistics
		}
	} else if err := checkSameOutputs(mix.Parts[0], part, given.OfPart(number)); err != nil {
		return err
	}
	mix.Parts = append(mix.Parts, part)
	for _, warning := range part.Warnings {
		mix.Warnings = append(mix.Warnings, fmt.Sprintf("mix[%d]: %s", number, warning))
	}
	mix.Order.Include(part.Order)
	mix.Order.Vocabularies += part.Order.Vocabularies
	mix.Order.Mix.Parts = append(mix.Order.Mix.Parts, order.Part{
		Records: part.Order.Unshuffled(), Weight: *given.Mix[number].Weight, Lengths: part.Order.Lengths,
	})
	return nil
}

func checkSameOutputs(first, part *stream.Plan, given *spec.Spec) error {
	const hint = `give the parts "features" with the same names, dtypes, shapes and padding; "from" may differ`
	if !slices.Equal(first.Spec.Names(), part.Spec.Names()) {
		return differs("the part has the features %s, and the first has %s",
			fault.List(part.Spec.Names()), fault.List(first.Spec.Names())).WithHint(hint)
	}
	for i, layout := range part.Features.Layouts {
		got := describeLayout(layout)
		if want := describeLayout(first.Features.Layouts[i]); got != want {
			return differs("the part gives %s, and the first gives %s", got, want).
				WithHint(hint).At(fault.Place{Feature: layout.Name})
		}
	}
	for _, name := range part.Spec.Names() {
		own := storedClasses(part, name)
		if other := storedClasses(first, name); own != nil && other != nil && !reflect.DeepEqual(own, other) {
			return classesDiffer(name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(part.Vocabularies)) {
		f := given.Features[name]
		writtenOut := f != nil && f.Vocabulary != nil && f.Vocabulary.Files == nil
		if !writtenOut && !reflect.DeepEqual(part.Vocabularies[name], first.Vocabularies[name]) {
			return classesDiffer(name)
		}
	}
	return nil
}

// storedClasses gives the names and ids that the files state for a feature that serves those ids, or nil.
func storedClasses(plan *stream.Plan, name string) []any {
	f := plan.Spec.Features[name]
	schema := plan.Source.Schema()
	for _, field := range slices.Concat(schema.Fields, schema.Unlisted) {
		servesIDs := f.Vocabulary == nil && f.Offset == nil && f.DType.IsInteger()
		if servesIDs && slices.Contains(f.From, field.Key) && field.Classes != nil {
			return []any{field.Classes, field.ClassIDs}
		}
	}
	return nil
}

func classesDiffer(feature string) error {
	return differs("the part's classes are not the first part's, so one id would mean two classes").
		WithHint(`write the feature's "vocabulary" as a list of all the classes`).At(fault.Place{Feature: feature})
}

func describeLayout(l *batch.Layout) string {
	text := fmt.Sprintf("%v %v", l.DType, l.Shape)
	if !l.Shape.Varies() {
		return text
	}
	// Text has no padding by default, and numbers have zeros.
	if pad := bytes.TrimRight(l.Pad, "\x00"); len(pad) > 0 {
		text += fmt.Sprintf(" padded with the bytes %x", l.Pad)
	}
	if l.PadTo != nil {
		text += fmt.Sprintf(" padded to %v, truncate %t", l.PadTo, l.Truncate)
	}
	return text
}

func differs(format string, args ...any) *fault.Error {
	return fault.New(fault.Invalid, "parts_differ", format, args...)
}

// completeMix settles the epoch's size, and describes the parts.
func completeMix(mix *order.Mix, epochSize *int64, names []string) []PartDescription {
	var records int64
	var heaviest, weights float64
	for _, part := range mix.Parts {
		records += part.Records.Len(0)
		heaviest = max(heaviest, part.Weight)
	}
	for _, part := range mix.Parts {
		weights += part.Weight / heaviest
	}
	mix.EpochSize = *cmp.Or(epochSize, &records)
	parts := make([]PartDescription, len(mix.Parts))
	for i, part := range mix.Parts {
		parts[i] = PartDescription{names[i], part.Records.Len(0), part.Weight / heaviest / weights}
	}
	return parts
}
