package csv_test

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"batchwell/pipeline/format/formattest"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/spec"
)

func TestGroups(t *testing.T) {
	byFile := spec.CSV{GroupBy: new(spec.Named("file"))}
	check(t, []example{
		{
			name:    "first appearance",
			options: byFile, texts: []string{"file,x\nb,1\na,2\nb,\n", "x,file\n4,c\n5,\"a\"\n"},
			want: "b+b~1+ / a+a~2+5 / c~4",
		},
		{
			name:    "a bad row spoils its group",
			options: byFile, texts: []string{"file,x\na,1\nb,2\na,3,4\n"}, want: "wrong_cell_count 0.csv:4:3 / b~2",
		},
		{
			name:    "no value",
			options: byFile, texts: []string{"file,x\na,1\n,2\n,3\n"},
			want: "a~1 / missing_value 0.csv:3:1 / missing_value 0.csv:4:1",
		},
		{name: "no rows", options: byFile, texts: []string{"file,x\n"}, want: ""},
		{
			name:    "no such column",
			options: byFile, texts: []string{"path,x\na,1\n"}, code: "missing_key", want: "csv.group_by",
		},
		{
			name:    "absent from a file",
			options: byFile, texts: []string{"file,x\na,1\n", "x\n2\n"}, code: "missing_key", want: "1.csv",
		},
	})
}

func TestPlacesInAGroup(t *testing.T) {
	w := formattest.NewWorld(t)
	d, err := openTexts(w, spec.CSV{GroupBy: new(spec.Named("k"))}, "k,v\na,1\nb,2\nb,3\na,x\n", "v,k\n4,b\n5,a\n")
	w.Must(err)
	r := w.Reader(d, "v")
	w.Must(r.Load(t.Context(), []int64{1, 0}, memory.Heap{}))
	for row, want := range []string{"0.csv:2:2", "0.csv:5:2", "1.csv:3:1", "0.csv:2:2"} {
		at := r.PlaceOf(1, 0, row)
		if fmt.Sprintf("%s:%d:%d", at.File, at.Line, at.Column) != want || *at.Record != 0 {
			t.Errorf("row %d is at %v, want %s", row, at, want)
		}
	}
}

func TestEncodings(t *testing.T) {
	const text = "pet,n\ncafé,1\n"
	utf16 := func(order unicode.Endianness, mark unicode.BOMPolicy) []string {
		encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(text)
		return []string{encoded}
	}
	compressed := formattest.WithGzip([]byte(utf16(unicode.BigEndian, unicode.UseBOM)[0]))
	latin, _ := charmap.Windows1252.NewEncoder().String(text)
	check(t, []example{
		{name: "little-endian", texts: utf16(unicode.LittleEndian, unicode.UseBOM), want: "café~1"},
		{name: "big-endian", texts: utf16(unicode.BigEndian, unicode.UseBOM), want: "café~1"},
		{
			name: "compressed", texts: []string{string(compressed)},
			want: "café~1",
		},
		{
			name: "no mark", texts: utf16(unicode.LittleEndian, unicode.IgnoreBOM),
			code: "bad_encoding", want: "csv.encoding",
		},
		{
			name: "stated", texts: []string{latin, "\ufeff" + text},
			options: spec.CSV{Encoding: "latin1"}, want: "café~1 / café~1",
		},
		{name: "not stated", texts: []string{latin}, want: "bad_encoding 0.csv:2:1"},
		{
			name: "stated wrongly", texts: []string{latin},
			options: spec.CSV{Encoding: "shift_jis"}, want: "bad_encoding 0.csv:2:1",
		},
		{
			name: "unknown", texts: []string{text},
			options: spec.CSV{Encoding: "morse"}, code: "invalid_spec", want: "morse",
		},
	})
}

func TestPlacesSurviveARestart(t *testing.T) {
	w := formattest.NewWorld(t)
	encoder := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	text, _ := encoder.String("Report\nnote;x\n" + strings.Repeat("\"a\nb\";1,5\n", 20_000))
	w.Write("t.csv", []byte(text))
	for range 2 {
		d := w.Open("t.csv")
		r := w.Reader(d, "x")
		w.Must(r.Load(t.Context(), []int64{19_000}, memory.Heap{}))
		entries, err := r.Entries(0)
		w.Must(err)
		x, _ := entries[1].Value.Notation.Float(entries[1].Value.Bytes[0])
		row := r.Place(0)
		cell := r.PlaceOf(0, 0, 0)
		warnings := d.Describe().Warnings
		if x != 1.5 || row.Line != 38_003 || cell.Line != 38_004 || cell.Column != 2 || len(warnings) != 1 {
			t.Fatalf("got %v at %v and %v, with the warnings %q", x, row, cell, warnings)
		}
		d.Close()
		w.Restart()
	}
}
