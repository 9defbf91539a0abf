package csv_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format/formattest"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
)

// openTexts writes the texts as 0.csv, 1.csv and so on, and opens them as one dataset.
func openTexts(w *formattest.World, options spec.CSV, texts ...string) (record.Source, error) {
	var names []string
	for i, text := range texts {
		names = append(names, fmt.Sprint(i, ".csv"))
		w.Write(names[i], []byte(text))
	}
	return w.TryOpen("", &options, names...)
}

// showRecords shows all records as "a~b / c~d", a group's cells joined by + and a bad record as its error.
func showRecords(t *testing.T, options spec.CSV, keys []spec.Key, texts ...string) (string, error) {
	w := formattest.NewWorld(t)
	d, err := openTexts(w, options, texts...)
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
			cells = append(cells, show(v))
		}
		records[i] = strings.Join(cells, "~")
	}
	return strings.Join(records, " / "), nil
}

func show(v record.Value) string {
	if v.Kind != record.Text {
		return "missing"
	}
	text := string(bytes.Join(v.Bytes, []byte("+")))
	if len(v.Verbatim) > 0 {
		text += fmt.Sprintf("(%s)", bytes.Join(v.Verbatim, []byte("+")))
	}
	return text
}

func keysOf(keys ...any) (list []spec.Key) {
	for _, key := range keys {
		if name, ok := key.(string); ok {
			list = append(list, spec.Named(name))
		} else {
			list = append(list, spec.Numbered(key.(int)))
		}
	}
	return list
}

type example struct {
	name    string
	texts   []string
	options spec.CSV
	keys    []spec.Key
	// want is the records, or else code and a part of the refusal.
	want, code string
}

func check(t *testing.T, cases []example) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			got, err := showRecords(t, c.options, c.keys, c.texts...)
			if c.code != "" {
				_ = (&formattest.World{T: t}).Refusal(err, c.code, c.want)
			} else if err != nil || got != c.want {
				t.Errorf("got %q, %v, want %q", got, err, c.want)
			}
		})
	}
}
