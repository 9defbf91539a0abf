package feature

import (
	"testing"

	"batchwell/pipeline/fault"
)

func (x *fixture) measure(features string) (*Measure, error) {
	return NewMeasure(x.specOf(features), "v", x.environment())
}

func TestLengths(t *testing.T) {
	x := newFixture(t, typed(fields{
		"v": intsOf(1, 2, 3, 4), "words": cellsOf("a b c"), "image": stringsOf(greyRow(1, 2, 3)),
	}))
	for features, want := range map[string]uint32{
		v(`"dtype": "int8", "shape": [-1, 2]`):                                  2,
		v(`"from": "words", "separator": " ", "vocabulary": {"files": "d"}`):    3,
		v(`"from": "words", "separator": " ", "dtype": "string"`):               3,
		v(`"from": "none", "shape": [-1], "vocabulary": ["a"], "default": "a"`): 1,
		v(`"from": "image", "image": {}`):                                       1<<16 | 3,
		v(`"from": "image", "shape": [-1], "image": {}`):                        1,
		v(`"mask": {"image": "image"}`) + `, "image": {"image": {}}`:            1<<16 | 3,
	} {
		measure, err := x.measure(features)
		x.must(err)
		measurer, err := measure.Bind(x.source, x.loader)
		x.must(err)
		if got, err := measurer.Length(t.Context(), 0, 0); got != want {
			t.Errorf("%s: got %d (%v), want %d", features, got, err, want)
		}
	}
}

func TestAFixedShapeHasNoLength(t *testing.T) {
	x := newFixture(t, nil)
	for _, features := range []string{
		v(`"dtype": "int8", "shape": [2]`),
		cropped + v(`"geometry": "image"`),
		cropped + v(`"mask": {"image": "image"}`),
	} {
		if _, err := x.measure(features); err == nil || fault.From(err).Kind != fault.Invalid {
			t.Errorf("%s: got %v", features, err)
		}
	}
}

func TestALengthsKeyOutlivesOtherEdits(t *testing.T) {
	x := newFixture(t, nil)
	key := func(keys string) string {
		measure, err := x.measure(v(keys))
		x.must(err)
		return measure.Key()
	}
	const list = `"dtype": "int64", "shape": [-1]`
	for _, same := range [][2]string{
		{list, `"dtype": "int32", "shape": [-1], "pad": -1, "offset": 2, "pad_to": 9, "truncate": true`},
		{`"shape": [-1], "vocabulary": ["a"]`, `"shape": [-1], "vocabulary": {"files": "d"}, "unknown": 3`},
		{`"image": {}`, `"image": {"mean": 0.5, "layout": "chw"}`},
	} {
		if key(same[0]) != key(same[1]) {
			t.Errorf("%s has another key than %s", same[0], same[1])
		}
	}
	seen := map[string]bool{}
	for _, keys := range []string{
		list, list + `, "from": "w"`, list + `, "default": 0`, list + `, "separator": ":"`,
		`"dtype": "int64", "shape": [-1, 2]`, `"raw": {"dtype": "int64"}, "shape": [-1]`,
		`"image": {}`, `"image": {"orientation": "upright"}`,
		`"image": {"transforms": [{"resize": {"short_side": 8}}]}`,
	} {
		if seen[key(keys)] {
			t.Errorf("%s shares its key", keys)
		}
		seen[key(keys)] = true
	}
}
