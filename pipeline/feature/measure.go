package feature

import (
	"context"
	"encoding/json"
	"fmt"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/picture"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
)

// lengthVersion must rise when a record's length would change under the same key.
const lengthVersion = 1

// measurable is a kind that Measure can stand on.
type measurable interface {
	length(x *Extractor) (uint32, error)
}

// Measure ranks records for bucketing by one feature: by the size of its first varying
// axis, or for one image by height and then width. It needs no vocabulary.
type Measure struct {
	set *Set
	// feature has only those keys of the named one that decide its length.
	feature *feature
	name    string
}

// NewMeasure takes a completed spec in which every feature has a dtype.
func NewMeasure(s *spec.Spec, name string, env Environment) (*Measure, error) {
	options := s.Features[name]
	measured := kinds[options.Kind()].measured(s, options)
	if measured == nil {
		return nil, hasNoLength(name)
	}
	set := &Set{byName: map[string]*feature{}, env: env}
	set.add("", measured)
	m := &Measure{set: set, feature: set.features[0], name: name}
	if err := set.compile(m.feature); err != nil {
		return nil, fault.From(err).At(fault.Place{Feature: name})
	}
	if !m.feature.layout.Shape.Varies() {
		return nil, hasNoLength(name)
	}
	return m, nil
}

func hasNoLength(name string) error {
	return invalid("batch.by must name a feature whose shape varies, and %s has the same shape in every record",
		fault.Quote(name)).
		WithHint(`name a feature with "shape": [-1], or set "mode" to "padded"`).
		At(fault.Place{Feature: name})
}

// Key is equal for measures that give the same records the same lengths, whatever else their specs say.
func (m *Measure) Key() string {
	limits := m.set.env.Limits
	return fmt.Sprintf("length v%d record=%d pixels=%d scans=%d %s",
		lengthVersion, limits.Record.Max, limits.Pixels.Max, limits.Scans.Max, canonical(m.feature.Feature))
}

// DecodesImages is true if measuring waits for workers, and so must not hold one.
func (m *Measure) DecodesImages() bool { return m.set.HasImages }

// Dir lists the folders of image files on which the lengths also depend.
func (m *Measure) Dir() []string { return m.feature.Dir() }

// Measurer measures the records of one source. It belongs to one goroutine.
type Measurer struct {
	// Reader must have loaded the records that Length is asked for.
	Reader    record.Reader
	measure   *Measure
	extractor *Extractor
}

// Bind makes a measurer, whose temporary values come from images.Buffers.
func (m *Measure) Bind(data record.Source, images *picture.Loader) (*Measurer, error) {
	extractor, err := m.set.NewExtractor(data, images)
	if err != nil {
		return nil, err
	}
	return &Measurer{Reader: extractor.Reader, measure: m, extractor: extractor}, nil
}

// Length measures the loaded record at index loaded, which has this number.
func (m *Measurer) Length(ctx context.Context, loaded int, number int64) (uint32, error) {
	x := m.extractor
	if err := x.parse(ctx, loaded, number); err != nil {
		return 0, err
	}
	f := m.measure.feature
	length, err := f.kind.(measurable).length(x)
	if err != nil {
		return 0, x.blame(f, fault.From(err).At(fault.Place{Feature: m.measure.name}))
	}
	return length, nil
}

// Trim is as Extractor's.
func (m *Measurer) Trim() { m.extractor.Trim() }

// measuredValues keeps the keys that decide how many values are read.
func measuredValues(_ *spec.Spec, f *spec.Feature) *spec.Feature {
	return &spec.Feature{
		From:       f.From,
		DType:      f.DType,
		Shape:      f.Shape,
		Default:    f.Default,
		Separator:  f.Separator,
		Raw:        f.Raw,
		Serialized: f.Serialized,
		Trim:       f.Trim,
		MaxLength:  f.MaxLength,
		Append:     f.Append,
	}
}

func canonical(f *spec.Feature) []byte {
	text, err := json.Marshal(f)
	if err != nil {
		panic(err) // Every field came from JSON.
	}
	return text
}
