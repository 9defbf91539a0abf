package jsonvalue

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"batchwell/pipeline/limit"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
	"batchwell/pipeline/tensor"
)

func TestIntegerListsAreExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		numbers := rapid.SampledFrom([]*rapid.Generator[int64]{
			rapid.Int64Range(0, 60_000), rapid.Int64Range(-100, 200_000), rapid.Int64Range(0, 2e9), rapid.Int64(),
		}).Draw(t, "range")
		want := rapid.SliceOfN(numbers, 20, 60).Draw(t, "integers")
		comma := rapid.SampledFrom([]string{",", ", ", " , ", ",\n  "}).Draw(t, "comma")
		items := strings.Fields(strings.Trim(fmt.Sprint(want), "[]"))
		lookUp := func() (v record.Value) {
			var d Document
			text := []byte("[" + strings.Join(items, comma) + "]")
			if d.Parse(text, new(limit.Defaults())) != nil || d.Lookup("", &v, memory.Heap{}) != nil {
				t.Fatalf("%s was refused", text)
			}
			return v
		}
		if v := lookUp(); !bytes.Equal(v.Data, tensor.BytesOf(want)) {
			t.Fatalf("got %s", show(&v))
		}
		at := rapid.IntRange(0, len(items)-1).Draw(t, "place")
		items[at] = rapid.SampledFrom([]string{"1.5", "2e1", `"3, 4"`, "true"}).Draw(t, "other")
		if v := lookUp(); v.Kind == record.Numbers && v.DType == tensor.Int64 {
			t.Fatalf("%s among integers gave %s", items[at], show(&v))
		}
	})
}

// leaves lists what lies in nested lists.
func leaves(value any) (all []any) {
	list, ok := value.([]any)
	if !ok {
		return []any{value}
	}
	for _, item := range list {
		all = append(all, leaves(item)...)
	}
	return all
}

// agrees compares element i with what the standard library found.
func agrees(v *record.Value, i int, want any) bool {
	switch want := want.(type) {
	case string:
		return string(v.Bytes[i]) == want
	case json.Number:
		float, _ := strconv.ParseFloat(want.String(), 64)
		switch {
		case v.Kind == record.Text:
			return string(v.Bytes[i]) == want.String()
		case v.DType == tensor.Int64:
			integer, err := want.Int64()
			return err == nil && tensor.View[int64](v.Data)[i] == integer
		}
		return math.Float64bits(tensor.View[float64](v.Data)[i]) == math.Float64bits(float)
	}
	return true
}

func FuzzAgainstTheStandardLibrary(f *testing.F) {
	for _, seed := range []string{
		`{"a": [12345, -100, 7, 123456789, 0, 1,2,3,4,5, 66, 777, 8888, 99999, 1234567, 12345678, 1, 2, 3, 4, 5]}`,
		`{"b": "\\", "a": ["\"]", "\ud83d\ude00\ud83d"], "c": {}}`,
		`{"a": 1, "\u0061": [[1.5e3, -0.0], [1E400, 0.1234567890123456789]]}`, `{"a": [true, "x", {"a": 1}, 2]} `,
	} {
		f.Add([]byte(seed))
	}
	limits := limit.Defaults()
	limits.Nesting.Max = 9000
	f.Fuzz(func(t *testing.T, text []byte) {
		var d Document
		err := d.Parse(text, &limits)
		text = Trim(text)
		extended := bytes.Contains(text, []byte("NaN")) || bytes.Contains(text, []byte("Infinity"))
		if valid := json.Valid(text) && utf8.Valid(text); valid != (err == nil) && (valid || !extended) {
			t.Fatalf("valid: %t, but the error is %v", valid, err)
		}
		if err != nil {
			return
		}
		var v record.Value
		for _, path := range d.Paths(MaxPaths, nil) {
			_ = d.Lookup(path.Name, &v, memory.Heap{}) // It may refuse, but not panic.
		}
		var object map[string]any
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		if decoder.Decode(&object) != nil || d.Lookup("a", &v, memory.Heap{}) != nil {
			return
		}
		want := leaves(object["a"])
		if bytes.Contains(text, []byte("null")) || object["a"] == nil {
			return
		}
		for i, leaf := range want {
			if v.Len() != len(want) || !agrees(&v, i, leaf) {
				t.Fatalf("got %s, want %v", show(&v), want)
			}
		}
	})
}
