package infer

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestATablesColumnsGetPlainTypes(t *testing.T) {
	w := newWorld(t)
	w.text("d.csv", "label,age,zip,ok,time,price\n1,2.5,007,true,1700000000.5,3\n"+
		",NA,123,false,0,4\n2,1,123,true,0,oops\n")
	report := w.expect("d.csv", "{age:{dtype:float32,default:NaN},label:{dtype:int64,default:-1},ok:{dtype:bool},"+
		"price:{dtype:string},time:{dtype:float64},zip:{dtype:string}}", `"age" lacks`, `"label" lacks`, "line 4")
	if report.Features["label"].Missing != 1 {
		t.Errorf("got %+v", report.Features["label"])
	}
	w.text("bare.csv", "1,2.5\n3,4\n")
	w.expect("bare.csv", "{column_0:{from:0,dtype:int64},column_1:{from:1,dtype:float32}}")
}

func TestFloat32IsNotPickedWhereItErasesVariation(t *testing.T) {
	w := newWorld(t)
	for cells, want := range map[string]string{
		"500200.07 500200.08 500200.06":   "float64",
		"0 500200.07 500200.08 500200.06": "float64",
		"1.00000001 1.00000002":           "float64",
		"48.858370 48.858374 48.858391":   "float64",
		"1e-60 2e-60 0.5":                 "float64",
		"1e39 0.5":                        "float64",
		"16777217 0.5":                    "float64",
		"500200.5 500201.25":              "float32",
		"500200.07 500200.07":             "float32",
		"0.3 0.30000000000000004 0.1":     "float32",
		"0.9968 0.9978 0.9956":            "float32",
		"40.712776 34.052235 41.878113":   "float32",
	} {
		if got := w.column(strings.Fields(cells)...); got != "{dtype:"+want+"}" {
			t.Errorf("%s: got %s, want %s", cells, got, want)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	var cells []string
	for range 5000 {
		cells = append(cells, fmt.Sprint(random.NormFloat64()))
	}
	if got := w.column(cells...); got != "{dtype:float32}" {
		t.Errorf("random doubles: got %s", got)
	}
}

func TestCellsAreListsOnlyWhereTheyCanBeNothingElse(t *testing.T) {
	w := newWorld(t)
	const text = "{dtype:string}"
	for cells, want := range map[string]string{
		"[1, 2]~[3]~[]":             "{dtype:int64,shape:[-1],pad:-1}",
		"[0.5 1.]~[2. 3.]":          "{dtype:float32,shape:[2]}",
		"[1, null]~[2, 3]":          "{dtype:int64,shape:[2],default:-1}",
		`['a', 'b c']~['1']~`:       "{dtype:string,shape:[-1]}",
		"1,20,3~3~4,0":              "{dtype:int64,shape:[-1],pad:-1,separator:,}",
		"4|27~3":                    "{dtype:int64,shape:[-1],pad:-1,separator:|}",
		"16 0 5~7":                  "{dtype:int64,shape:[-1],pad:-1,separator: }",
		"1 2 3 4 5~6 7 8 9 10":      "{dtype:int64,shape:[5],separator: }",
		"555 123 4567~555 987 6543": text,
		"1,234,567~12~1,000":        text,
		"1|2~3;4":                   text,
		"Action|Comedy~Drama":       text,
		"[deleted]~[1, 2]":          text,
		"[[1, 2], [3, 4]]":          text,
		"1 2 buckle my shoe~3 4 5":  text,
	} {
		if got := w.column(strings.Split(cells, "~")...); got != want {
			t.Errorf("%s: got %s, want %s", cells, got, want)
		}
	}
	w.text("pairs.tsv", "text\tlabels\ngood\t1,20\nbad\t3\n")
	w.refused(w.run(`{"files": "pairs.tsv"}`), "not_a_number", `"separator"`, "csv.decimal")
	w.expect(`{"files": "pairs.tsv", "csv": {"decimal": ","}}`, "{labels:{dtype:float32},text:{dtype:string}}")
}

func TestSpacedNumbersAreRefusedWhereTheyMayBeLists(t *testing.T) {
	w := newWorld(t)
	w.text("t.csv", "income;count;padded\n52 000,5;52 000; 1\n1 250,75;950; 2\n3;1 250 000; 3\n")
	w.expect("t.csv", "{count:{dtype:int64},income:{dtype:float32},padded:{dtype:int64}}")
	for _, cell := range []string{"100 200", "10 120 200 300", "101 202 303 404 505 606 707 808"} {
		w.text("lists.csv", "x,y\n"+cell+",1\n3,2\n")
		w.refused(w.run(`{"files": "lists.csv"}`), "not_a_number", `"x"`, `"shape"`, `"dtype"`)
	}
}

func TestAScalarWithAGapStaysAScalar(t *testing.T) {
	w := newWorld(t)
	if got := w.column("true", "", "false"); got != "{dtype:int8,default:-1}" {
		t.Errorf("a flag: got %s", got)
	}
	w.images("images/a.png", "images/b.png")
	w.text("m.csv", "file,y\na.png,0\n,1\nb.png,1\n")
	report := w.expect("m.csv", "{file:{dtype:uint8,image:{dir:images}},y:{dtype:int64}}",
		"1 of 3 records have no value")
	if *report.Spec.MaxSkipped != 1 {
		t.Errorf("got %s", brief(report.Spec))
	}
	w.text("rows.csv", "key,size,label\na,1,5\nb,2,\na,,6\n")
	w.expect(`{"files": "rows.csv", "csv": {"group_by": "key"}}`,
		"{key:{dtype:string},label:{dtype:int64,shape:[-1],pad:-1},size:{dtype:int64}}")
}

func TestAGroupsListsStayInStep(t *testing.T) {
	w := newWorld(t)
	w.text("rows.csv", "key,label,score\na,1,\na,2,0.5\na,3,0.25\n")
	w.expect(`{"files": "rows.csv", "csv": {"group_by": "key"}}`,
		"{key:{dtype:string},label:{dtype:int64,shape:[-1],pad:-1},"+
			"score:{dtype:float32,shape:[-1],default:NaN,pad:-1}}",
		`"score" lacks`)
}

func TestDTypesHoldEachSource(t *testing.T) {
	w := newWorld(t)
	w.text("t.tsv", "east\tsmall\ttime\tid\tlabels\twords\n"+
		"500200.07\t0.5\t1533151603547590\t9007199254740993\t4,27\ta|b\n"+
		"500200.08\t100000.5\t1533151603547591\t1\t3\tc\n")
	for feature, want := range map[string]string{
		`{"from": "small"}`:                    "float32",
		`{"from": ["small", "east"]}`:          "float64",
		`{"from": ["small", "time"]}`:          "float64",
		`{"from": ["time", "id"]}`:             "int64",
		`{"from": "labels", "shape": [-1]}`:    "int64",
		`{"from": "labels", "separator": ","}`: "int64",
		`{"from": "words", "separator": "|"}`:  "string",
		`{"from": "none", "default": 0.5}`:     "float32",
	} {
		in, s := w.input(`{"files": "t.tsv", "features": {"x": ` + feature + `}}`)
		w.Must(DTypes(t.Context(), in, s))
		if got := s.Features["x"].DType.String(); got != want {
			t.Errorf("%s: got %s, want %s", feature, got, want)
		}
	}
	in, s := w.input(`{"files": "t.tsv", "features": {"x": {"from": ["id", "small"]}}}`)
	w.Refusal(DTypes(t.Context(), in, s), "bad_cast", `"id"`, `feature "x"`)
}

func TestEachPlaceInAListKeepsItsVariation(t *testing.T) {
	w := newWorld(t)
	w.text("t.jsonl", `{"x": [500200.07, 1], "y": [0.1, 1]}`+"\n"+`{"x": [500200.08, 2], "y": [0.2, 2]}`+"\n")
	w.expect("t.jsonl", "{x:{dtype:float64,shape:[2]},y:{dtype:float32,shape:[2]}}")
	if got := w.column("[1, 500200.07]", "[2.5, 500200.08]"); got != "{dtype:float64,shape:[2]}" {
		t.Errorf("lists in cells: got %s", got)
	}
}
