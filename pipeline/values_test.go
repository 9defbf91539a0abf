package pipeline

import (
	"fmt"
	"testing"

	"batchwell/pipeline/example/exampletest"
	"batchwell/pipeline/tensor"
)

// one is a spec of file "d" with the single feature "v".
func one(feature string, more ...string) string {
	rest := ""
	for _, key := range more {
		rest += ", " + key
	}
	return fmt.Sprintf(`{"files": "d", "features": {"v": {%s}}%s}`, feature, rest)
}

const (
	ragged = `"batch": {"mode": "ragged"}`
	fixed  = `"batch": {"mode": "fixed"}`
)

func TestEveryDType(t *testing.T) {
	w := newWorld(t)
	w.examples("d", fields{"v": []int64{1}, "big": []int64{1<<53 + 1}, "f": []float32{0.1}},
		fields{"v": []int64{0}, "big": []int64{-300}, "f": []float32{70000}})
	for _, dtype := range []string{"bool", "uint8", "int8", "int16", "int32", "int64", "float16", "bfloat16",
		"float32", "float64"} {
		w.expect(one(`"dtype": "`+dtype+`"`), "v=[1 0]")
	}
	w.expect(one(`"from": "big", "dtype": "int64"`), "v=[9007199254740993 -300]")
	w.expect(one(`"from": "f", "dtype": "bfloat16"`), "v=[0.100097656 70144]")
	w.refuse(one(`"from": "big", "dtype": "int32"`), "bad_cast", "9007199254740993", "record 0", `file "d"`,
		`feature "v"`)
	w.refuse(one(`"from": "f", "dtype": "int64"`), "bad_cast", "0.1")
	w.refuse(one(`"from": "f", "dtype": "float16"`), "bad_cast", "70000", "record 1")
	w.refuse(one(`"dtype": "string"`), "wrong_type", "holds integers", "int64")
}

func TestListsInEachMode(t *testing.T) {
	w := newWorld(t)
	w.examples("d", fields{"v": []int64{4}, "s": texts("a")}, fields{"v": []int64{1, 2, 3}, "s": texts("b", "", "c")},
		fields{})
	const list, names = `"dtype": "int64", "shape": [-1]`, `"from": "s", "dtype": "string", "shape": [-1]`
	w.expect(one(list+`, "pad": -1`), "v=[[4 -1 -1] [1 2 3] [-1 -1 -1]] lengths=[1 3 0]")
	w.expect(one(list, `"batch": {"pad_multiple": 2, "size": 2}`),
		"v=[[4 0 0 0] [1 2 3 0]] lengths=[1 3] | v=[[]] lengths=[0]")
	w.expect(one(list, `"batch": {"size": 2, "remainder": "drop"}`), "v=[[4 0 0] [1 2 3]] lengths=[1 3]")
	w.expect(one(list, ragged), "v=[4 1 2 3] lengths=[1 3 0]")
	w.expect(one(list+`, "pad_to": 2, "truncate": true`, fixed), "v=[[4 0] [1 2] [0 0]] lengths=[1 2 0]")
	w.expect(one(list+`, "pad_to": 2, "truncate": true`, ragged), "v=[4 1 2] lengths=[1 2 0]")
	w.expect(one(list+`, "default": [7, 8]`, ragged), "v=[4 1 2 3 7 8] lengths=[1 3 2]")
	w.expect(one(names+`, "pad": "_"`), `v=[["a" "_" "_"] ["b" "" "c"] ["_" "_" "_"]] lengths=[1 3 0]`)
	w.expect(one(names+`, "pad_to": 2, "truncate": true`, ragged), `v=["a" "b" ""] lengths=[1 2 0]`)
	w.refuse(one(list+`, "pad_to": 2`), "too_long", "[3]", "truncate", "record 1")
	w.refuse(one(list, fixed), "shape_mismatch", `feature "v"`, "[3]", "[1]", "record 1", `file "d"`, "padded",
		"ragged")
	w.refuse(one(`"dtype": "int64"`), "wrong_count", "expected 1", "found 3", `"shape": [-1]`)
	w.refuse(one(`"dtype": "uint8", "shape": [-1], "pad": -1`), "invalid_spec", "pad")
}

func TestReshapingAndStacking(t *testing.T) {
	w := newWorld(t)
	w.examples("d",
		fields{"a": []int64{1, 2, 3, 4}, "b": []float32{.5, .25, 0, 8}, "c": []int64{9}},
		fields{"a": []int64{5, 6}, "b": []float32{7, 8}, "c": []int64{9}})
	w.expect(one(`"from": "a", "dtype": "int8", "shape": [-1, 2]`), "v=[[[1 2] [3 4]] [[5 6] [0 0]]] lengths=[2 1]")
	w.expect(one(`"from": "a", "dtype": "int8", "shape": [-1, 2]`, ragged), "v=[[1 2] [3 4] [5 6]] lengths=[2 1]")
	w.expect(one(`"from": "a", "dtype": "int8", "shape": [2, -1]`),
		"v=[[[1 2] [3 4]] [[5 0] [6 0]]] lengths=[2 1] items=[2 2 1 1]")
	w.expect(one(`"from": ["a", "b"], "dtype": "float32", "shape": [-1]`, ragged),
		"v=[[1 0.5] [2 0.25] [3 0] [4 8] [5 7] [6 8]] lengths=[4 2]")
	w.expect(one(`"from": ["c"], "dtype": "int64"`), "v=[9 9]")
	w.expect(one(`"from": ["c", "x", "y"], "dtype": "int64", "default": [0, 1, 2], "offset": [-1, 0, 10]`),
		"v=[[8 1 12] [8 1 12]]")
	w.expect(one(`"from": ["c", "c"], "mean": [1, 7], "std": 2`), "v=[[4 1] [4 1]]")
	w.expect(one(`"from": "x", "dtype": "float32", "shape": [2], "default": "NaN"`), "v=[[NaN NaN] [NaN NaN]]")
	w.refuse(one(`"from": ["a", "c"], "dtype": "int64", "shape": [-1]`), "shape_mismatch", `"a" has [4]`, `"c" has [1]`)
	w.refuse(one(`"from": "a", "dtype": "int64", "shape": [-1, 4]`), "wrong_count", "multiple of 4", "record 1")
}

func TestMissingValues(t *testing.T) {
	w := newWorld(t)
	w.examples("d", fields{"v": []int64{1}, "image/label": []int64{2}}, fields{"v": nil}, fields{"v": []int64{}},
		fields{"other": []int64{1}})
	w.expect(one(`"dtype": "int64", "default": -1`), "v=[1 -1 -1 -1]")
	w.expect(one(`"from": "nowhere", "dtype": "int64", "shape": [-1]`), "v=[[] [] [] []] lengths=[0 0 0 0]")
	w.refuse(one(`"dtype": "int64"`), "missing_value", "record 1", "default")
	w.refuse(one(`"from": "label", "dtype": "int64"`), "missing_key", `"image/label", "v"`,
		`did you mean "from": "image/label"`)
	w.refuse(one(`"from": "image/lable", "dtype": "int64", "shape": [-1]`), "missing_key", "no record has",
		`"image/label"`)
	w.refuse(one(`"dtype": "int64", "default": 0.5`), "invalid_spec", "0.5")
}

func TestFeatureLists(t *testing.T) {
	w := newWorld(t)
	w.examples("d",
		fields{"@v": []any{[]int64{1, 2, 3}, []int64{4}}, "@raw": []any{texts("\x01\x02"), texts("\x03\x04")}},
		fields{"@v": []any{[]int64{5, 6}}, "@raw": []any{texts("\x05\x06")}})
	const lists = `"dtype": "int64", "shape": [-1, -1]`
	w.expect(one(lists+`, "pad": 9`), "v=[[[1 2 3] [4 9 9]] [[5 6 9] [9 9 9]]] lengths=[[2 3] [1 2]] items=[3 1 2]")
	w.expect(one(lists, ragged), "v=[1 2 3 4 5 6] lengths=[[2 3] [1 2]] items=[3 1 2]")
	w.expect(one(lists+`, "pad_to": [1, 2], "truncate": true`), "v=[[[1 2]] [[5 6]]] lengths=[[1 2] [1 2]] items=[2 2]")
	w.expect(one(lists+`, "pad_to": [-1, 2], "truncate": true`, ragged),
		"v=[1 2 4 5 6] lengths=[[2 2] [1 2]] items=[2 1 2]")
	w.expect(one(`"from": "raw", "raw": {"dtype": "uint8"}, "shape": [-1, 2]`),
		"v=[[[1 2] [3 4]] [[5 6] [0 0]]] lengths=[2 1]")
	w.expect(one(`"from": "raw", "raw": {"dtype": "int16"}, "dtype": "float32", "shape": [-1]`, ragged),
		"v=[513 1027 1541] lengths=[2 1]")
	w.refuse(one(`"dtype": "int64", "shape": [-1]`), "wrong_count", "step 0", "[-1, -1]")
	w.refuse(one(`"from": "raw", "raw": {"dtype": "float32"}, "shape": [-1]`), "wrong_count", "2 bytes")
}

func TestSerializedTensors(t *testing.T) {
	w := newWorld(t)
	serialized := func(shape tensor.Shape, values ...int64) [][]byte {
		return [][]byte{exampletest.MarshalTensor(tensor.OfInt64(values, shape...))}
	}
	w.examples("d", fields{"v": serialized(tensor.Shape{1, 2}, 1, 2)},
		fields{"v": serialized(tensor.Shape{2, 1}, 3, 4)})
	w.expect(one(`"serialized": true, "shape": [-1, -1]`), "v=[[[1 2] [0 0]] [[3 0] [4 0]]] lengths=[[1 2] [2 1]]")
	w.refuse(one(`"serialized": true, "shape": [1, 2]`), "shape_mismatch", "[2, 1]", "record 1")
	w.refuse(one(`"image": {}`), "not_an_image", "serialized")
	w.refuse(one(`"dtype": "float32"`), "wrong_type", "serialized")
}

func TestVocabularies(t *testing.T) {
	w := newWorld(t)
	w.write("d", []byte("v,n\ndog,1\ncat,2\nemu,3\n"))
	w.write("train.csv", []byte("v,n\nemu,1\ndog,1\nant,1\ncat,2\ndog,2\n"))
	w.expect(one(`"vocabulary": ["cat", "dog"], "unknown": -1`), "v=[1 0 -1]")
	w.expect(one(`"vocabulary": {"cat": 5, "dog": 5, "emu": 2}, "offset": 1, "dtype": "uint8"`), "v=[6 6 3]")
	w.expect(one(`"vocabulary": {"files": "train.csv"}`), "v=[2 1 3]")
	w.refuse(one(`"vocabulary": ["cat", "dog", "emus"]`), "unknown_value", `"emu"`, `"emus"`, "line 4", "unknown")

	w.write("train.csv", []byte("v,n\nemu,1\ndog,1\ncat,2\n"))
	w.expect(one(`"vocabulary": {"files": "train.csv"}`), "v=[1 0 2]")
}

func TestTables(t *testing.T) {
	w := newWorld(t)
	w.write("d", []byte("id,x,flag,list\n1,0.5,true,1 2\n2,NA,False,\n3.0,2,true,\"[3, 4, 5]\"\n"))
	w.expect(one(`"from": [0, "x"], "dtype": "float32", "default": -1`), "v=[[1 0.5] [2 -1] [3 2]]")
	w.expect(one(`"from": "flag"`), "v=[1 0 1]")
	w.expect(one(`"from": "list", "dtype": "int32", "shape": [-1]`, ragged), "v=[1 2 3 4 5] lengths=[2 0 3]")
	w.expect(one(`"from": "x", "dtype": "string"`), `v=["0.5" "NA" "2"]`)
	w.expect(one(`"from": "x", "dtype": "string", "default": "?"`, `"csv": {"missing": "NA"}`), `v=["0.5" "?" "2"]`)
	w.refuse(one(`"from": "x", "dtype": "float32"`), "missing_value", "line 3", `"NA"`, "default")
	w.refuse(one(`"from": "x", "dtype": "int64", "default": 0`), "not_an_integer", "line 2")
}

func TestGroupedRows(t *testing.T) {
	w := newWorld(t)
	w.write("d", []byte("file,width,label\na,10,1\nb,20,\na,10.0,2\n"))
	const grouped = `"csv": {"group_by": "file"}`
	w.expect(one(`"from": "label", "dtype": "int64", "shape": [-1], "pad": -1`, grouped),
		"v=[[1 2] [-1 -1]] lengths=[2 0]")
	w.expect(one(`"from": "width", "dtype": "int64"`, grouped), "v=[10 20]")
	w.refuse(one(`"from": "label", "dtype": "int64"`, grouped), "rows_disagree", `"1" and "2"`, "[-1]", "line 4")
	w.write("d", []byte("file,v\na,1\nb,2\na,3\na,x\n"))
	w.refuse(one(`"dtype": "int64", "shape": [-1]`, grouped), "not_a_number", "line 5")
}

func TestRaggedListsOfAFixedCountKeepEveryValue(t *testing.T) {
	w := newWorld(t)
	w.examples("d", fields{"@v": []any{[]int64{1, 2}, []int64{3, 4, 5}}})
	w.expect(one(`"dtype": "int64", "shape": [2, -1]`, ragged), "v=[1 2 3 4 5] lengths=[3] items=[2 3]")
}

func TestADefaultGoesThroughTheVocabularyInAGroup(t *testing.T) {
	w := newWorld(t)
	w.write("d", []byte("file,label\na,cat\na,NA\n"))
	w.expect(one(`"from": "label", "shape": [-1], "vocabulary": ["none", "cat"], "default": "none"`,
		`"csv": {"group_by": "file", "missing": "NA"}`), "v=[[1 0]] lengths=[2]")
}

func TestAGroupsRowsStayTogether(t *testing.T) {
	w := newWorld(t)
	w.write("d", []byte("k,lat,lon\na,1,\na,,20\na,,\na,3,30\nb,5,\n"))
	const stacked, grouped = `"from": ["lat", "lon"], "dtype": "float32", "shape": [-1]`, `"csv": {"group_by": "k"}`
	w.expect(one(stacked+`, "default": -1`, grouped, ragged), "v=[[1 -1] [-1 20] [-1 -1] [3 30] [5 -1]] lengths=[4 1]")
	w.refuse(one(stacked, grouped), "missing_value", `"lat"`)

	w.write("a.png", greyPNG([]byte{1}))
	w.write("d", []byte("file,label,x\na.png,cat,\na.png,,1\n"))
	w.refuse(`{"files": "d", "csv": {"group_by": "file"}, "features": {"file": {"image": {"dir": "."}}, `+
		`"label": {"dtype": "string", "shape": [-1]},
		"v": {"from": ["x", "x", "x", "x"], "shape": [-1], "boxes": {"image": "file", "format": "xyxy", `+
		`"normalized": true, "with": ["label"]}}}}`, "rows_disagree", "row 1")
}

func TestADefaultDoesNotHideAMisspeltSource(t *testing.T) {
	w := newWorld(t)
	w.write("d", []byte("age,label\n31,1\n"))
	w.refuse(one(`"from": "lable", "dtype": "int64", "default": 0`), "missing_key", `"label"`)
	w.examples("d", fields{"label": []int64{1}})
	w.refuse(one(`"from": "lable", "dtype": "int64", "default": 0`), "missing_key", `"label"`)

	w.write("a.csv", []byte("age,v\n31,1\n"))
	w.write("b.csv", []byte("age\n32\n"))
	w.expect(`{"files": "*.csv", "features": {"v": {"dtype": "int64", "default": -1}}}`, "v=[1 -1]")
}

func TestListsInCells(t *testing.T) {
	w := newWorld(t)
	const list = `"dtype": "float32", "shape": [-1]`
	w.write("d", []byte("v;n\n1, 2;1\n[3,4];1\n(5 6);1\n[];1\n1,5 2,5;0,5\n"))
	w.expect(one(list, ragged, `"csv": {"delimiter": ";", "decimal": ","}`),
		"v=[1 2 3 4 5 6 1.5 2.5] lengths=[2 2 2 0 2]")
	for cell, code := range map[string]string{"[1,,3]": "missing_value", "[1,5 2,5]": "not_a_number",
		"[[1],[2,3]]": "not_a_number"} {
		w.write("d", []byte("v;n\n"+cell+";1\n"))
		w.refuse(one(list, `"csv": {"delimiter": ";"}`), code)
	}
}
