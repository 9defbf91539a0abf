package csvtext

import (
	"strings"
	"testing"

	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
)

const clean = "[pet~age] cat~3 / dog~11"

func TestSavedFormsGiveOneTable(t *testing.T) {
	check(t, []example{
		{name: "plain", text: "pet,age\ncat,3\ndog,11\n", want: clean},
		{name: "no last line end", text: "pet,age\ncat,3\ndog,11", want: clean},
		{name: "byte order mark", text: "\ufeffpet,age\ncat,3\ndog,11\n", want: clean},
		{name: "CRLF", text: "pet,age\r\ncat,3\r\ndog,11\r\n", want: clean},
		{name: "CR", text: "pet,age\rcat,3\rdog,11\r", want: clean},
		{name: "CR CR LF", text: "pet,age\r\r\ncat,3\r\r\ndog,11\r\r\n", want: clean},
		{name: "semicolons", text: "pet;age\ncat;3\ndog;11\n", want: clean},
		{name: "tabs", text: "pet\tage\ncat\t3\ndog\t11\n", want: clean},
		{name: "pipes", text: "pet|age\ncat|3\ndog|11\n", want: clean},
		{name: "spaces around cells", text: " pet , age \n cat ,\t3\ndog , 11 \n", want: clean},
		{name: "spaces around quotes", text: "\"pet\" , \"age\"\n \"cat\" , \"3\" \n\"dog\", 11\n", want: clean},
		{name: "blank rows", text: "\n\npet,age\n\ncat,3\n,\n \t\n\"\",\"\"\ndog,11\n,\n\n", want: clean},
		{name: "delimiter after each row", text: "pet,age,\ncat,3,\ndog,11,\n", want: clean},
		{name: "delimiter after the header", text: "pet,age,\ncat,3\ndog,11\n", want: clean},
		{name: "delimiter after the records", text: "pet,age\ncat,3,\ndog,11,\n", want: clean},
		{name: "Excel hint", text: "sep=;\r\npet;age\ncat;3\ndog;11\n", want: clean},
		{name: "unusual Excel hint", text: "\"sep=^\"\npet^age\ncat^3\ndog^11\n", want: clean},
		{name: "title", text: "Pets\npet,age\ncat,3\ndog,11\n", want: clean},
		{name: "padded title", text: "Pet report,\n,\npet,age\ncat,3\ndog,11\n", want: clean},
		{name: "title as wide as the table", text: "Pets, by age\n\npet,age\ncat,3\ndog,11\n", want: clean},
		{name: "title wider than the table", text: "Pets, tame, by age\npet,age\ncat,3\ndog,11\n", want: clean},
		{name: "title with a comma above semicolons", text: "Pets, by age\npet;age\ncat;3\ndog;11\n", want: clean},
		{
			name: "comments", text: "# Exported: 2020-01-02\n# Source: vet, north\npet,age\ncat,3\ndog,11\n",
			want: clean,
		},
		{name: "many titles", text: "a\nb\nc\nd\ne\npet,age\ncat,3\ndog,11\n", want: clean},
		{name: "dashes", text: "pet,age\n---,---\ncat,3\ndog,11\n", want: clean},
		{name: "SQL dashes", text: " pet | age\n-----+----\n cat |   3\n dog |  11\n", want: clean},
		{name: "header as a comment", text: "# pet,age\ncat,3\ndog,11\n", want: clean},
		{name: "header repeated", text: "pet,age\ncat,3\npet,age\n\ufeff\"PET\",\"Age\"\r\ndog,11\n", want: clean},
		{
			name: "skip_rows", text: "a \"title\n\n1,2\npet,age\ncat,3\ndog,11\n",
			want: clean, csv: spec.CSV{SkipRows: new(3)},
		},
		{name: "stated delimiter", text: "pet:age\ncat:3\ndog:11\n", want: clean, csv: spec.CSV{Delimiter: ":"}},
		{
			name: "runs of spaces", text: " pet   age\n cat    3 \n dog   11\n",
			want: clean, csv: spec.CSV{Delimiter: " "},
		},
	})
}

func TestBadRows(t *testing.T) {
	check(t, []example{
		{
			name: "too few and too many cells", text: "x,y\n1,2\n3\n4,5,6\n7,8\n9,0\n",
			want: "[x~y] 1~2 / bad wrong_cell_count at 3:2 / bad wrong_cell_count at 4:3 / 7~8 / 9~0",
		},
		{
			name: "value under no name", text: "x,y\n1,2,\n3,4,\n7,8,9\n",
			want: "[x~y] bad wrong_cell_count at 2:3 / bad wrong_cell_count at 3:3 / bad wrong_cell_count at 4:3",
		},
		{
			name: "text after a quote", text: "x,y\n1,2\n3,\"a\"b\n5,6\n",
			want: "[x~y] 1~2 / bad bad_quote at 3:2 / 5~6",
		},
		{name: "quote never closed", text: "x,y\n1,2\n3,\"a\n5,6\n", want: "fatal unclosed_quote at 3:2"},
		{name: "quote closed by a later cell's", text: "x,y\n1,2\n3,\"a\n5,\"b\"\n", want: "fatal bad_quote at 3:2"},
		{name: "odd quotes", text: "x,y\n1,2\n3,\"a \"b\"\nc\",4\n", want: "fatal bad_quote at 3:2"},
		{
			name: "rows joined by stray quotes", text: "x,y\n1,2\n3,\"a\n4\",5\n6,7\n",
			want: "[x~y] 1~2 / fatal wrong_cell_count at 3:3 / 6~7",
		},
		{
			name: "quote inside a cell", text: "x,y\n1,2\n3,5\" nail\n4,6\" nail\n",
			want: "[x~y] 1~2 / 3~5\" nail / 4~6\" nail",
		},
		{name: "quotation between tabs", text: "text\tn\n\"Go\" she said\t1\n", want: "[text~n] \"Go\" she said~1"},
		{
			name: "lines inside quotes count", text: "x,y\n1,2\n3,\"a\r\nb\"\n4\n",
			want: "[x~y] 1~2 / 3~a\nb / bad wrong_cell_count at 5:2",
		},
		{
			name: "totals", text: "x,y\nTotal,1\nb,3\nTotal,4\n,\n",
			want: "[x~y] Total~1 / b~3 / bad totals_row at 4:0",
		},
		{name: "header reordered", text: "x,y\n1,2\ny,x\n3,4\n", want: "fatal header_changes at 3:0"},
		{name: "Latin-1 cell", text: "x,y\n1,2\n3,caf\xe9 noir\n", want: "[x~y] 1~2 / bad bad_encoding at 3:2"},
		{name: "Latin-1 header", text: "x,caf\xe9\n1,2\n", want: "fatal bad_encoding at 1:2"},
		{name: "UTF-16 with no mark", text: "x\u0000,\u0000y\u0000", want: "fatal bad_encoding at 1:0"},
	})
}

func TestWhatIsLeftOutOrGuessedIsTold(t *testing.T) {
	for text, want := range map[string]string{
		"x,y\n1,2\n":               "",
		"Pets\n\nx,y\n1,2\n":       "left out 2 lines",
		"tom,cat\nrex,dog\n":       "as the header",
		"oops,1\n2,3\n":            "as a record",
		"x,y\n1,2\nx,y\n3,4\n":     "left out 1 row repeating the header, the first on line 3",
		"text\na\ntext\n":          "kept 1 record with the header's words, the first on line 3",
		"x;y\n1.234;2\n":           `line 2, column 1: "1.234" is not read as a number`,
		"x\ty\n1,5\t2\n":           "decimal comma",
		"x\ty\n1,5\t2\n1,2,3\t4\n": "",
		"0,1,2\n3,4,5\n6,7,8\n":    "set csv.header to true",
		"0,1,2\n5,3,9\n7,8,200\n":  "set csv.header to false",
		"a.png 0\nb.png 1\n":       "",
		"cat 3\ndog 11\n":          "set csv.delimiter",
		"x\ty\n\"a\t1\nb\"\t2\n":   "csv.quote",
		"x,y\n\"a,1\nb\",2\n":      "lines 2 to 3 look like rows",
		"x,y\n\"a\nb\",2\n":        "",
	} {
		got := strings.Join(mustRead(t, text).Warnings, "\n")
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%q: got the warnings %q, want %q", text, got, want)
		}
	}
}

func TestDecimalMark(t *testing.T) {
	for text, want := range map[string]record.Decimal{
		"x,y\n\"1,5\",2\n":          record.Point,
		"x;y\n1,5;1.234\n":          record.Comma,
		"x;y\n0.125;1,234\n":        record.Point,
		"x;y\n1,234;1.234\n":        record.Either,
		"x;y\n1.234,5;2\n":          record.Comma,
		"x\ty\n1,234\t1.234\n":      record.Point,
		"x\ty\n1,25\t2\n":           record.Comma,
		"x;y\n52 000,5;1\n":         record.Comma,
		"x\ty\n4,27\t2\n1,2,3\t3\n": record.Point,
	} {
		if r, err := read(text, optionsOf(spec.CSV{})); err != nil || r.Decimal != want {
			t.Errorf("%q: got %+v, %v, want %v", text, r.Table, err, want)
		}
	}
}
