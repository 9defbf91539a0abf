package infer

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"batchwell/pipeline/record"
	"batchwell/pipeline/tensor"
)

// Shorter lists are not worth padding beforehand.
const shortestPadded = 8

// tail is the run of one value that ends a list of integers.
type tail struct {
	Value int64
	// Before counts the elements before it, and Recurs is true if one of them has its value.
	Before int
	Recurs bool
}

// tails has that of each sampled record, by its slot.
type tails map[int]tail

func (t *tails) add(v *record.Value, slot int) {
	if slot == notSampled || !v.DType.IsInteger() || v.Nested() || v.Len() < shortestPadded {
		return
	}
	numbers := v.Tensor()
	found := tail{Value: numbers.Int(v.Len() - 1), Before: v.Len()}
	for found.Before > 0 && numbers.Int(found.Before-1) == found.Value {
		found.Before--
	}
	for i := range found.Before {
		found.Recurs = found.Recurs || numbers.Int(i) == found.Value
	}
	t.merge(tails{slot: found})
}

func (t *tails) merge(other tails) {
	if *t == nil {
		*t = tails{}
	}
	maps.Copy(*t, other)
}

// padding is a value that fills lists of one length, and what is left of the sampled ones without it.
type padding struct {
	value   int64
	lengths map[int]int
}

// padding takes the value that ends the shortest sampled list for that of all.
func (p *proposal) padding() (found padding, ok bool) {
	f := p.feature
	if p.finding.Kind != kindNumbers || len(f.Shape) != 1 || f.Shape.Varies() || len(p.Tails) == 0 {
		return found, false
	}
	shortest := f.Shape[0]
	for _, slot := range slices.Sorted(maps.Keys(p.Tails)) {
		end := p.Tails[slot]
		// A mask's ones are no padding, even where they fill the list.
		if end.Before > 0 && end.Before < shortest {
			shortest = end.Before
			found.value = end.Value
		}
	}
	found.lengths = map[int]int{}
	for slot, end := range p.Tails {
		found.lengths[slot] = f.Shape[0]
		if end.Value == found.value {
			found.lengths[slot] = end.Before
		}
	}
	return found, shortest < f.Shape[0]-1
}

// isPadded is true if the value pads many of the lists, by different amounts, and is no part of their data.
func (p *proposal) isPadded(with padding) bool {
	var lengths span[int]
	padded := 0
	for slot, end := range p.Tails {
		lengths.add(with.lengths[slot])
		if end.Value == with.value && end.Recurs {
			return false
		}
		padded += oneIf(end.Value == with.value)
	}
	hasData := p.values.Ints.Most > p.values.Ints.Least+1
	return hasData && lengths.Least < lengths.Most && 4*padded > len(p.Tails)
}

// findPadding proposes to trim lists that were padded before they were stored, and with them all lists of that length.
// If one of those would come out longer or shorter than the others, it only says so.
func (r *Report) findPadding(proposals []*proposal) {
	for _, p := range proposals {
		own, ok := p.padding()
		if !ok || p.finding.Trim != nil || !p.isPadded(own) {
			continue
		}
		together := map[string]int64{}
		inStep := true
		for _, other := range proposals {
			if len(other.feature.Shape) == 0 || other.feature.Shape[0] != p.feature.Shape[0] {
				continue
			}
			theirs, ok := other.padding()
			if ok && maps.Equal(theirs.lengths, own.lengths) {
				together[other.name()] = theirs.value
				other.notePadding(theirs.value)
			} else {
				inStep = false
			}
		}
		if inStep {
			maps.Copy(r.trims, together)
		}
	}
}

func (p *proposal) notePadding(value int64) {
	p.finding.Trim = &value
	p.note(`the lists are stored padded with %d; "shape": [-1] and "trim": %[1]d take that off, `+
		`which "bucketed" and "packed" batches need`, value)
}

// Proposed is the report for a user to read. Its spec trims stored padding, which one without features does not.
func (r *Report) Proposed() *Report {
	proposed := *r
	proposed.Spec = r.Spec.Clone()
	proposed.Features = maps.Clone(r.Features)
	for name, value := range r.trims {
		f := proposed.Spec.Features[name]
		f.Shape = tensor.Shape{tensor.Varying}
		f.Trim = json.Number(strconv.FormatInt(value, 10))
		f.Pad = f.Trim
		finding := *r.Features[name]
		finding.Shape = f.Shape
		proposed.Features[name] = &finding
	}
	return &proposed
}
