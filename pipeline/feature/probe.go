package feature

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/picture"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

// probeVersion must rise when a probe would read other values under the same key.
const probeVersion = 1

// Probe reads values as a feature of numbers, labels or text does, but as they are stored:
// no default stands in, nothing is cast or appended, and no batch is made.
type Probe struct{ set *Set }

// NewProbe takes a completed feature that has a dtype.
func NewProbe(f *spec.Feature, env Environment) (*Probe, error) {
	reading := measuredValues(nil, f)
	reading.Vocabulary = f.Vocabulary
	reading.Append = nil
	// A default makes the missing elements gaps, where they would be errors.
	reading.Default = ""
	if !f.DType.IsText() {
		reading.DType = widest(f.DType)
		reading.Default = json.Number("0")
	}
	set := &Set{byName: map[string]*feature{}, env: env}
	set.add("", reading)
	return &Probe{set}, set.compile(set.features[0])
}

// Key is equal for probes that read the same values.
func (p *Probe) Key() string {
	return fmt.Sprintf("probe v%d record=%d %s",
		probeVersion, p.set.env.Limits.Record.Max, canonical(p.set.features[0].Feature))
}

// Reading is the value of one source.
type Reading struct {
	tensor.Tensor
	// Items has each item's shape, end to end, if the value is a list of lists.
	Items []int
	// Gaps lists the elements that are missing, in order.
	Gaps []int
}

// IsGap is true for an element that is missing.
func (r *Reading) IsGap(element int) bool {
	_, found := slices.BinarySearch(r.Gaps, element)
	return found
}

// Prober probes the records of one source. It belongs to one goroutine.
type Prober struct {
	// Reader must have loaded the records that Parse is asked for.
	Reader    record.Reader
	feature   *feature
	extractor *Extractor
	reading   Reading
}

// Bind makes a prober, whose temporary values come from images.Buffers.
func (p *Probe) Bind(data record.Source, images *picture.Loader) (*Prober, error) {
	extractor, err := p.set.NewExtractor(data, images)
	if err != nil {
		return nil, err
	}
	return &Prober{Reader: extractor.Reader, feature: p.set.features[0], extractor: extractor}, nil
}

// Parse moves to the loaded record at index loaded, which has this number.
func (p *Prober) Parse(ctx context.Context, loaded int, number int64) error {
	p.extractor.Trim()
	return p.extractor.parse(ctx, loaded, number)
}

// Lacks is true if the record has no value for one of the feature's sources.
func (p *Prober) Lacks(source int) bool {
	return p.extractor.lacks(p.feature, p.extractor.field(p.feature, source))
}

// IsEmptyCell is true for text with nothing in it, which is both missing and a string or list of no length.
func (p *Prober) IsEmptyCell(source int) bool {
	v := p.extractor.field(p.feature, source)
	return v.Kind == record.Text && !slices.ContainsFunc(v.Bytes, func(cell []byte) bool { return len(cell) > 0 })
}

// Read gives a value that the record does not lack. It is valid until the next call.
func (p *Prober) Read(source int) (*Reading, error) {
	x := p.extractor
	f := p.feature
	x.part.reset()
	if err := f.kind.(stackable).read(x, source, x.field(f, source)); err != nil {
		return nil, p.place(err)
	}
	if f.sequence != nil {
		f.sequence.cut(f, &x.part)
	}
	p.reading = Reading{x.part.Tensor, x.part.items, x.part.gaps}
	return &p.reading, nil
}

// place leaves out where a skippable fault lies, which is slow to find and seldom shown.
func (p *Prober) place(err error) error {
	if fault.From(err).Skippable {
		return err
	}
	return p.extractor.blame(p.feature, err)
}
