package csv_test

import (
	"strings"
	"testing"

	"batchwell/pipeline/format/formattest"
	"batchwell/pipeline/spec"
)

func TestColumns(t *testing.T) {
	one := func(text string) []string { return []string{text} }
	reordered := []string{"x,y\n1,2\n", "", "Y;X\n4;3\n", "x,y\n"}
	check(t, []example{
		{name: "any case", texts: one("X,y\n1,2\n"), keys: keysOf("Y", "x", 0), want: "2~1~1"},
		{name: "exact case first", texts: one("x,X\n1,2\n"), keys: keysOf("X", "x"), want: "2~1"},
		{name: "names across files", texts: reordered, keys: keysOf("x", "y"), want: "1~2 / 3~4"},
		{name: "numbers follow the first file", texts: reordered, keys: keysOf(0, 1), want: "1~2 / 3~4"},
		{
			name: "renamed across files", texts: reordered[:3],
			options: spec.CSV{Columns: []string{"a", "b"}}, keys: keysOf("a"), want: "1 / 3",
		},
		{
			name: "numbers where names differ", texts: []string{"x,y\n1,2\n", "a,b\n3,4\n"},
			keys: keysOf(1, "y"), want: "2~2 / 4~missing",
		},
		{name: "a column in one file", texts: []string{"x\n1\n", "z,x\n2,3\n"}, want: "1~missing / 3~2"},
		{
			name: "a required column in one file", texts: []string{"x\n1\n", "z,x\n2,3\n"},
			keys: keysOf("z"), want: "missing / 2",
		},
		{
			name: "header in the first file only", texts: []string{"x,y\n1,2\n", "3,4\n"},
			keys: keysOf("y"), want: "2 / 4",
		},
		{
			name: "stated names", texts: one("1,2\n"),
			options: spec.CSV{Columns: []string{"a", "b"}}, keys: keysOf("b"), want: "2",
		},
		{name: "empty last column", texts: one("1,\n2,\n"), keys: keysOf(1, 0), want: "~1 / ~2"},
		{name: "duplicates by number", texts: one("x,x,\n1,2,3\n"), want: "1~2~3"},
		{
			name: "a name settles the header", texts: one("who,what\ntom,cat\n"),
			keys: keysOf(0, "what"), want: "tom~cat",
		},
		{
			name: "so does a second file", texts: []string{"who,what\ntom,cat\n", "who,what\nrex,dog\n"},
			keys: keysOf(0), want: "tom / rex",
		},
		{
			name: "bad row", texts: []string{"x,y\n1,2\n", "x,y\n\n3,4\n5\n6,7\n"},
			want: "1~2 / 3~4 / wrong_cell_count 1.csv:4:2 / 6~7",
		},

		{
			name: "unsettled header", texts: one("tom,cat\nrex,dog\n"),
			keys: keysOf(0), code: "header_unclear", want: "csv.header",
		},
		{
			name: "unsettled in a later file", texts: []string{"name,label\ntom,cat\n", "rex,dog\nkit,cow\n"},
			code: "tables_differ", want: "1.csv",
		},
		{
			name: "header judged a record", texts: []string{"x,y\n1,2\n", "x,y\nx,y2\nx,y\n"},
			code: "tables_differ", want: "1.csv",
		},
		{
			name: "name in a record", texts: one("x,1\n5,2\n"),
			keys: keysOf("x"), code: "header_unclear", want: "csv.header",
		},
		{
			name: "name in a later row", texts: one("Source,UN\n\nage,fare\nyears,USD\n31,7\n"),
			keys: keysOf("years"), code: "header_unclear", want: "csv.skip_rows to 3",
		},
		{
			name: "name below a record", texts: one("Year,1850\nage,fare\n31,7\n"),
			keys: keysOf("fare"), code: "header_unclear", want: "csv.skip_rows to 1",
		},
		{
			name: "name below a guess", texts: one("Fares\nx\n1\n2\n"),
			keys: keysOf("x"), code: "header_unclear", want: "line 2",
		},
		{
			name: "name in a title", texts: one("Time:,n\ns,m\n1,2\n"),
			keys: keysOf("n"), code: "header_unclear", want: "csv.skip_rows to 0",
		},
		{name: "other widths", texts: []string{"1,2\n", "1,2,3\n"}, code: "tables_differ", want: "3 columns"},
		{
			name: "duplicate name", texts: one("x,y,x\n1,2,3\n"),
			keys: keysOf("x"), code: "duplicate_column", want: "0 and 2",
		},
		{
			name: "unknown name", texts: one("x,label\n1,2\n"),
			keys: keysOf("lable"), code: "missing_key", want: `did you mean "label"`,
		},
		{
			name: "name with no header", texts: one("1,2\n"),
			keys: keysOf("x"), code: "missing_key", want: "csv.columns",
		},
		{name: "number too high", texts: one("1,2\n"), keys: keysOf(2), code: "missing_key", want: "from 0 to 1"},
		{
			name: "too few names", texts: one("1,2\n"),
			options: spec.CSV{Columns: []string{"a"}}, code: "wrong_cell_count", want: "2 columns",
		},
		{
			name: "names out of order", texts: one("x,y\n1,2\n"),
			options: spec.CSV{Columns: []string{"y", "x"}}, code: "tables_differ", want: "as column 1",
		},
	})
}

func TestKeysNeverChangeTheRecords(t *testing.T) {
	const words = "word\ncat\nword\ndog"
	w := formattest.NewWorld(t)
	d, err := openTexts(w, spec.CSV{}, words)
	w.Must(err)
	for _, optional := range []bool{false, true} {
		_, err = d.NewReader(keysOf("Word"), []bool{optional})
		_ = w.Refusal(err, "header_unclear", "set csv.header to true")
	}
	check(t, []example{
		{name: "by number", texts: []string{words}, keys: keysOf(0), want: "word / cat / word / dog"},
		{
			name: "stated", texts: []string{words},
			options: spec.CSV{Header: new(true)}, keys: keysOf("Word"), want: "cat / word / dog",
		},
	})
}

func TestOwnSpacesComeBesideTrimmedCells(t *testing.T) {
	texts := []string{"id,code\n1,a\n1,  b\n1,c\n2,d\n"}
	check(t, []example{
		{name: "rows", texts: texts, want: "1~a / 1~b(  b) / 1~c / 2~d"},
		{
			name: "groups", texts: texts,
			options: spec.CSV{GroupBy: new(spec.Named("id"))}, want: "1+1+1~a+b+c(a+  b+c) / 2~d",
		},
	})
}

func TestMisreadNamesTheFileAndTheStep(t *testing.T) {
	many := strings.Repeat("plain text\t0\n", 20_000)
	for text, want := range map[string]string{
		"a\t1\na 5\" nail\t0\n\"Go\" she said\t1\n":  "",
		"\"two\nlines\"\t1\nplain\t0\n":              "",
		"1 2\n3 4\n":                                 "",
		many + "\"open\t1\n" + many + "close\"\t0\n": "csv.quote",
		"a.png 0\nb.png 1\n":                         "csv.delimiter",
		"0,1,2\n5,3,9\n7,8,200\n":                    "csv.header",
	} {
		w := formattest.NewWorld(t)
		w.Write("t.txt.gz", formattest.WithGzip([]byte(text)))
		for range 2 {
			d := w.Open("t.txt.gz")
			got := d.Describe().Misread
			if !strings.Contains(got, want) || strings.HasPrefix(got, "t.txt.gz: ") != (want != "") {
				t.Errorf("%.40q: got %q, want %q", text, got, want)
			}
			d.Close()
			w.Restart()
		}
	}
}
