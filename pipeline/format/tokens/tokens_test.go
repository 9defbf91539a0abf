package tokens_test

import (
	"encoding/binary"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"batchwell/pipeline/format/formattest"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

func open(w *formattest.World, pattern, dtype string, length, stride int) (record.Source, error) {
	files, err := w.Select(pattern)
	w.Must(err)
	defer files.Release()
	options := &spec.Tokens{DType: dtype, Length: length, Stride: &stride}
	d, err := w.Library.Open(w.T.Context(), files, &spec.Spec{Tokens: options})
	if err == nil {
		w.T.Cleanup(d.Close)
	}
	return d, err
}

func windows(w *formattest.World, d record.Source, records ...int64) (shown string) {
	r := w.Reader(d, "tokens")
	w.Must(r.Load(w.T.Context(), records, memory.Heap{}))
	for i := range records {
		values, err := r.Parse(i)
		w.Must(err)
		shown += fmt.Sprint(tensor.View[int64](values[0].Data))
	}
	return shown
}

func TestEveryTypeIsWidened(t *testing.T) {
	w := formattest.NewWorld(t)
	w.Write("a.bin", []byte("\xff\xff\xff\xff\xff\xff\xff\xff"))
	want := []string{"[65535]", "[4294967295]", "[255]", "[-1]", "[-1]", "[-1]"}
	for i, dtype := range spec.TokenTypes {
		d, err := open(w, "a.bin", dtype, 1, 1)
		w.Must(err)
		if got := windows(w, d, d.Len()-1); got != want[i] {
			t.Errorf("%s: %s", dtype, got)
		}
	}
}

func TestWindowsStayInTheirFiles(t *testing.T) {
	w := formattest.NewWorld(t)
	w.Write("set/0.bin", []byte{0, 1, 2, 3, 4, 5})
	w.Write("set/1.bin", []byte{6})
	w.Write("set/2.bin", []byte{7, 8, 9})
	w.Write("set/meta.pkl", []byte{0})
	w.Write("packed.bin.zst", formattest.WithZstd([]byte{7, 8, 9, 10, 11}))
	d, err := open(w, "set", "uint8", 3, 2)
	w.Must(err)
	packed, err := open(w, "packed.bin.zst", "uint8", 2, 3)
	w.Must(err)
	got := windows(w, d, 2, 0, 1, 1) + windows(w, packed, formattest.UpTo(packed.Len())...)
	if d.Len() != 3 || got != "[7 8 9][0 1 2][2 3 4][2 3 4][7 8][10 11]" {
		t.Errorf("%d records: %s", d.Len(), got)
	}
	warnings := strings.Join(d.Describe().Warnings, "\n")
	if !strings.Contains(warnings, "2 ids") || !strings.Contains(warnings, "meta.pkl") {
		t.Error(warnings)
	}
}

func TestTheIndexDoesNotGrowWithTheWindows(t *testing.T) {
	w := formattest.NewWorld(t)
	var ids []byte
	for id := range uint32(1 << 18) {
		ids = binary.LittleEndian.AppendUint32(ids, id)
	}
	w.Write("a.bin", ids)
	d, err := open(w, "a.bin", "uint32", 2, 1)
	w.Must(err)
	if got := windows(w, d, d.Len()-1, 65535); got != "[262142 262143][65535 65536]" {
		t.Error(got)
	}
	w.Must(filepath.Walk(w.State, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Size() > 1<<14 {
			t.Errorf("%s has %d bytes", path, info.Size())
		}
		return err
	}))
}

func TestBadFilesAreRefused(t *testing.T) {
	w := formattest.NewWorld(t)
	w.Write("odd.bin", []byte{1, 0, 2, 0, 3})
	w.Write("short.bin", []byte{1, 0})
	w.Write("saved.bin", []byte("\x93NUMPY\x01\x00"))
	w.Write("records", formattest.Numbered(0, 2, 0))
	w.Write("set/train.bin", []byte{1, 0, 2, 0})
	w.Write("set/val.bin", []byte{1, 0, 2, 0})
	for pattern, want := range map[string][2]string{
		"odd.bin": {"truncated_file", "tokens.dtype"}, "short.bin": {"no_records", "tokens.length"},
		"saved.bin": {"wrong_format", "tofile"}, "records": {"wrong_format", "TFRecord"},
		"set": {"several_splits", "set/train*.bin"},
	} {
		_, err := open(w, pattern, "uint16", 2, 2)
		w.Refusal(err, want[0], want[1], pattern)
	}
}
