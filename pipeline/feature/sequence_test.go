package feature

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/spec"
)

func TestAListIsTrimmedThenCutThenExtended(t *testing.T) {
	x := newFixture(t, nil)
	rapid.Check(t, func(t *rapid.T) {
		stored := rapid.SliceOfN(rapid.Int64Range(0, 2), 0, 8).Draw(t, "stored")
		tail := rapid.SliceOfN(rapid.Int64Range(0, 9), 0, 2).Draw(t, "tail")
		most := rapid.IntRange(len(tail)+1, 10).Draw(t, "most")
		want := slices.Clone(stored)
		for len(want) > 0 && want[len(want)-1] == 0 {
			want = want[:len(want)-1]
		}
		want = append(want[:min(len(want), most-len(tail))], tail...)

		x.source = typed(fields{"v": intsOf(stored...)})
		written, _ := json.Marshal(tail)
		features := v(fmt.Sprintf(`"dtype": "int32", "shape": [-1], "trim": 0, "max_length": %d, "append": %s`,
			most, written))
		if got, err := x.shown(features); got != fmt.Sprint(want) {
			t.Fatalf("got %s (%v), want %v", got, err, want)
		}
		if got := x.lengthOfFirst(features); got != len(want) {
			t.Fatalf("measured %d, and served %d", got, len(want))
		}
	})
}

func (x *fixture) lengthOfFirst(features string) int {
	measure, err := x.measure(features)
	x.must(err)
	measurer, err := measure.Bind(x.source, x.loader)
	x.must(err)
	length, err := measurer.Length(x.Context(), 0, 0)
	x.must(err)
	return int(length)
}

func TestSequencesOfEveryKind(t *testing.T) {
	nan := float32(math.NaN())
	x := newFixture(t, typed(fields{
		"ids": intsOf(5, 6, -1, -1), "floats": floatsOf(2, 0.1, 0.1), "nans": floatsOf(2, nan),
		"words": cellsOf("a b PAD PAD"), "steps": nestedAs(intsOf(1, 2, 3, 4), []int{0, 2}, []int{0, 1, 4}),
	}))
	const words = `"from": "words", "separator": " ", "trim": "PAD", `
	for _, c := range []struct {
		keys, want string
		length     int
	}{
		{`"from": "ids", "dtype": "uint8", "shape": [-1], "trim": -1, "offset": 2, "append": 1`, "[7 8 1]", 3},
		{`"from": "floats", "dtype": "float64", "shape": [-1], "trim": 0.1`, "[2]", 1},
		{`"from": "nans", "dtype": "float32", "shape": [-1], "trim": "NaN"`, "[2]", 1},
		{`"from": "none", "dtype": "int64", "shape": [-1], "append": [1, 2]`, "[1 2]", 2},
		{`"from": "ids", "dtype": "int64", "shape": [-1, 2], "max_length": 1`, "[[5 6]]", 1},
		{`"from": ["ids", "ids"], "dtype": "int64", "shape": [-1], "max_length": 1`, "[[5 5]]", 1},
		{`"from": "steps", "dtype": "int64", "shape": [-1, -1], "max_length": 1`, "[[1]]", 1},
		{words + `"dtype": "string", "append": "end"`, `["a" "b" "end"]`, 3},
		{words + `"vocabulary": ["end", "a", "b"], "offset": 1, "append": "end"`, "[2 3 1]", 3},
		{words + `"vocabulary": ["a"], "max_length": 2, "append": 9`, "[0 9]", 2},
		{`"from": "ids", "dtype": "int64", "shape": [-1], "trim": -1, "pad_to": 3, "pad_side": "left"`, "[0 5 6]", 2},
	} {
		x.expect(v(c.keys), c.want)
		if got := x.lengthOfFirst(v(c.keys)); got != c.length {
			t.Errorf("%s: measured %d, want %d", c.keys, got, c.length)
		}
	}
	x.refuse(v(`"from": "ids", "dtype": "int8", "shape": [-1], "append": 300`), "invalid_spec", "append", "300")
	x.refuse(v(`"from": "ids", "dtype": "int8", "shape": [-1], "trim": [0]`), "invalid_spec", "trim")
}

func TestSequenceKeysNeedAList(t *testing.T) {
	for _, keys := range []string{
		`"trim": 0}}`,
		`"shape": [4], "max_length": 2}}`,
		`"shape": [-1, 2], "append": 1}}`,
		`"shape": [-1], "max_length": 1, "append": 1}}`,
		`"shape": [-1], "pad_side": "top"}}`,
		`"shape": [-1], "image": {}, "max_length": 2}}`,
		`"shape": [-1], "pad_side": "left"}}, "batch": {"mode": "ragged"}`,
	} {
		if _, err := spec.Parse([]byte(`{"files": "d", "features": {"v": {`+keys+`}`), limit.Defaults()); err == nil {
			t.Errorf("%s was accepted", keys)
		} else if fault.From(err).Code != "invalid_spec" {
			t.Errorf("%s: %v", keys, err)
		}
	}
}
