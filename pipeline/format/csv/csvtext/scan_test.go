package csvtext

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
)

func TestRowsEqualEncodingCSV(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "12", "é", ",", ";", "\t", "|", `"`, "\n", "\r\n", "x y", "\x7f", "#"})
	cell := rapid.Map(rapid.SliceOfN(pieces, 0, 6), func(parts []string) string {
		return strings.Trim(strings.Join(parts, ""), "\t")
	})
	rapid.Check(t, func(t *rapid.T) {
		width := rapid.IntRange(1, 6).Draw(t, "width")
		rows := rapid.SliceOfN(rapid.SliceOfN(cell, width, width), 1, 8).Draw(t, "rows")
		var text strings.Builder
		writer := csv.NewWriter(&text)
		writer.Comma = rapid.SampledFrom([]rune(delimiters)).Draw(t, "delimiter")
		writer.UseCRLF = rapid.Bool().Draw(t, "crlf")
		for _, row := range rows {
			if err := writer.Write(append(row, "end")); err != nil {
				t.Fatal(err)
			}
		}
		writer.Flush()
		// The copies carry rows across the ends of windows.
		copies := rapid.SampledFrom([]int{1, 1, 1 + 2*firstWindow/text.Len()}).Draw(t, "copies")
		file := strings.Repeat(text.String(), copies)
		oracle := csv.NewReader(strings.NewReader(file))
		oracle.Comma = writer.Comma
		want, err := oracle.ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		stated := spec.CSV{Delimiter: string(writer.Comma), Quote: spec.QuoteMark, Header: new(false), SkipRows: new(0)}
		got, err := read(file, optionsOf(stated))
		if err != nil || !reflect.DeepEqual(got.rows, want) {
			t.Fatalf("the rows differ (%v) for %q", err, text.String())
		}
	})
}

func TestFindingsPastTheSample(t *testing.T) {
	many := strings.Repeat("1,2,\n", 40_000)
	for text, want := range map[string]string{
		"x,y\n" + many + "3,4,5\n":  "bad wrong_cell_count at 40002:3",
		"x,y,\n" + many + "3,4,5\n": "3~4~5",
		many + "3,4,5\n":            "3~4~5",
		many + "\n\n3\n":            "bad wrong_cell_count at 40003:2",
		many + `3,"` + strings.Repeat("long\n", 50_000) + "\",\n4\n": "bad wrong_cell_count at 90002:2",
	} {
		if got := summarize(text, optionsOf(spec.CSV{})); !strings.HasSuffix(got, " / "+want) {
			t.Errorf("got the end %q, want %q", got[max(len(got)-60, 0):], want)
		}
	}
}

// endless repeats a text and counts what is read of it.
type endless struct {
	text string
	read int
}

func (e *endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = e.text[(e.read+i)%len(e.text)]
	}
	e.read += len(p)
	return len(p), nil
}

func TestLimitsStopTheReading(t *testing.T) {
	options := optionsOf(spec.CSV{})
	options.Field.Max = 100_000
	options.Record.Max = 400_000
	rows := "x,y\n" + strings.Repeat("1,2\n", 100)
	for _, c := range []struct{ start, repeated, want, flag string }{
		{"", "x", "1:1", "max-csv-field"},
		{"x,y\n1,\"", "a\n", "2:2", "max-csv-field"},
		{rows + "1,", "a", "102:2", "max-csv-field"},
		{rows + "1,\"", "a\n", "102:2", "max-csv-field"},
		{rows + "1," + strings.Repeat("a", 100_001) + "\n", "1,2\n", "102:2", "max-csv-field"},
		{rows, "1,", "102:0", "max-record"},
		{"", "\n", "400002:0", "max-record"},
	} {
		rest := &endless{text: c.repeated}
		_, err := Scan(io.MultiReader(strings.NewReader(c.start), rest), options, func(_, _ int64) error { return nil })
		isRefused := describe(err) == "fatal limit_exceeded at "+c.want && strings.Contains(err.Error(), c.flag)
		if !isRefused || rest.read > 1<<20 {
			t.Errorf("repeating %q: got %v after %d bytes, want %s at %s", c.repeated, err, rest.read, c.flag, c.want)
		}
	}
}

func TestSplittingDoesNotAllocate(t *testing.T) {
	table := &Table{Dialect: Dialect{Delimiter: ',', Newline: '\n'}, Width: 4, Columns: 4}
	var splitter Splitter
	for _, text := range []string{"1,22,0.5,-3.25\n", `"1", 2.0 ,0.12345678901234567,1e-3`} {
		row := []byte(text)
		allocations := testing.AllocsPerRun(10, func() {
			cells, _ := splitter.Split(table, row, 0)
			_, isInt := record.Plain.Int(cells[1])
			if _, isFloat := record.Plain.Float(cells[2]); !isInt || !isFloat {
				t.Fatalf("no numbers in %q", cells)
			}
		})
		if allocations > 0 {
			t.Errorf("%q takes %v allocations", text, allocations)
		}
	}
}

func FuzzCSV(f *testing.F) {
	for _, seed := range []string{
		"x,y\n1,2\n", "sep=;\r\nTitle;\r\n\r\na;b\r\n1,5;\"x\"\"\r\ny\"\r\n", "# c\n1 2\n3 4",
		"a.png 0\n\" 1", "a\t\"b\nc\td\"\n", "a\tb\r\"q\" r\t1\r", ",0,1\n0,.5,1e3,\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r, err := read(text, optionsOf(spec.CSV{}))
		if err != nil {
			if !strings.HasPrefix(describe(err), "fatal") {
				t.Fatalf("%s: %v", describe(err), err)
			}
			return
		}
		cells := record.NewNotation(r.Decimal, nil)
		for _, row := range r.rows {
			for _, cell := range row {
				whole, isInt := cells.Int([]byte(cell))
				n, isFloat := cells.Float([]byte(cell))
				if isInt && (!isFloat || n != float64(whole)) {
					t.Fatalf("%q is %d and %v", cell, whole, n)
				}
				if !isInt && cells.WhyNot([]byte(cell)).Hint == "" {
					t.Fatalf("%q is refused with no hint", cell)
				}
			}
		}
		compareSplitters(t, r.Table, []byte(text))
	})
}

func compareSplitters(t *testing.T, table *Table, text []byte) {
	if table.Width == 0 {
		return
	}
	var quick, slow Splitter
	for len(text) > 0 {
		size := table.frameRow(text, nil).size
		row := trimLineEnd(text[:size])
		text = text[size:]
		seen, ok := cut(quick.reset(table.Width), row, table.Delimiter)
		if !ok || !quick.tidy(table, row, seen.quotes) {
			continue
		}
		slow.reset(table.Width)
		err := slow.splitAny(table, row)
		if err != nil || fmt.Sprintf("%q", quick.cells) != fmt.Sprintf("%q", slow.cells) {
			t.Fatalf("%q splits into %q and %q (%v)", row, quick.cells, slow.cells, err)
		}
		if !slices.EqualFunc(quick.verbatim, slow.verbatim, bytes.Equal) {
			t.Fatalf("%q keeps the spaces of %q and of %q", row, quick.verbatim, slow.verbatim)
		}
	}
}
