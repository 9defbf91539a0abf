package source

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"slices"
	"testing"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
	"batchwell/pipeline/source/tfrecord"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

func TestFramingIsTensorFlows(t *testing.T) {
	// What tf.io.TFRecordWriter writes for the record "abc".
	if got := hex.EncodeToString(tfrecord.Append(nil, []byte("abc"))); got != "0300000000000000b099490e6162636e57f121" {
		t.Fatal(got)
	}
}

func TestCompressionIsToldFromContent(t *testing.T) {
	w := newWorld(t)
	w.write("a.gz", numbered(0, 30, 10))
	w.write("b", append(withGzip(numbered(30, 30, 10)), make([]byte, 500)...))
	w.write("c", withZlib(numbered(60, 30, 10)))
	w.write("d", slices.Concat(withGzip(numbered(90, 5, 10)), withGzip(numbered(95, 5, 40_000))))
	w.write("e", slices.Concat(withZlib(numbered(100, 5, 10)), withZlib(numbered(105, 5, 10))))
	w.write("0-empty", nil)
	w.write("c-empty", withGzip(nil))
	w.write("d-empty", withZlib(nil))
	for range 2 {
		d := w.open("*")
		if d.Len() != 110 || d.Describe().Format != spec.FormatTFRecord {
			t.Fatal(d.Len(), d.Describe().Format)
		}
		w.expectIDs(d, upTo(110)...)
		w.restart()
	}
}

func TestLengthsThatLookLikeMagicNumbers(t *testing.T) {
	for _, length := range []int{559_903, 40_056} {
		w := newWorld(t)
		w.write("a", tfrecord.Append(nil, make([]byte, length)))
		if d := w.open("a"); d.Len() != 1 {
			t.Errorf("length %d: %d records", length, d.Len())
		}
	}
}

func TestCutFilesGiveRecordAndOffset(t *testing.T) {
	for _, padding := range []int{10, 300_000} {
		w := newWorld(t)
		whole, offset := numbered(3, 3, padding), len(numbered(3, 2, padding))
		w.write("a", numbered(0, 3, padding))
		for _, end := range []int{offset + 1, offset + 11, offset + 12, offset + 20, len(whole) - 1} {
			for _, file := range [][]byte{whole[:end], withGzip(whole[:end])} {
				w.write("b", file)
				_, err := w.tryOpen("", nil, "*")
				w.refusal(err, "truncated_file", fmt.Sprintf(`file "b", record 5, offset %d`, offset))
			}
		}
	}
}

func TestDamagedCompression(t *testing.T) {
	w := newWorld(t)
	whole := withGzip(numbered(0, 2000, 10))
	for _, end := range []int{5, 40, len(whole) / 2, len(whole) - 3} {
		w.write("a", whole[:end])
		_, err := w.tryOpen("", nil, "a")
		if e := w.refusal(err, "truncated_file", `file "a"`, "gzip"); end > 40 && e.Record == nil {
			t.Errorf("no record in: %v", e)
		}
	}
	whole[len(whole)-6]++
	w.write("a", whole)
	_, err := w.tryOpen("", nil, "a")
	w.refusal(err, "corrupt_file", "gzip")
}

func TestBothChecksumsAreChecked(t *testing.T) {
	w := newWorld(t)
	file := numbered(0, 3, 10)
	size := len(file) / 3
	for record := range 2 {
		w.write("header", slices.Concat(file[:record*size+9], []byte{^file[record*size+9]}, file[record*size+10:]))
		_, err := w.tryOpen("", nil, "header")
		if w.refusal(err, "corrupt_file", fmt.Sprintf("record %d, offset %d", record, record*size)).Skippable {
			t.Error("broken framing is skippable")
		}
	}
	file[size+20]++
	w.write("data", tfrecord.Append(file, []byte("not a message")))
	r := w.reader(w.open("data"), "id")
	w.must(r.Load(t.Context(), upTo(4), memory.Heap{}))
	for i, code := range []string{"", "corrupt_record", "", "not_example"} {
		if _, err := r.Parse(i); code == "" {
			w.must(err)
		} else if !w.refusal(err, code).Skippable {
			t.Errorf("%v is not skippable", err)
		}
	}
	if place := r.Place(1).String(); place != fmt.Sprintf(`file "data", record 1, offset %d`, size) {
		t.Error(place)
	}
}

func TestLimitsOfRecordsAndCopies(t *testing.T) {
	w := newWorld(t)
	w.config.Limits.Record.Max, w.config.Limits.Inflated.Max = 1000, 10_000
	w.restart()
	w.write("long", slices.Concat(numbered(0, 2, 0), numbered(2, 1, 1000)))
	_, err := w.tryOpen("", nil, "long")
	w.refusal(err, "limit_exceeded", "record 2", "--max-record")
	w.write("bomb", withGzip(numbered(0, 5000, 500)))
	if _, err = w.tryOpen("", nil, "bomb"); err == nil || fault.From(err).Kind != fault.NoSpace {
		t.Fatal(err)
	}
}

func TestKeysMayRepeat(t *testing.T) {
	w := newWorld(t)
	w.write("a", numbered(7, 1, 2))
	r := w.reader(w.open("a"), "id", "pad", "nope", "id")
	w.must(r.Load(t.Context(), []int64{0}, memory.Heap{}))
	v, err := r.Parse(0)
	w.must(err)
	if tensor.View[int64](v[0].Data)[0] != 7 || len(v[1].Bytes[0]) != 2 || v[2].Kind != record.Missing || tensor.View[int64](v[3].Data)[0] != 7 {
		t.Fatal(v)
	}
	if entries, err := r.Entries(0); err != nil || len(entries) != 2 || entries[1].Key.Name != "pad" || entries[1].Value.Kind != record.Bytes {
		t.Fatal(entries, err)
	}
}

// FuzzFraming requires that an accepted file is exactly its frames, end to end.
func FuzzFraming(f *testing.F) {
	f.Add(numbered(0, 3, 5))
	f.Add(numbered(0, 2, 5)[:70])
	f.Add(withZlib(numbered(0, 2, 5)))
	f.Fuzz(func(t *testing.T, file []byte) {
		identify(file)
		compressionOf(file)
		var again []byte
		err := eachFrame(streamScanner(bytes.NewReader(file)), limit.Defaults().Record, func(offset, size int64) error {
			data, err := tfrecord.Data(file[offset : offset+size])
			again = tfrecord.Append(again, data)
			return err
		})
		if err == nil && !bytes.Equal(again, file) || err != nil && fault.From(err).Offset == nil {
			t.Fatal(err)
		}
	})
}
