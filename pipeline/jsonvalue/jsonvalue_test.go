package jsonvalue

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
	"batchwell/pipeline/tensor"
)

func show(v *record.Value) string {
	var elements any
	switch {
	case v.Kind == record.Missing:
		return "missing"
	case v.Kind == record.Bytes:
		elements = fmt.Sprintf("%q", v.Bytes)
	case v.Kind == record.Text:
		elements = fmt.Sprintf("text%q", v.Bytes)
	case v.DType == tensor.Int64:
		elements = tensor.View[int64](v.Data)
	case v.DType == tensor.Float64:
		elements = fmt.Sprint("float", tensor.View[float64](v.Data))
	default:
		elements = fmt.Sprintf("%s %d", v.DType, v.Data)
	}
	return strings.TrimSuffix(strings.TrimSuffix(fmt.Sprintf("%v %v %v", elements, v.Offsets, v.Valid), " []"), " []")
}

func TestPathsGiveValues(t *testing.T) {
	var d Document
	var v record.Value
	for _, c := range []struct{ text, path, want string }{
		{`{"a": {"b": 7}}`, "a.b", "[7]"},
		{`{"a.b": 1, "a": {"b": 2}}`, "a.b", "[1]"},
		{`{"a.b": 1, "a": {"b": {"c": 2}}}`, "a.b.c", "[2]"},
		{`{"a": 1, "ab": 2, "a": 3}`, "a", "[3]"},
		{`{"a": 1}`, "ab", "missing"},
		{`{"a": 1}`, "a.b", "missing"},
		{`{"a": null}`, "a", "missing"},
		{`{"a": []}`, "a", "[] [[0 0]]"},
		{`{"a": [1, null, 2.5]}`, "a", "float[1 0 2.5] [[0 3]] [true false true]"},
		{`{"o": [{"b": [1, 2]}, {}, {"b": [3]}]}`, "o.b", "[1 2 3] [[0 3] [0 2 2 3]]"},
		{`[{"b": "x"}, {}]`, "b", `["x" ""] [[0 2]] [true false]`},
		{"\ufeff" + `{"\u00e9": "\ud83d\ude00\n"}`, "é", `["😀\n"]`},
		{`{"a": [true, false]}`, "a", "bool [1 0] [[0 2]]"},
		{`{"a": [NaN, 8.41e21, 2.2250738585072011e-308]}`, "a", "float[NaN 8.41e+21 2.225073858507201e-308] [[0 3]]"},
		{`{"a": 9007199254740993}`, "a", "[9007199254740993]"},
		{`{"a": [0.5, 9007199254740993]}`, "a", `text["0.5" "9007199254740993"] [[0 2]]`},
		{`{"a": 18446744073709551615}`, "a", `text["18446744073709551615"]`},
		{`{"a": [1, "b"]}`, "a", `text["1" "b"] [[0 2]]`},
		{`{"a": {"b": 1}}`, "a", `["{\"b\": 1}"]`},
		{`{"a": [1, [2]]}`, "a", "wrong_shape"},
		{`{"a": 1`, "a", "bad_json"},
	} {
		err := d.Parse([]byte(c.text), new(limit.Defaults()))
		if err == nil {
			err = d.Lookup(c.path, &v, memory.Heap{})
		}
		got := show(&v)
		if err != nil {
			got = fault.From(err).Code
		}
		if got != c.want {
			t.Errorf("%s of %s: got %s, want %s", c.path, c.text, got, c.want)
		}
	}
}

func TestPathsAreListedOnceAndBounded(t *testing.T) {
	var d Document
	text := `{"id": 1, "none": null, "n": [null], "o": [{"b": [1], "c": {"d": 2}}, {"b": [3], "e": []}]}`
	if err := d.Parse([]byte(text), new(limit.Defaults())); err != nil {
		t.Fatal(err)
	}
	want := []Path{{"id", 1}, {"none", 1}, {"n", 1}, {"o.b", 2}, {"o.c.d", 3}, {"o.e", 2}}
	if !slices.Equal(d.Paths(9, nil), want) || !slices.Equal(d.Paths(1, nil), want[:4]) {
		t.Error(d.Paths(9, nil), d.Paths(1, nil))
	}
	if got := d.Paths(9, []string{"d"}); got[4] != (Path{"o.c", 2}) {
		t.Error(got)
	}
}

func TestTheSizeOnceParsedIsLimited(t *testing.T) {
	bound := new(limit.Defaults())
	bound.Record.Max = 10_000
	var d Document
	if err := d.Parse([]byte(`"`+strings.Repeat("x", 9000)+`"`), bound); err != nil {
		t.Error(err)
	}
	if err := d.Parse([]byte("["+strings.Repeat("0,", 1000)+"0]"), bound); fault.From(err).Code != limit.Code {
		t.Error(err)
	}
}
