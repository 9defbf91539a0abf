package infer

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

func TestFindingsHaveMomentsGapsAndOrder(t *testing.T) {
	w := newWorld(t)
	w.text("t.csv", "z,time,name,same\n1,1700000000000001,a,5\n2,1700000000000003,,5\n6,NA,NA,5\n")
	report := w.run(`{"files": "t.csv"}`)
	for name, want := range map[string][2]float64{
		"z": {3, math.Sqrt(14.0 / 3)}, "time": {1700000000000002, 1}, "same": {5, 0},
	} {
		found := report.Features[name]
		if *found.Mean != want[0] || math.Abs(*found.Std-want[1]) > 1e-8 {
			t.Errorf("%s: mean %v, deviation %v", name, *found.Mean, *found.Std)
		}
	}
	if got := brief(report.Order); got != "[z,time,name,same]" || report.Features["name"].Missing != 1 {
		t.Errorf("order %s, and %d names missing", got, report.Features["name"].Missing)
	}
	w.text("t.jsonl", `{"z": 1e300, "m": {"y": [1, 3], "b": 0}}`+"\n"+`{"a": 1, "z": -1e300}`)
	report = w.run(`{"files": "t.jsonl"}`)
	if got := brief(report.Order); got != "[z,m.y,m.b,a]" || report.Features["z"].Std != nil {
		t.Errorf("order %s, and %s", got, brief(report.Features["z"]))
	}
}

func TestStoredPaddingIsTrimmedOnlyInTheProposal(t *testing.T) {
	w := newWorld(t)
	padded := func(values ...int64) []int64 { return append(values, make([]int64, 10-len(values))...) }
	var records []features
	for length := 3; length <= 10; length++ {
		ones := slices.Repeat([]int64{1}, length)
		ids := append(slices.Repeat([]int64{101}, length-1), 102)
		hot := padded()
		hot[length-1] = 1
		records = append(records, features{"ids": padded(ids...), "mask": padded(ones...), "hot": append(hot, 0)})
	}
	w.examples("d", records...)
	const hot = "{hot:{dtype:int64,shape:[11]},"
	report := w.expect("d", hot+"ids:{dtype:int64,shape:[10]},mask:{dtype:int64,shape:[10]}}")
	const trimmed = "{dtype:int64,shape:[-1],pad:0,trim:0}"
	if got := brief(report.Proposed().Spec.Features); got != hot+"ids:"+trimmed+",mask:"+trimmed+"}" {
		t.Error(got)
	}
	if report.Spec.Features["ids"].Trim != nil || report.Features["hot"].Trim != nil {
		t.Error(brief(report))
	}

	for _, r := range records {
		r["segments"] = padded()
	}
	w.examples("e", records...)
	report = w.run(`{"files": "e"}`).Proposed()
	if report.Spec.Features["ids"].Trim != nil || !strings.Contains(brief(report.Features["ids"]), `trim\: 0`) {
		t.Errorf("lists that would fall out of step: %s", brief(report))
	}
}

func TestJSONFieldsThatNoFeatureFitsAreLeftOut(t *testing.T) {
	w := newWorld(t)
	deep := strings.Repeat("[", 9) + "1" + strings.Repeat("]", 9)
	w.text("d", `{"x": 1, "x.1": 2, "both": 1, "jagged": [[[1], [2, 3]]], "deep": `+deep+`, "odd": [1, [2]]}
		{"x": 3, "x.1": 4, "both": {"a": 1}}`)
	w.expect("d", "{both.a:{dtype:int64,default:-1},x:{dtype:int64},x.1:{dtype:int64}}",
		"an object in some records", "different lengths", "too deeply", "both lists and single values", "lacks some")

	w.text("nul.jsonl", `{"text": "a\u0000"}`)
	w.expect("nul.jsonl", "{text:{dtype:string}}")

	var wide, keyed []string
	for n := range 2 * maxPaths {
		wide = append(wide, fmt.Sprintf(`"p%d": 0`, n))
		keyed = append(keyed, fmt.Sprintf(`{"id": 1, "counts": {"word%d": 1}}`, n))
	}
	w.text("wide.jsonl", "{"+strings.Join(wide, ",")+"}")
	w.text("keyed", strings.Join(keyed, "\n"))
	if got := len(w.run(`{"files": "wide.jsonl"}`).Features); got != len(wide) {
		t.Errorf("%d features of a wide record", got)
	}
	w.expect("keyed", "{id:{dtype:int64}}", "nested fields")
}
