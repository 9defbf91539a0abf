package feature

import (
	"fmt"
	"testing"

	"batchwell/pipeline/record"
	"batchwell/pipeline/tensor"
)

func TestAnIntegerThatAFloatWouldRoundIsRefusedByName(t *testing.T) {
	for _, stamp := range []record.Value{cellsOf("1533151603547591"), intsOf(1533151603547591)} {
		x := newFixture(t, typed(fields{"ts": stamp, "b": cellsOf("0.5")}))
		const stacked = `"from": ["b", "ts"], `
		x.refuse(v(stacked+`"dtype": "float32"`), "bad_cast", `1533151603547591 of "ts"`, `"float64"`)
		x.refuse(v(`"from": "ts", "dtype": "float32", "shape": [-1]`), "bad_cast", `"ts"`)
		x.expect(v(stacked+`"dtype": "float64"`), "[0.5 1.533151603547591e+15]")
		x.expect(v(stacked+`"mean": [0, 1533151603547590]`), "[0.5 1]")
	}
	x := newFixture(t, column("16777216", "1073741824", "123456789.5", "1e20"))
	x.expect(v(`"dtype": "float32"`), "1.6777216e+07 | 1.0737418e+09 | 1.2345679e+08 | 1e+20")
	newFixture(t, column("9007199254740993")).refuse(v(`"dtype": "float64"`), "bad_cast", `"int64"`)
	newFixture(t, column("")).expect(v(`"dtype": "float32", "default": -999999999`), "-1e+09")
}

func TestListsOfNumbersInACell(t *testing.T) {
	const list = `"dtype": "int64", "shape": [-1]`
	newFixture(t, column("1,20", "3", "", "[4, 0]", "5 6")).expect(v(list), "[1 20] | [3] | [] | [4 0] | [5 6]")
	newFixture(t, column("[[1, 2], [3, 4]]")).expect(v(`"dtype": "int8", "shape": [-1, 2]`), "[[1 2] [3 4]]")

	x := newFixture(t, column("1::3", "4:"))
	x.expect(v(list+`, "separator": ":", "default": -1`), "[1 -1 3] | [4]")
	x.refuse(v(list+`, "separator": ":"`), "missing_value", "default")
	newFixture(t, typed(fields{"v": stringsOf("7 8")})).expect(v(list+`, "separator": " "`), "[7 8]")
}

func TestANullInAListTakesTheDefaultInItsPlace(t *testing.T) {
	x := newFixture(t, typed(fields{
		"n":     withNull(intsOf(1, 0, 3), 1),
		"s":     withNull(stringsOf("a", "", "b"), 1),
		"null":  withNull(stringsOf(""), 0),
		"empty": nestedAs(stringsOf(), []int{0, 0}),
	}))
	const list = `"shape": [-1], `
	x.expect(v(list+`"from": "n", "dtype": "int8", "default": -1, "offset": 1`), "[2 0 4]")
	x.expect(v(list+`"from": "n", "dtype": "float32", "default": "NaN"`), "[1 NaN 3]")
	x.expect(v(list+`"from": "s", "dtype": "string", "default": "?"`), `["a" "?" "b"]`)
	x.expect(v(list+`"from": "s", "vocabulary": ["a", "b"], "default": -1`), "[0 -1 1]")
	x.expect(v(list+`"from": "s", "vocabulary": ["a", "b"], "default": "b"`), "[0 1 1]")
	x.expect(v(`"from": "null", "dtype": "int64", "default": 7`), "7")
	x.expect(v(list+`"from": "empty", "dtype": "int64", "default": 7`), "[]")
	x.refuse(v(list+`"from": "n", "dtype": "int64"`), "missing_value", `element 1 of "n" is null`, `"default"`)
	x.refuse(v(list+`"from": "s", "dtype": "string", "default": []`), "missing_value", "one value")
}

func TestNestedLists(t *testing.T) {
	x := newFixture(t, typed(fields{
		"pairs":  nestedAs(intsOf(1, 2, 3, 4), []int{0, 2}, []int{0, 2, 4}),
		"uneven": nestedAs(intsOf(1, 2, 3), []int{0, 2}, []int{0, 1, 3}),
		"deep":   nestedAs(intsOf(1, 2, 3, 4, 5, 6), []int{0, 3}, []int{0, 2, 2, 3}, []int{0, 2, 4, 6}),
		"jagged": nestedAs(intsOf(1, 2, 3), []int{0, 1}, []int{0, 2}, []int{0, 1, 3}),
	}))
	from := func(key, shape string) string {
		return v(fmt.Sprintf(`"dtype": "int8", "from": %q, "shape": %s`, key, shape))
	}
	x.expect(from("pairs", "[-1, 2]"), "[[1 2] [3 4]]")
	x.expect(from("uneven", "[-1, -1]"), "[[1 0] [2 3]]")
	x.expect(from("deep", "[-1, -1, 2]"), "[[[1 2] [3 4]] [[0 0] [0 0]] [[5 6] [0 0]]]")
	x.refuse(from("pairs", "[-1, 4]"), "wrong_count", `"shape": [-1, 2]`)
	x.refuse(from("deep", "[-1, 2]"), "shape_mismatch", `"shape": [-1, -1, -1]`)
	x.refuse(from("deep", "[-1, -1, 3]"), "shape_mismatch", "item 0")
	x.refuse(from("jagged", "[-1, -1, -1]"), "shape_mismatch", "different lengths")
}

// npyOf is the file that numpy.save writes for an array of bytes.
func npyOf(shape string, elements ...byte) string {
	header := fmt.Sprintf("%-117s\n", "{'descr': '|u1', 'fortran_order': False, 'shape': "+shape+", }")
	return "\x93NUMPY\x01\x00\x76\x00" + header + string(elements)
}

func TestArraysKeepTheirShape(t *testing.T) {
	file := npyOf("(2, 3)", 1, 2, 3, 4, 5, 6)
	stated := intsOf(1, 2, 3, 4, 5, 6)
	stated.Shape = tensor.Shape{2, 3}
	for _, array := range []record.Value{stringsOf(file), cellsOf(file), stated} {
		x := newFixture(t, typed(fields{"v": array}))
		x.expect(v(`"dtype": "float32", "shape": [-1, 3]`), "[[1 2 3] [4 5 6]]")
		x.expect(v(`"dtype": "int64", "shape": [-1, -1]`), "[[1 2 3] [4 5 6]]")
		x.expect(v(`"dtype": "int64", "shape": [-1]`), "[1 2 3 4 5 6]")
		x.refuse(v(`"dtype": "int64", "shape": [3, 2]`), "shape_mismatch", `"shape": [2, 3]`)
	}
	x := newFixture(t, typed(fields{"v": cellsOf(npyOf("()", 9))}))
	x.expect(v(`"dtype": "int64"`), "9")
	x.expect(v(`"raw": {"dtype": "uint8"}, "shape": [-1]`), "[9]")
	x.refuse(v(`"raw": {"dtype": "int16"}, "shape": [-1]`), "wrong_type", `"dtype": "uint8" and no "raw"`)
}

func TestRawBytesOfAnotherWidthNameItsDTypes(t *testing.T) {
	x := newFixture(t, typed(fields{"v": stringsOf(string(tensor.BytesOf([]float32{1, 2, 3})))}))
	x.refuse(v(`"raw": {"dtype": "uint8"}, "shape": [1, 3]`), "wrong_count", `"float32" or "int32"`)
	x.refuse(v(`"raw": {"dtype": "float64"}, "shape": [3]`), "wrong_count", `"float32" or "int32"`)
	x.refuse(v(`"raw": {"dtype": "float32"}, "shape": [12]`), "wrong_count", `"uint8"`)
	x.expect(v(`"raw": {"dtype": "float32"}, "shape": [1, 3]`), "[[1 2 3]]")
}

func TestAnEmptyListOfNumbersIsAnEmptyListOfAnything(t *testing.T) {
	x := newFixture(t, typed(fields{"v": intsOf()}))
	for _, keys := range []string{
		`"dtype": "int64", "serialized": true, "shape": [-1, 2, 2]`,
		`"raw": {"dtype": "int16"}, "shape": [-1]`,
		`"dtype": "string", "shape": [-1]`,
		`"image": {}, "shape": [-1]`,
	} {
		x.expect(v(keys), "[]")
	}
}

func TestOnlyANearKeyIsSuggested(t *testing.T) {
	x := newFixture(t, typed(fields{"label": intsOf(1)}))
	x.refuse(v(`"from": "lable", "dtype": "int64"`), "missing_key", `did you mean "from": "label"`)
	x.refuse(v(`"from": "weight", "dtype": "int64"`), "missing_key", "one of those")
}
