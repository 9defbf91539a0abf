package preview

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sync"

	"batchwell/pipeline/batch"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

const (
	maxCounted = 64
	// A feature is no label if it has more values than maxClasses, or than fewClasses when nothing else says it is one.
	maxClasses = 5000
	fewClasses = 20
	countBatch = 256
)

// Labels has how often each value of a feature is served, the most frequent first.
type Labels struct {
	Feature string  `json:"feature"`
	Counts  []Count `json:"counts"`
}

// Count is of one value, which is shown by its class name if it has one.
type Count struct {
	Value string `json:"value"`
	Count int64  `json:"count"`
}

// LabelSpec is s with only the features that may be labels, so that counting decodes no image.
// It is nil if there are none.
func (v *Viewer) LabelSpec(s *spec.Spec) *spec.Spec {
	candidates := slices.DeleteFunc(slices.Clone(v.features), func(f *feature) bool { return !f.mayBeLabel() })
	if len(candidates) == 0 {
		return nil
	}
	slices.SortStableFunc(candidates, likelierLabel)
	counted := map[string]bool{}
	for _, f := range candidates[:min(len(candidates), maxCounted)] {
		counted[f.name] = true
	}
	isOther := func(name string, _ *spec.Feature) bool { return !counted[name] }

	labels := s.Clone()
	maps.DeleteFunc(labels.Features, isOther)
	for _, part := range labels.Mix {
		maps.DeleteFunc(part.Features, isOther)
	}
	labels.Batch = spec.Batch{Size: new(countBatch)}
	labels.OnError = spec.OnErrorSkip
	labels.MaxSkipped = new(int64(math.MaxInt32))
	return labels
}

func (f *feature) mayBeLabel() bool {
	isPlain := f.Kind() != spec.KindImage && f.ImageName() == ""
	isDiscrete := f.DType.IsInteger() || f.DType == tensor.Bool || f.DType == tensor.String
	rank := len(f.output.Shape)
	return isPlain && isDiscrete && (rank == 0 || rank == 1 && (f.labelRank() > 0 || f.goesWithBoxes))
}

// Tally counts the values in the batches of a LabelSpec. It is safe for concurrent use.
type Tally struct {
	viewer *Viewer
	mu     sync.Mutex
	// counts loses each feature that turns out to have too many values.
	counts  map[*feature]map[string]int64
	records int64
}

// NewTally is for the Viewer of a LabelSpec.
func (v *Viewer) NewTally() *Tally {
	t := &Tally{viewer: v, counts: map[*feature]map[string]int64{}}
	for _, f := range v.features {
		t.counts[f] = map[string]int64{}
	}
	return t
}

// Add counts a batch.
func (t *Tally) Add(b *batch.Batch) {
	t.mu.Lock()
	defer t.mu.Unlock()
	entries := entriesOf(b)
	t.records += int64(len(entries))
	for f, counts := range t.counts {
		for _, value := range t.viewer.valuesOf(f, b, entries) {
			if len(value.shape) == 0 {
				counts[f.labelOf(value)]++
				continue
			}
			for i := range value.shape[0] {
				counts[f.labelOf(value.row(i))]++
			}
		}
		if len(counts) > maxClasses || len(counts) > fewClasses && f.labelRank() == 0 {
			delete(t.counts, f)
		}
	}
}

// Result gives the number of records counted, and the features that have labels, the likeliest first.
func (t *Tally) Result() (records int64, all []Labels) {
	t.mu.Lock()
	defer t.mu.Unlock()
	all = []Labels{}
	for _, f := range slices.SortedStableFunc(slices.Values(t.viewer.features), likelierLabel) {
		counts := t.counts[f]
		isKey := int64(len(counts)) == t.records && f.labelRank() == 0
		if len(counts) > 0 && !isKey {
			all = append(all, Labels{f.name, mostFirst(counts)})
		}
	}
	return t.records, all
}

func mostFirst(counts map[string]int64) (sorted []Count) {
	for _, value := range slices.Sorted(maps.Keys(counts)) {
		sorted = append(sorted, Count{value, counts[value]})
	}
	slices.SortStableFunc(sorted, func(a, b Count) int { return cmp.Compare(b.Count, a.Count) })
	return sorted
}
