package tfrecord_test

import (
	"encoding/hex"
	"fmt"
	"slices"
	"testing"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format/formattest"
	"batchwell/pipeline/format/tfrecord"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
	"batchwell/pipeline/tensor"
)

func TestFramingIsTensorFlows(t *testing.T) {
	// What tf.io.TFRecordWriter writes for the record "abc".
	if got := hex.EncodeToString(tfrecord.Append(nil, []byte("abc"))); got != "0300000000000000b099490e6162636e57f121" {
		t.Fatal(got)
	}
}

func TestCompressionIsToldFromContent(t *testing.T) {
	w := formattest.NewWorld(t)
	w.Write("a.gz", formattest.Numbered(0, 30, 10))
	w.Write("b", append(formattest.WithGzip(formattest.Numbered(30, 30, 10)), make([]byte, 500)...))
	w.Write("c", formattest.WithZlib(formattest.Numbered(60, 30, 10)))
	w.Write("d", slices.Concat(formattest.WithGzip(formattest.Numbered(90, 5, 10)),
		formattest.WithGzip(formattest.Numbered(95, 5, 40_000))))
	w.Write("e", slices.Concat(formattest.WithZlib(formattest.Numbered(100, 5, 10)),
		formattest.WithZlib(formattest.Numbered(105, 5, 10))))
	w.Write("0-empty", nil)
	w.Write("c-empty", formattest.WithGzip(nil))
	w.Write("d-empty", formattest.WithZlib(nil))
	for range 2 {
		d := w.Open("*")
		if d.Len() != 110 || d.Describe().Format != "tfrecord" {
			t.Fatal(d.Len(), d.Describe().Format)
		}
		w.ExpectIDs(d, formattest.UpTo(110)...)
		w.Restart()
	}
}

func TestLengthsThatLookLikeMagicNumbers(t *testing.T) {
	for _, length := range []int{559_903, 40_056} {
		w := formattest.NewWorld(t)
		w.Write("a", tfrecord.Append(nil, make([]byte, length)))
		if d := w.Open("a"); d.Len() != 1 {
			t.Errorf("length %d: %d records", length, d.Len())
		}
	}
}

func TestCutFilesGiveRecordAndOffset(t *testing.T) {
	for _, padding := range []int{10, 300_000} {
		w := formattest.NewWorld(t)
		whole, offset := formattest.Numbered(3, 3, padding), len(formattest.Numbered(3, 2, padding))
		w.Write("a", formattest.Numbered(0, 3, padding))
		for _, end := range []int{offset + 1, offset + 11, offset + 12, offset + 20, len(whole) - 1} {
			for _, file := range [][]byte{whole[:end], formattest.WithGzip(whole[:end])} {
				w.Write("b", file)
				_, err := w.TryOpen("", nil, "*")
				w.Refusal(err, "truncated_file", fmt.Sprintf(`file "b", record 5, offset %d`, offset))
			}
		}
	}
}

func TestDamagedCompression(t *testing.T) {
	w := formattest.NewWorld(t)
	whole := formattest.WithGzip(formattest.Numbered(0, 2000, 10))
	for _, end := range []int{5, 40, len(whole) / 2, len(whole) - 3} {
		w.Write("a", whole[:end])
		_, err := w.TryOpen("", nil, "a")
		if e := w.Refusal(err, "truncated_file", `file "a"`, "gzip"); end > 40 && e.Record == nil {
			t.Errorf("no record in: %v", e)
		}
	}
	whole[len(whole)-6]++
	w.Write("a", whole)
	_, err := w.TryOpen("", nil, "a")
	w.Refusal(err, "corrupt_file", "gzip")
}

func TestBothChecksumsAreChecked(t *testing.T) {
	w := formattest.NewWorld(t)
	file := formattest.Numbered(0, 3, 10)
	size := len(file) / 3
	for record := range 2 {
		w.Write("header", slices.Concat(file[:record*size+9], []byte{^file[record*size+9]}, file[record*size+10:]))
		_, err := w.TryOpen("", nil, "header")
		if w.Refusal(err, "corrupt_file", fmt.Sprintf("record %d, offset %d", record, record*size)).Skippable {
			t.Error("broken framing is skippable")
		}
	}
	file[size+20]++
	w.Write("data", tfrecord.Append(file, []byte("not a message")))
	r := w.Reader(w.Open("data"), "id")
	w.Must(r.Load(t.Context(), formattest.UpTo(4), memory.Heap{}))
	for i, code := range []string{"", "corrupt_record", "", "not_example"} {
		if _, err := r.Parse(i); code == "" {
			w.Must(err)
		} else if !w.Refusal(err, code).Skippable {
			t.Errorf("%v is not skippable", err)
		}
	}
	if place := r.Place(1).String(); place != fmt.Sprintf(`file "data", record 1, offset %d`, size) {
		t.Error(place)
	}
}

func TestLimitsOfRecordsAndCopies(t *testing.T) {
	w := formattest.NewWorld(t)
	w.Config.Limits.Record.Max = 1000
	w.Config.Limits.Inflated.Max = 10_000
	w.Restart()
	w.Write("long", slices.Concat(formattest.Numbered(0, 2, 0), formattest.Numbered(2, 1, 1000)))
	_, err := w.TryOpen("", nil, "long")
	w.Refusal(err, "limit_exceeded", "record 2", "--max-record")
	w.Write("bomb", formattest.WithGzip(formattest.Numbered(0, 5000, 500)))
	_, err = w.TryOpen("", nil, "bomb")
	if err == nil || fault.From(err).Kind != fault.NoSpace {
		t.Fatal(err)
	}
}

func TestKeysMayRepeat(t *testing.T) {
	w := formattest.NewWorld(t)
	w.Write("a", formattest.Numbered(7, 1, 2))
	r := w.Reader(w.Open("a"), "id", "pad", "nope", "id")
	w.Must(r.Load(t.Context(), []int64{0}, memory.Heap{}))
	v, err := r.Parse(0)
	w.Must(err)
	if tensor.View[int64](v[0].Data)[0] != 7 || len(v[1].Bytes[0]) != 2 || v[2].Kind != record.Missing ||
		tensor.View[int64](v[3].Data)[0] != 7 {
		t.Fatal(v)
	}
	if entries, err := r.Entries(0); err != nil || len(entries) != 2 || entries[1].Key.Name != "pad" ||
		entries[1].Value.Kind != record.Bytes {
		t.Fatal(entries, err)
	}
}
