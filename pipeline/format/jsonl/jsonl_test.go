package jsonl_test

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format/formattest"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
)

func TestEveryLayoutGivesTheSameRecords(t *testing.T) {
	const plain = "{\"id\": 0}\n{\"id\": 1, \"s\": \"]}\\\"\\\\\"}\n{\"id\": 2}\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	w := formattest.NewWorld(t)
	for name, text := range map[string]string{
		"plain":    plain,
		"unended":  strings.TrimSpace(plain),
		"windows":  "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"mac":      strings.ReplaceAll(plain, "\n", "\r"),
		"blanks":   "\n \n" + strings.ReplaceAll(plain, "\n", " \n\t\n  "),
		"joined":   strings.ReplaceAll(plain, "{", "\ufeff{"),
		"utf16":    wide,
		"array":    "[" + strings.Replace(plain, "\n", ",", 2) + "]",
		"indented": "\ufeff[\r\n" + strings.ReplaceAll(strings.Replace(plain, "\n", ",\n", 2), "{", "{\n ") + "]\n",
		"printed":  strings.ReplaceAll(plain, "{", "{\n  "),
	} {
		for i, file := range [][]byte{[]byte(text), formattest.WithGzip([]byte(text)),
			formattest.WithZstd([]byte(text))} {
			name := fmt.Sprint(name, i)
			w.Write(name, file)
			for range 2 {
				d := w.Open(name)
				if d.Len() != 3 || d.Describe().Format != "jsonl" {
					t.Fatalf("%s: %d records of %s", name, d.Len(), d.Describe().Format)
				}
				w.ExpectIDs(d, 2, 0, 1)
				w.Restart()
			}
		}
	}
}

// problems gives the code, line and column of each record's error.
func problems(w *formattest.World, d record.Source) (found []string) {
	r := w.Reader(d, "id")
	w.Must(r.Load(w.T.Context(), formattest.UpTo(d.Len()), memory.Heap{}))
	for i := range int(d.Len()) {
		if _, err := r.Parse(i); err != nil {
			e := fault.From(err).At(r.Place(i))
			if !e.Skippable || e.Hint == "" {
				w.T.Errorf("%v cannot be skipped, or has no hint", e)
			}
			found = append(found, fmt.Sprint(e.Code, " ", e.Line, ":", e.Column))
		}
	}
	return found
}

func TestBadRowsArePlaced(t *testing.T) {
	w := formattest.NewWorld(t)
	good := strings.Repeat("{\"id\": 1, \"pad\": \""+strings.Repeat("x", 999)+"\"}\n\n", 500)
	deep := `{"a": ` + strings.Repeat("[", 1e5) + strings.Repeat("]", 1e5) + "}"
	for i, c := range []struct{ text, want string }{
		{good + "{\"id\": 01}\n" + good + "[1]\n{\"id\": ", "[bad_json 1001:9 bad_json 2002:0 bad_json 2003:7]"},
		{good + "{\"s\": \"caf\xe9\"}\n{}{}\n{\"id\": NaN}", "[bad_json 1001:11 bad_json 1002:3]"},
		{"{'id': 1}\n{'id': 2}\n", "[bad_json 1:2 bad_json 2:2]"},
		{good + deep, "[limit_exceeded 1001:0]"},
		{"[\n{\"id\": 1},\n{\n\"id\": 2,\n}, 7\n]", "[bad_json 5:1 bad_json 5:0]"},
	} {
		w.Write(fmt.Sprint(i), []byte(c.text))
		if got := fmt.Sprint(problems(w, w.Open(fmt.Sprint(i)))); got != c.want {
			t.Errorf("case %d: got %s, want %s", i, got, c.want)
		}
	}
}

func TestBadFilesAreRefused(t *testing.T) {
	w := formattest.NewWorld(t)
	w.Config.Limits.Record.Max = 300 << 10
	w.Restart()
	for i, c := range []struct{ text, code, phrase string }{
		{"[{\"id\": 1},\n{\"id\": 2}", "truncated_file", "line 2"},
		{"[{\"id\": 1},\n\n{\"id\": \"", "truncated_file", "line 3"},
		{"[{\"id\": 1}]\n[{\"id\": 2}]\n", "bad_json", "line 2"},
		{`{"data": [{"id": 1}]}`, "unknown_format", `orient="records"`},
		{"{\"id\": 1}\n{\"s\": \"" + strings.Repeat("x", 1<<20), limit.Code, "line 2"},
	} {
		w.Write(fmt.Sprint(i), []byte(c.text))
		_, err := w.TryOpen("", nil, fmt.Sprint(i))
		w.Refusal(err, c.code, c.phrase, fmt.Sprintf(`file "%d"`, i))
	}
	one, err := w.TryOpen("jsonl", nil, "3")
	w.Must(err)
	if one.Len() != 1 {
		t.Error(one.Len())
	}
}

func TestRowsMayOutgrowTheBuffer(t *testing.T) {
	w := formattest.NewWorld(t)
	var rows []string
	for id := range 6 {
		rows = append(rows, fmt.Sprintf(`{"pad": "%s", "id": %d}`, strings.Repeat(`\"`, id*70_001), id))
	}
	w.Write("lines", []byte(strings.Join(rows, "\n")))
	w.Write("array", []byte("["+strings.Join(rows, ",")+"]"))
	w.ExpectIDs(w.Open("lines"), formattest.UpTo(6)...)
	w.ExpectIDs(w.Open("array"), formattest.UpTo(6)...)
}

func TestATableMayHoldJSON(t *testing.T) {
	w := formattest.NewWorld(t)
	w.Write("cells", []byte("meta\tn\n{\"a\": 1}\t2\n{\"a\": 2}\t3\n"))
	w.Write("lines", []byte("{\"a\": 1}\n{\"a\": 2}\n"))
	stated, err := w.TryOpen("csv", nil, "lines")
	w.Must(err)
	if got := w.Open("cells").Describe().Format + stated.Describe().Format; got != "csvcsv" {
		t.Error(got)
	}
}

func FuzzFiles(f *testing.F) {
	for _, seed := range []string{
		"{\"a\": [1, 2]}\r\n\n{\"a\": {\"b\": null}}", `[{"a": "]"}, {"a": [{"b": NaN}]}]`, "{\n\"a\": 1\n}{}",
		`{"a": {"bytes": "AA==", "path": null}}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		w := formattest.NewWorld(t)
		w.Write("d", text)
		d, err := w.TryOpen("jsonl", nil, "d")
		errs := []error{err}
		if err == nil {
			r := w.Reader(d, "a", "a.b")
			w.Must(r.Load(t.Context(), formattest.UpTo(d.Len()), memory.Heap{}))
			for i := range int(d.Len()) {
				_, parsing := r.Parse(i)
				_, listing := r.Entries(i)
				errs = append(errs, parsing, listing)
			}
		}
		for _, err := range errs {
			if err != nil && fault.From(err).Kind == fault.Internal {
				t.Fatal(fault.From(err).Cause)
			}
		}
	})
}
