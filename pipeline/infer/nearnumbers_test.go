package infer

import (
	"strings"
	"testing"
)

func (w *world) runOnCells(cells string) *Report {
	w.T.Helper()
	w.text("t.csv", "n,x\n1,\""+strings.ReplaceAll(cells, "~", "\"\n1,\"")+"\"\n")
	return w.run(`{"files": "t.csv"}`)
}

func TestNumbersThatWouldBeServedAsTextAreRefused(t *testing.T) {
	w := newWorld(t)
	for cells, phrase := range map[string]string{
		"0.125~(0.25)~(0.5)":                        "negative",
		"(0.25)~(0.5)":                              "negative",
		"0.125~0.25-~0.5-":                          "negative",
		"1,250.75~9,374.25":                         `csv.decimal to "."`,
		"1.250,75~9.374,25":                         `csv.decimal to ","`,
		"$1,200.00~$35.00":                          "currency",
		"95%~100%":                                  "percent",
		"3~１２５０．７５":                                 "full-width",
		"20~-~-~-":                                  "csv.missing",
		"20~#DIV/0!~#REF!":                          "csv.missing",
		"1.5~unknown~2.5~unknown~3":                 "csv.missing",
		"20~about 23~26~29~32~35":                   "line 3",
		"years~20~23~26~29~32":                      "csv.skip_rows to 2",
		strings.Repeat("7~", 200) + "seven~eight~9": "2 of its cells",
	} {
		w.refused(w.runOnCells(cells), "not_a_number", `"x"`, `"dtype": "string"`, phrase)
	}
}

func TestTextWithDigitsIsNotRefused(t *testing.T) {
	w := newWorld(t)
	for _, cells := range []string{
		"113803~A/5 21171~373450~PC 17599~330877", "0~1~3+~2~3+", "1~2~X~3~Y", "yes~42",
		"1~Once upon a time~7",
		"2024-01-02~2024-01-03", "01.02.2024~02.02.2024", "12:30~13:45", "10.0.0.1~10.0.0.2~192.168.100.200",
		"1.0~1.2.3~2.0~2.0.1~3.1", "(555) 123-4567~555-987-6543", "02134~10001~12345-6789", "10-20~20-30",
		"+~-~?", "(1,)~(2,)", "(1,2)~(3,4)", "[1]~[2]", "4|27~3~5",
	} {
		if refusal := w.runOnCells(cells).Refusal; refusal != nil {
			t.Errorf("%s: %v", cells, refusal)
		}
	}
	w.text("t.jsonl", `{"x": "$5"}`+"\n"+`{"x": "12"}`)
	if refusal := w.run(`{"files": "t.jsonl"}`).Refusal; refusal != nil {
		t.Errorf("JSON's strings: %v", refusal)
	}
}
