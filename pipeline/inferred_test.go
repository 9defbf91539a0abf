package pipeline

import (
	"archive/tar"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"batchwell/pipeline/batch"
	"batchwell/pipeline/example/exampletest"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/format/formattest"
	"batchwell/pipeline/order"
	"batchwell/pipeline/tensor"
)

// generator makes small datasets whose keys each draw from one family of values, with gaps and strays.
type generator struct{ *rand.Rand }

func draw[T any](g generator, choices []T) T { return choices[g.IntN(len(choices))] }

// columns gives some keys' values for some records. A gap is the zero value.
func columns[T any](g generator, families [][]T) (all [][]T) {
	records := 1 + g.IntN(6)
	for range 1 + g.IntN(4) {
		family := draw(g, families)
		column := make([]T, records)
		for i := range column {
			switch chance := g.IntN(24); {
			case chance == 0:
				column[i] = draw(g, draw(g, families))
			case chance > 3:
				column[i] = draw(g, family)
			}
		}
		all = append(all, column)
	}
	return all
}

func (g generator) table() (content []byte, options string) {
	all := columns(g, [][]string{
		{"1", "-7", "0", "NA"}, {"0.5", "1e39", "inf", "-1", "?"}, {"true", "False"}, {"007", "12"},
		{"-9223372036854775808", "9223372036854775807"}, {"9007199254740993", "0.5"}, {"500200.07", "500200.08"},
		{"cat", "a b", "None", "größe", "\x01"}, {"a.png", "b", "lost.png"}, {"1 234", "12"},
		{"[1, 2]", "[]", "[3, null]", "[true]"}, {"['a', 'b c']", "[]", "['']"}, {"[0.5 1.]", "[1e39 nan]"},
		{"1,2,3", "4", "5,,6"}, {"1|2", "3"}, {"1 2 3 4 5", "0.5 6"},
	})
	var text strings.Builder
	writer := csv.NewWriter(&text)
	_ = writer.Write([]string{"group", "file", "a", "b", "c"}[:1+len(all)])
	for i := range all[0] {
		row := []string{fmt.Sprint("g", g.IntN(3))}
		for _, column := range all {
			row = append(row, column[i])
		}
		_ = writer.Write(row)
	}
	writer.Flush()
	more := draw(g, []string{"", "", `, "group_by": "group"`, `, "missing": ["?", "None"]`})
	return []byte(text.String()), `, "csv": {"header": true, "delimiter": ","` + more + `}`
}

func savedArray(shape string, size int) string {
	header := fmt.Sprintf("{'descr': '|u1', 'fortran_order': False, 'shape': (%s), }", shape)
	return fmt.Sprintf("\x93NUMPY\x01\x00\x76\x00%-117s\n%s", header, make([]byte, size))
}

func (g generator) examples() (records []fields) {
	matrix := func(rows int) [][]byte {
		return [][]byte{exampletest.MarshalTensor(tensor.OfInt64(make([]int64, 2*rows), rows, 2))}
	}
	all := columns(g, [][]any{
		{[]int64{1}, []int64{-1}}, {[]int64{1, 2}, []int64{math.MinInt64}, []int64{}}, {[]int64{1, 2}},
		{[]float32{0.5}, []float32{float32(math.NaN())}}, {[]float32{-3e38, 1}, []float32{}},
		{texts("a"), texts("")}, {texts("a b", ""), texts("\xff")}, {matrix(1), matrix(2)}, {matrix(2)},
		{[][]byte{photo(3, 1, 0)}}, {[][]byte{classPNG(0, 1, 2)}}, {[][]byte{photo(2, 2, 0), photo(3, 1, 0)}},
		{texts(savedArray("2,", 2))}, {[]any{[]int64{1}, []int64{2, 3}}, []any{}}, {[]any{texts("a"), texts("b")}},
	})
	for i := range all[0] {
		r := fields{}
		for key, column := range all {
			name := []string{"a", "mask", "x/object/b", "c"}[key]
			if _, hasSteps := column[i].([]any); hasSteps {
				name = "@" + name
			}
			if column[i] != nil {
				r[name] = column[i]
			}
		}
		records = append(records, r)
	}
	return records
}

func (g generator) members() (pairs []string) {
	all := columns(g, [][]string{
		{"cls=1", "cls=2\n"}, {"txt=a b", "txt=", "txt=3"}, {"bin=\x00\x01", "bin=\xff"},
		{"jpg=" + string(photo(3, 1, 0)), "png=" + string(greyPNG([]byte{1}))},
		{"seg.png=" + string(classPNG(0, 1, 2))},
		{"npy=" + savedArray("2, 1", 2), "npy=" + savedArray("1, 3", 3)}, {"npy=" + savedArray("", 1)},
		{`json={"a": 1, "b": [1.5, null]}`, `json={"a": null, "b": []}`, `json={"a": 1e300, "b": [2, 3, 4]}`},
		{`json={"a": "x", "b": [[1], [2, 3]]}`, `json={"a": "", "b": [[]]}`, `json={"b": [[4, 5], null]}`},
		{`json={"a": true, "b": ["x y", null]}`, `json={"a": 2, "b": "z"}`, `json={"b": ["1"]}`, `json={`},
		{`json={"a": {"x": 1}}`, `json={"a": 1}`, `json={"a": [1, [2]]}`, `json={"a": [null]}`, `json=[1]`},
		{`json={"o": [{"id": 1, "box": [1, 2]}, {"id": 2}]}`, `json={"o": []}`, `json={"o": [{"box": [3, 4]}]}`},
	})
	for i := range all[0] {
		taken := map[string]bool{"": true}
		for _, column := range all {
			extension, content, _ := strings.Cut(column[i], "=")
			if !taken[extension] {
				pairs = append(pairs, fmt.Sprint(i, ".", extension), content)
			}
			taken[extension] = true
		}
	}
	return append(pairs, "9.cls", "0")[:max(len(pairs), 2)]
}

// expectToRun streams what inspect proposes. It reports false if there is nothing to propose.
func (w *world) expectToRun(request string, data any) bool {
	w.Helper()
	report, err := w.inspect(request)
	if err != nil && fault.From(err).Code == "no_features" {
		return false
	}
	if err != nil {
		w.Errorf("%s\n%q\n%v", request, data, err)
		return false
	}
	proposed, err := json.Marshal(report.Spec)
	w.must(err)
	lacking := report.Records
	err = w.each(string(proposed), order.Params{}, func(b *batch.Batch) { lacking -= int64(len(b.Records)) })
	if err != nil || lacking > 0 && report.Spec.MaxSkipped == nil {
		w.Errorf("%s\n%q\n%d records lack: %v", proposed, data, lacking, err)
	}
	return true
}

func TestEverySpecThatInspectWritesRuns(t *testing.T) {
	const rounds = 100
	w := newWorld(t)
	w.write("images/a.png", greyPNG([]byte{1}))
	w.write("images/b.png", greyPNG([]byte{2}))
	packer := &formattest.World{T: t}
	g := generator{rand.New(rand.NewPCG(1, 1))}
	var ran []bool
	for round := range rounds {
		request := func(extension, more string) string {
			return fmt.Sprintf(`{"files": "%d.%s", "format": %q%s}`, round, extension, extension, more)
		}
		table, options := g.table()
		w.write(fmt.Sprint(round, ".csv"), table)
		records := g.examples()
		w.examples(fmt.Sprint(round, ".tfrecord"), records...)
		members := g.members()
		w.write(fmt.Sprint(round, ".tar"), packer.Shard(tar.FormatPAX, members...))
		ran = append(ran,
			w.expectToRun(request("csv", options), table),
			w.expectToRun(request("tfrecord", ""), fmt.Sprint(records)),
			w.expectToRun(request("tar", ""), members))
	}
	if count := strings.Count(fmt.Sprint(ran), "true"); count < len(ran)*9/10 {
		t.Errorf("only %d of %d datasets have features", count, len(ran))
	}
}
