package csv_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format/formattest"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
)

// csvOpen writes the texts as 0.csv, 1.csv and so on, and opens them as one dataset.
func csvOpen(w *formattest.World, options spec.CSV, texts ...string) (record.Source, error) {
	var names []string
	for i, text := range texts {
		names = append(names, fmt.Sprint(i, ".csv"))
		w.Write(names[i], []byte(text))
	}
	return w.TryOpen("", &options, names...)
}

// csvRead shows all records as "a~b / c~d", a group's cells joined by + and a bad record as its error.
func csvRead(t *testing.T, options spec.CSV, keys []spec.Key, texts ...string) (string, error) {
	w := formattest.NewWorld(t)
	d, err := csvOpen(w, options, texts...)
	if err != nil {
		return "", err
	}
	if keys == nil {
		keys = d.Schema().Keys()
	}
	r, err := d.NewReader(keys, nil)
	if err != nil {
		return "", err
	}
	w.Must(r.Load(t.Context(), formattest.UpTo(d.Len()), memory.Heap{}))
	records := make([]string, d.Len())
	for i := range records {
		values, err := r.Parse(i)
		var cells []string
		if err != nil {
			e := fault.From(err)
			cells = []string{fmt.Sprintf("%s %s:%d:%d", e.Code, e.File, e.Line, e.Column)}
		}
		for _, v := range values {
			if cells = append(cells, "missing"); v.Kind == record.Text {
				cells[len(cells)-1] = string(bytes.Join(v.Bytes, []byte("+")))
			}
		}
		records[i] = strings.Join(cells, "~")
	}
	return strings.Join(records, " / "), nil
}

func csvKeys(keys ...any) (list []spec.Key) {
	for _, key := range keys {
		if name, ok := key.(string); ok {
			list = append(list, spec.Named(name))
		} else {
			list = append(list, spec.Numbered(key.(int)))
		}
	}
	return list
}

type csvCase struct {
	name    string
	texts   []string
	options spec.CSV
	keys    []spec.Key
	// want is the records, or else code and a part of the refusal.
	want, code string
}

func csvCheck(t *testing.T, cases []csvCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			got, err := csvRead(t, c.options, c.keys, c.texts...)
			if c.code != "" {
				_ = (&formattest.World{T: t}).Refusal(err, c.code, c.want)
			} else if err != nil || got != c.want {
				t.Errorf("got %q, %v, want %q", got, err, c.want)
			}
		})
	}
}

func TestCSVColumns(t *testing.T) {
	one := func(text string) []string { return []string{text} }
	reordered := []string{"x,y\n1,2\n", "", "Y;X\n4;3\n", "x,y\n"}
	csvCheck(t, []csvCase{
		{name: "any case", texts: one("X,y\n1,2\n"), keys: csvKeys("Y", "x", 0), want: "2~1~1"},
		{name: "exact case first", texts: one("x,X\n1,2\n"), keys: csvKeys("X", "x"), want: "2~1"},
		{name: "names across files", texts: reordered, keys: csvKeys("x", "y"), want: "1~2 / 3~4"},
		{name: "numbers follow the first file", texts: reordered, keys: csvKeys(0, 1), want: "1~2 / 3~4"},
		{name: "renamed across files", texts: reordered[:3], options: spec.CSV{Columns: []string{"a", "b"}}, keys: csvKeys("a"), want: "1 / 3"},
		{name: "numbers where names differ", texts: []string{"x,y\n1,2\n", "a,b\n3,4\n"}, keys: csvKeys(1, "y"), want: "2~2 / 4~missing"},
		{name: "a column in one file", texts: []string{"x\n1\n", "z,x\n2,3\n"}, want: "1~missing / 3~2"},
		{name: "a required column in one file", texts: []string{"x\n1\n", "z,x\n2,3\n"}, keys: csvKeys("z"), want: "missing / 2"},
		{name: "header in the first file only", texts: []string{"x,y\n1,2\n", "3,4\n"}, keys: csvKeys("y"), want: "2 / 4"},
		{name: "stated names", texts: one("1,2\n"), options: spec.CSV{Columns: []string{"a", "b"}}, keys: csvKeys("b"), want: "2"},
		{name: "empty last column", texts: one("1,\n2,\n"), keys: csvKeys(1, 0), want: "~1 / ~2"},
		{name: "duplicates by number", texts: one("x,x,\n1,2,3\n"), want: "1~2~3"},
		{name: "a name settles the header", texts: one("who,what\ntom,cat\n"), keys: csvKeys(0, "what"), want: "tom~cat"},
		{name: "so does a second file", texts: []string{"who,what\ntom,cat\n", "who,what\nrex,dog\n"}, keys: csvKeys(0), want: "tom / rex"},
		{name: "bad row", texts: []string{"x,y\n1,2\n", "x,y\n\n3,4\n5\n6,7\n"}, want: "1~2 / 3~4 / wrong_cell_count 1.csv:4:2 / 6~7"},

		{name: "unsettled header", texts: one("tom,cat\nrex,dog\n"), keys: csvKeys(0), code: "header_unclear", want: "csv.header"},
		{name: "unsettled in a later file", texts: []string{"name,label\ntom,cat\n", "rex,dog\nkit,cow\n"}, code: "tables_differ", want: "1.csv"},
		{name: "header judged a record", texts: []string{"x,y\n1,2\n", "x,y\nx,y2\nx,y\n"}, code: "tables_differ", want: "1.csv"},
		{name: "name in a record", texts: one("x,1\n5,2\n"), keys: csvKeys("x"), code: "header_unclear", want: "csv.header"},
		{name: "name in a later row", texts: one("Source,UN\n\nage,fare\nyears,USD\n31,7\n"), keys: csvKeys("years"), code: "header_unclear", want: "csv.skip_rows to 3"},
		{name: "name below a record", texts: one("Year,1850\nage,fare\n31,7\n"), keys: csvKeys("fare"), code: "header_unclear", want: "csv.skip_rows to 1"},
		{name: "name below a guess", texts: one("Fares\nx\n1\n2\n"), keys: csvKeys("x"), code: "header_unclear", want: "line 2"},
		{name: "name in a title", texts: one("Time:,n\ns,m\n1,2\n"), keys: csvKeys("n"), code: "header_unclear", want: "csv.skip_rows to 0"},
		{name: "other widths", texts: []string{"1,2\n", "1,2,3\n"}, code: "tables_differ", want: "3 columns"},
		{name: "duplicate name", texts: one("x,y,x\n1,2,3\n"), keys: csvKeys("x"), code: "duplicate_column", want: "0 and 2"},
		{name: "unknown name", texts: one("x,label\n1,2\n"), keys: csvKeys("lable"), code: "missing_key", want: `did you mean "label"`},
		{name: "name with no header", texts: one("1,2\n"), keys: csvKeys("x"), code: "missing_key", want: "csv.columns"},
		{name: "number too high", texts: one("1,2\n"), keys: csvKeys(2), code: "missing_key", want: "from 0 to 1"},
		{name: "too few names", texts: one("1,2\n"), options: spec.CSV{Columns: []string{"a"}}, code: "wrong_cell_count", want: "2 columns"},
		{name: "names out of order", texts: one("x,y\n1,2\n"), options: spec.CSV{Columns: []string{"y", "x"}}, code: "tables_differ", want: "as column 1"},
	})
}

func TestNamingTheFirstRowMakesItTheHeader(t *testing.T) {
	for _, c := range []struct {
		text string
		key  any
		want int64
	}{{"word\ncat\nword\ndog", "Word", 3}, {"word\ncat\nword\ndog", 0, 4}, {"word\ncat\nword\ndog", "cat", 4}, {"x,1\n5,2", "x", 2}} {
		w := formattest.NewWorld(t)
		w.Write("t.csv", []byte(c.text))
		selection, err := w.library.Resolve(t.Context(), []string{"t.csv"}, "", nil)
		w.Must(err)
		d, err := w.library.OpenFor(t.Context(), selection, csvKeys(c.key), nil)
		w.Must(err)
		if d.Close(); d.Len() != c.want {
			t.Errorf("%q by %v has %d records, want %d", c.text, c.key, d.Len(), c.want)
		}
	}
}

func TestCSVGroups(t *testing.T) {
	byFile := spec.CSV{GroupBy: new(spec.Named("file"))}
	csvCheck(t, []csvCase{
		{name: "first appearance", options: byFile, texts: []string{"file,x\nb,1\na,2\nb,\n", "x,file\n4,c\n5,\"a\"\n"}, want: "b+b~1+ / a+a~2+5 / c~4"},
		{name: "a bad row spoils its group", options: byFile, texts: []string{"file,x\na,1\nb,2\na,3,4\n"}, want: "wrong_cell_count 0.csv:4:3 / b~2"},
		{name: "no value", options: byFile, texts: []string{"file,x\na,1\n,2\n,3\n"}, want: "a~1 / missing_value 0.csv:3:1 / missing_value 0.csv:4:1"},
		{name: "no rows", options: byFile, texts: []string{"file,x\n"}, want: ""},
		{name: "no such column", options: byFile, texts: []string{"path,x\na,1\n"}, code: "missing_key", want: "csv.group_by"},
		{name: "absent from a file", options: byFile, texts: []string{"file,x\na,1\n", "x\n2\n"}, code: "missing_key", want: "1.csv"},
	})
}

func TestCSVPlacesInAGroup(t *testing.T) {
	w := formattest.NewWorld(t)
	d, err := csvOpen(w, spec.CSV{GroupBy: new(spec.Named("k"))}, "k,v\na,1\nb,2\nb,3\na,x\n", "v,k\n4,b\n5,a\n")
	w.Must(err)
	r := w.Reader(d, "v")
	w.Must(r.Load(t.Context(), []int64{1, 0}, memory.Heap{}))
	for row, want := range []string{"0.csv:2:2", "0.csv:5:2", "1.csv:3:1", "0.csv:2:2"} {
		if at := r.PlaceOf(1, 0, row); fmt.Sprintf("%s:%d:%d", at.File, at.Line, at.Column) != want || *at.Record != 0 {
			t.Errorf("row %d is at %v, want %s", row, at, want)
		}
	}
}

func TestCSVEncodings(t *testing.T) {
	const text = "pet,n\ncafé,1\n"
	utf16 := func(order unicode.Endianness, mark unicode.BOMPolicy) []string {
		encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(text)
		return []string{encoded}
	}
	latin, _ := charmap.Windows1252.NewEncoder().String(text)
	csvCheck(t, []csvCase{
		{name: "little-endian", texts: utf16(unicode.LittleEndian, unicode.UseBOM), want: "café~1"},
		{name: "big-endian", texts: utf16(unicode.BigEndian, unicode.UseBOM), want: "café~1"},
		{name: "compressed", texts: []string{string(formattest.WithGzip([]byte(utf16(unicode.BigEndian, unicode.UseBOM)[0])))}, want: "café~1"},
		{name: "no mark", texts: utf16(unicode.LittleEndian, unicode.IgnoreBOM), code: "bad_encoding", want: "csv.encoding"},
		{name: "stated", texts: []string{latin, "\ufeff" + text}, options: spec.CSV{Encoding: "latin1"}, want: "café~1 / café~1"},
		{name: "not stated", texts: []string{latin}, want: "bad_encoding 0.csv:2:1"},
		{name: "stated wrongly", texts: []string{latin}, options: spec.CSV{Encoding: "shift_jis"}, want: "bad_encoding 0.csv:2:1"},
		{name: "unknown", texts: []string{text}, options: spec.CSV{Encoding: "morse"}, code: "invalid_spec", want: "morse"},
	})
}

func TestCSVPlacesSurviveARestart(t *testing.T) {
	w := formattest.NewWorld(t)
	text, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("Report\nnote;x\n" + strings.Repeat("\"a\nb\";1,5\n", 20_000))
	w.Write("t.csv", []byte(text))
	for range 2 {
		d := w.Open("t.csv")
		r := w.Reader(d, "x")
		w.Must(r.Load(t.Context(), []int64{19_000}, memory.Heap{}))
		entries, err := r.Entries(0)
		w.Must(err)
		x, _ := entries[1].Value.Notation.Float(entries[1].Value.Bytes[0])
		row, cell := r.Place(0), r.PlaceOf(0, 0, 0)
		if x != 1.5 || row.Line != 38_003 || cell.Line != 38_004 || cell.Column != 2 || len(d.Describe().Warnings) != 1 {
			t.Fatalf("got %v at %v and %v, with the warnings %q", x, row, cell, d.Describe().Warnings)
		}
		d.Close()
		w.Restart()
	}
}

func csvNumbers(rows int, format string) (text []byte) {
	random := rand.New(rand.NewPCG(1, 2))
	for range rows {
		text = fmt.Appendf(text, format, random.IntN(1000), random.IntN(100_000), random.NormFloat64(), 100*random.Float64())
	}
	return text
}

func BenchmarkCSVIndex(b *testing.B) {
	text := csvNumbers(400_000, "%d,%d,%.6f,%.4f\n")
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		b.StopTimer()
		w := formattest.NewWorld(b)
		w.Write("t.csv", text)
		b.StartTimer()
		w.Open("t.csv").Close()
	}
}

func BenchmarkCSVRead(b *testing.B) {
	const size, batches = 1024, 64
	for name, format := range map[string]string{"short": "%d,%d,%.6f,%.4f\n", "long": "%d,%d,%v,%v\n", "quoted": `"%d","%d","%.6f","%.4f"` + "\n"} {
		b.Run(name, func(b *testing.B) {
			w := formattest.NewWorld(b)
			w.Write("t.csv", csvNumbers(size*batches, format))
			r, err := w.Open("t.csv").NewReader(csvKeys(0, 1, 2, 3), nil)
			w.Must(err)
			records, buffer := formattest.UpTo(size*batches), memory.Heap{}
			b.ReportAllocs()
			for n := 0; b.Loop(); n++ {
				w.Must(r.Load(b.Context(), records[n%batches*size:][:size], buffer))
				for i := range size {
					values, _ := r.Parse(i)
					for k := range values {
						if _, ok := values[k].Notation.Float(values[k].Bytes[0]); !ok {
							b.Fatalf("%s is no number", values[k].Bytes[0])
						}
					}
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*size), "ns/row")
		})
	}
}
