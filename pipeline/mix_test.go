package pipeline

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"batchwell/pipeline/batch"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/order"
	"batchwell/pipeline/stream"
)

// twoCorpora writes a table of 4 records and Examples of 30, whose v is the record's number plus 100 or 200.
func (w *world) twoCorpora() {
	w.write("a.csv", []byte("n\n100\n101\n102\n103\n"))
	var records []fields
	for i := range int64(30) {
		records = append(records, fields{"v": []int64{200 + i}})
	}
	w.examples("b", records...)
}

func mixOf(keys ...string) string {
	return `{"mix": [{"files": "a.csv", "weight": 1, "features": {"v": {"from": "n", "dtype": "int64"}}},
		{"files": "b", "weight": 3}], "features": {"v": {"dtype": "int64"}}` + more(keys) + `}`
}

func more(keys []string) string { return strings.Join(append([]string{""}, keys...), ", ") }

func TestAMixServesPartsOfDifferentFormatsByWeight(t *testing.T) {
	w := newWorld(t)
	w.twoCorpora()
	counts := map[int64]int{}
	text := mixOf(`"epoch_size": 20`, `"batch": {"size": 7}`)
	w.must(w.each(text, order.Params{Shuffle: new(true), Epochs: new(int64(2))}, func(b *batch.Batch) {
		for i, number := range b.Records {
			value := b.Features[0].Int(i)
			if value != 100*(b.Parts[i]+1)+number {
				t.Errorf("record %d of part %d has the value %d", number, b.Parts[i], value)
			}
			counts[value]++
		}
	}))
	for value, count := range counts {
		if value < 200 && (count < 2 || count > 3) || value >= 200 && count != 1 || len(counts) != 34 {
			t.Errorf("in two epochs %d was served %d times, among %d values", value, count, len(counts))
		}
	}
}

func TestAMixsCursorCoversItsWeightsAndItsPartsFiles(t *testing.T) {
	w := newWorld(t)
	w.twoCorpora()
	cursor := w.firstCursor(mixOf())
	if rest := w.served(mixOf(), order.Params{Cursor: cursor}); len(slices.Concat(rest...)) != 2 {
		t.Errorf("resumed with %v", rest)
	}
	reweighted := strings.Replace(mixOf(), `"weight": 3`, `"weight": 2`, 1)
	err := w.each(reweighted, order.Params{Cursor: cursor}, func(*batch.Batch) {})
	if fault.From(err).Code != "cursor_conflict" {
		t.Errorf("other weights gave %v", err)
	}
	w.write("a.csv", []byte("n\n100\n101\n102\n1030\n"))
	w.expectChanged(mixOf(), cursor, "other data")
}

func TestBadMixesAreRefusedByName(t *testing.T) {
	w := newWorld(t)
	w.twoCorpora()
	w.write("empty.csv", []byte("v\n"))
	with := func(old, replacement string) string { return strings.Replace(mixOf(), old, replacement, 1) }
	w.refuse(with(`"weight": 3`, `"weight": 0`), "invalid_spec", "mix[1].weight")
	w.refuse(with(`"weight": 3`, `"wieght": 3`), "unknown_key", "mix[1]", `"weight"`)
	w.refuse(with(`"files": "b"`, `"files": "empty.csv", "csv": {"header": true}`), "empty_part", "mix[1]")
	w.refuse(with(`"files": "b"`, `"files": "c"`), "file_not_found", "mix[1]")
	w.refuse(with(`"n", "dtype": "int64"`, `"n", "dtype": "int32"`), "parts_differ", "mix[1]", "int32", `feature "v"`)
	w.refuse(mixOf(`"files": "b"`), "invalid_spec", "in place of")

	w.write("one/cat/a.png", greyPNG([]byte{1}))
	w.write("one/dog/a.png", greyPNG([]byte{1}))
	w.write("two/dog/a.png", greyPNG([]byte{1}))
	w.write("two/eel/a.png", greyPNG([]byte{1}))
	folders := `{"mix": [{"files": "one", "weight": 1}, {"files": "two", "weight": 1}]`
	w.refuse(folders+`}`, "parts_differ", "vocabulary", `feature "label"`)
	w.expect(folders+`, "features": {"label": {"vocabulary": ["cat", "dog", "eel"]}}}`, "label=[0 1 1 2]")
}

func TestAMixAugmentsARepeatAnew(t *testing.T) {
	w := newWorld(t, cached(8<<20, ""))
	w.examples("d", fields{"v": [][]byte{photo(64, 64, 1)}})
	text := `{"mix": [{"files": "d", "weight": 1}], "epoch_size": 6, "batch": {"size": 1},
		"features": {"v": {"image": {"transforms": [{"random_crop": {"height": 8, "width": 8}}]}}}}`
	crops := map[string]bool{}
	w.must(w.each(text, order.Params{}, func(b *batch.Batch) { crops[string(b.Features[0].Data)] = true }))
	if len(crops) != 6 {
		t.Errorf("six repeats had %d crops", len(crops))
	}
}

func TestCheckGoesThroughEveryPart(t *testing.T) {
	w := newWorld(t)
	w.twoCorpora()
	w.write("a.csv", []byte("n\n100\nx\n"))
	dataset, err := w.open(mixOf(`"epoch_size": 1`))
	w.must(err)
	defer dataset.Close()
	summary, err := dataset.Check(t.Context(), func(stream.CheckEvent) error { return nil })
	parts := fmt.Sprint(dataset.Describe().Parts)
	if err != nil || summary != (stream.CheckSummary{Records: 32, Bad: 1}) || parts != "[{a.csv 2 0.25} {b 30 0.75}]" {
		t.Errorf("got %+v of %s: %v", summary, parts, err)
	}
}

func TestBalanceGivesEachValueAnEqualShareOfTheSplit(t *testing.T) {
	w := newWorld(t)
	table := "v,n\n" + strings.Repeat("10,1\n", 90) + strings.Repeat("2,1\n", 30)
	w.write("d", []byte(table))
	split := w.side(one(number, `"split": [0, 0.5]`))
	var counts [2]int
	w.must(w.each(one(number, `"split": [0, 0.5]`, `"balance": "v"`), order.Params{Shuffle: new(true)},
		func(b *batch.Batch) {
			for i, part := range b.Parts {
				counts[part]++
				if b.Features[0].Int(i) != []int64{2, 10}[part] || !slices.Contains(split, b.Records[i]) {
					t.Errorf("part %d has record %d", part, b.Records[i])
				}
			}
		}))
	if counts != [2]int{30, 30} {
		t.Errorf("the parts were served %v times", counts)
	}

	w.write("d", []byte(table+",1\n"))
	w.refuse(one(number, `"balance": "v"`), "missing_value", "record 120", "on_error")
	if got := w.side(one(number, `"balance": "v"`, `"on_error": "skip"`)); len(got) != 120 {
		t.Errorf("served %d records", len(got))
	}
}
