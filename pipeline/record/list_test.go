package record

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"batchwell/pipeline/tensor"
)

func expectItems(t *testing.T, n Notation, separator string, dtype tensor.DType, examples map[string]string) {
	t.Helper()
	for text, want := range examples {
		items := n.SplitList([][]byte{[]byte("kept")}, []byte(text), separator, dtype)
		got := string(bytes.Join(items[1:], []byte("~")))
		if len(items) == 1 {
			got = "no items"
		}
		if got != want || string(items[0]) != "kept" {
			t.Errorf("%q split at %q as %v: got %q, want %q", text, separator, dtype, items, want)
		}
	}
}

func TestListsOfNumbersNeedNoSeparator(t *testing.T) {
	expectItems(t, Plain, "", tensor.Float32, map[string]string{
		"": "no items", "[ ]": "no items", "7": "7", "1 2\t3": "1~2~3", "1,2": "1~2", "1, 2": "1~2", "1;2": "1~2",
		"1|2": "1~2", "1,,3": "1~~3", "[1,,3]": "1~~3", "[1, 2]": "1~2", "(5 6)": "5~6", "(5,)": "5", "{1,2}": "1~2",
		"[ 1.  2.\n  3.]": "1.~2.~3.", "[[1, 2], [3, 4]]": "1~2~3~4", "[[1 2]\n [3 4]]": "1~2~3~4",
		"[(1, 2), (3, 4)]": "1~2~3~4", `["1", "2"]`: "1~2", "[1, x]": "1~x", "1\u00a0234 5": "1\u00a0234~5",
		"[[1],[2,3]]": "[[1]~[2~3]]", "[1, 2": "[1~2",
	})
}

func TestACommaIsADecimalMarkOnlyInFloats(t *testing.T) {
	comma := NewNotation(Comma, nil)
	expectItems(t, comma, "", tensor.Int64, map[string]string{"4,27": "4~27", "4,0": "4~0", "1,0 2,0": "1,0~2,0"})
	expectItems(t, comma, "", tensor.Float32, map[string]string{"4,27": "4,27", "1,5;2,5": "1,5~2,5"})
	expectItems(t, comma, ",", tensor.Float32, map[string]string{"4,27": "4~27"})
	expectItems(t, statedComma, "", tensor.Int64, map[string]string{"4,0": "4,0"})
}

func TestListsOfStrings(t *testing.T) {
	expectItems(t, Plain, "", tensor.String, map[string]string{
		`["a", "b c"]`: "a~b c", `['a', "it's"]`: "a~it's", `['a,b' 'c']`: "a,b~c", `('a',)`: "a", `[" a"]`: " a",
		`['it\'s', '\xe9\n']`: "it's~é\n", `["\ud83d\ude00", "\/"]`: "😀~/", `["a", null, None]`: "a~~",
		"[1, 2]": "1~2", "haze road": "haze road", "[deleted]": "[deleted]", "(2019)": "(2019)", `{"a": 1}`: `{"a": 1}`,
		`["a"] and ["b"]`: `["a"] and ["b"]`, `['a`: `['a`, `['a\`: `['a\`,
	})
	expectItems(t, Plain, "|", tensor.String, map[string]string{
		"Action|Comedy": "Action~Comedy", " a b | c ": "a b~c", "a||b": "a~~b", "(none listed)": "(none listed)",
	})
	expectItems(t, Plain, " ", tensor.String, map[string]string{"a  b\tc": "a~b~c", "[CLS] a [SEP]": "[CLS]~a~[SEP]"})
	expectItems(t, Plain, ",", tensor.String, map[string]string{
		"[cat, dog]": "cat~dog", `["a,b", "c"]`: "a,b~c", "(a), (b)": "(a)~(b)", "[a], [b]": "[a]~[b]",
	})
	expectItems(t, Plain, "::", tensor.String, map[string]string{"a::b:c": "a~b:c"})
}

func TestListsEqualEncodingJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOfN(rapid.String(), 1, 5).Draw(t, "items")
		text, err := json.Marshal(want)
		if err != nil {
			t.Fatal(err)
		}
		got := Plain.SplitList(nil, text, "", tensor.String)
		same := slices.EqualFunc(got, want, func(item []byte, want string) bool { return string(item) == want })
		if !same || !IsList(text) {
			t.Fatalf("%s gives %q", text, got)
		}
	})
}

func TestDeepBracketsAreNoList(t *testing.T) {
	deep := slices.Concat(bytes.Repeat([]byte("["), 1<<20), bytes.Repeat([]byte("]"), 1<<20))
	if IsList(deep) {
		t.Error("a million levels are a list")
	}
}
