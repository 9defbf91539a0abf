package csvtext

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/spec"
	"batchwell/testdata/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

// reading is a whole table. A bad row is one cell that tells its error.
type reading struct {
	*Table
	rows [][]string
	// verbatim is rows with the cells' own spaces.
	verbatim [][]string
	offsets  []int64
}

func optionsOf(csv spec.CSV) Options {
	limits := limit.Defaults()
	return Options{CSV: csv, Field: limits.CSVField, Record: limits.Record}
}

func read(text string, options Options) (reading, error) {
	options.Ahead = func(offset int64) io.Reader { return strings.NewReader(text[offset:]) }
	var spans [][2]int64
	table, err := Scan(strings.NewReader(text), options, func(offset, size int64) error {
		spans = append(spans, [2]int64{offset, offset + size})
		return nil
	})
	if err != nil {
		return reading{}, err
	}
	r := reading{Table: table}
	var splitter Splitter
	for _, span := range spans {
		cells, err := splitter.Split(table, []byte(text[span[0]:span[1]]), span[0])
		var row []string
		if err != nil {
			mark := table.MarkBefore(span[0])
			row = []string{describe(OnLine(err, mark.Line+table.CountLines([]byte(text[mark.Offset:span[0]]))))}
		} else {
			for _, cell := range cells[:table.Columns] {
				row = append(row, string(cell))
			}
		}
		r.rows = append(r.rows, row)
		r.offsets = append(r.offsets, span[0])
		row = slices.Clone(row)
		for i, cell := range splitter.Verbatim() {
			if err == nil && cell != nil && i < len(row) {
				row[i] = string(cell)
			}
		}
		r.verbatim = append(r.verbatim, row)
	}
	return r, nil
}

func describe(err error) string {
	e := fault.From(err)
	severity := "fatal"
	if e.Skippable {
		severity = "bad"
	}
	if e.Hint == "" {
		severity = "unexplained"
	}
	return fmt.Sprintf("%s %s at %d:%d", severity, e.Code, e.Line, e.Column)
}

// summarize writes a table as [name~name] cell~cell / cell~cell, with ? after a guessed header.
func summarize(text string, options Options) string {
	r, err := read(text, options)
	if err != nil {
		return describe(err)
	}
	header := ""
	if r.Header != nil {
		header = "[" + strings.Join(r.Header[:min(r.Columns, len(r.Header))], "~") + "] "
	}
	if r.Guessed {
		header += "? "
	}
	return strings.TrimSpace(header + joinRows(r.rows))
}

func joinRows(rows [][]string) string {
	var joined []string
	for _, row := range rows {
		joined = append(joined, strings.Join(row, "~"))
	}
	return strings.Join(joined, " / ")
}

func mustRead(t *testing.T, text string) reading {
	t.Helper()
	r, err := read(text, optionsOf(spec.CSV{}))
	if err != nil {
		t.Fatalf("%.80q: %v", text, err)
	}
	return r
}

type example struct {
	name, text, want string
	csv              spec.CSV
}

func check(t *testing.T, examples []example) {
	t.Helper()
	for _, e := range examples {
		if got := summarize(e.text, optionsOf(e.csv)); got != e.want {
			t.Errorf("%s:\n got %q\nwant %q", e.name, got, e.want)
		}
	}
}
