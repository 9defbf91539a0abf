// Package formattest has the folders and files with which formats are tested.
package formattest

import (
	"archive/tar"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"batchwell/pipeline/derived"
	"batchwell/pipeline/example"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/format/formats"
	"batchwell/pipeline/format/tfrecord"
	"batchwell/pipeline/keep"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/state"
	"batchwell/pipeline/storage"
	"batchwell/pipeline/tensor"
)

// World is a data folder, a state folder and a Library over them.
type World struct {
	T           testing.TB
	Data, State string
	// Memory and Formats are for the next Restart.
	Memory  int64
	Formats []format.Format
	Config  format.Config
	Library *format.Library

	lister *listing.Lister
}

// NewWorld makes empty folders.
func NewWorld(t testing.TB) *World {
	w := &World{T: t, Data: t.TempDir(), State: t.TempDir(), Memory: 512 << 20, Formats: formats.All}
	limits := limit.Defaults()
	tree, err := storage.Open([]string{w.Data}, storage.Options{Files: limits.Files})
	w.Must(err)
	t.Cleanup(func() { tree.Close() })
	w.Config = format.Config{Tree: tree, Limits: limits, Workers: 2}
	w.Restart()
	return w
}

// Restart makes a new Library, which shares only the folders with the last.
func (w *World) Restart() {
	w.Config.Derived = derived.New(state.Open(w.State, w.Config.Limits.Inflated))
	w.Config.Keep = keep.NewStore(w.Memory)
	w.T.Cleanup(w.Config.Keep.Close)
	// Listings have a store of their own, so that Memory is all for the formats.
	listings := keep.NewStore(1 << 30)
	w.T.Cleanup(listings.Close)
	w.lister = listing.New(w.Config.Tree, listings, w.Config.Limits.Files)
	w.Library = format.NewLibrary(w.Formats, w.Config)
}

// Select lists the files that the patterns name. The selection is to be released.
func (w *World) Select(patterns ...string) (*listing.Selection, error) {
	return w.lister.Select(w.T.Context(), patterns)
}

// Must ends the test at an error.
func (w *World) Must(err error) {
	w.T.Helper()
	if err != nil {
		w.T.Fatal(err)
	}
}

// Write makes a file in the data folder.
func (w *World) Write(name string, data []byte) {
	w.T.Helper()
	path := filepath.Join(w.Data, name)
	w.Must(os.MkdirAll(filepath.Dir(path), 0o755))
	w.Must(os.WriteFile(path, data, 0o644))
}

// TryOpen opens files in the format with this name, which may be empty.
func (w *World) TryOpen(name string, csv *spec.CSV, patterns ...string) (record.Source, error) {
	selection, err := w.Select(patterns...)
	if err != nil {
		return nil, err
	}
	defer selection.Release()
	d, err := w.Library.Open(w.T.Context(), selection, &spec.Spec{Format: name, CSV: csv})
	if err == nil {
		w.T.Cleanup(d.Close)
	}
	return d, err
}

// Open opens files that must be readable with no options.
func (w *World) Open(patterns ...string) record.Source {
	w.T.Helper()
	d, err := w.TryOpen("", nil, patterns...)
	w.Must(err)
	return d
}

// Reader binds these keys.
func (w *World) Reader(d record.Source, names ...string) record.Reader {
	w.T.Helper()
	var keys []spec.Key
	for _, name := range names {
		keys = append(keys, spec.Named(name))
	}
	r, err := d.NewReader(keys, nil)
	w.Must(err)
	return r
}

// expectIDs checks that each of these records of numbered files has its own number.
func (w *World) ExpectIDs(d record.Source, records ...int64) {
	w.T.Helper()
	r := w.Reader(d, "id")
	w.Must(r.Load(w.T.Context(), records, memory.Heap{}))
	for i, n := range records {
		values, err := r.Parse(i)
		w.Must(err)
		if values[0].Kind != record.Numbers || tensor.View[int64](values[0].Data)[0] != n {
			w.T.Fatalf("record %d has the id %v", n, tensor.View[int64](values[0].Data))
		}
	}
}

// refusal checks an error's code and that its text holds each part.
func (w *World) Refusal(err error, code string, parts ...string) fault.Error {
	w.T.Helper()
	if err == nil {
		w.T.Fatalf("expected the error %s", code)
	}
	e := fault.From(err)
	if e.Code != code || e.Hint == "" {
		w.T.Fatalf("expected %s with a hint, got %s: %v", code, e.Code, err)
	}
	for _, part := range parts {
		if !strings.Contains(e.Error(), part) {
			w.T.Fatalf("%q is not in: %v", part, e)
		}
	}
	return *e
}

// Numbered makes a TFRecord file whose ids count from first, each with padding bytes.
func Numbered(first, count int64, padding int) (file []byte) {
	for id := first; id < first+count; id++ {
		file = tfrecord.Append(file,
			example.Marshal(map[string]any{"id": []int64{id}, "pad": [][]byte{make([]byte, padding)}}))
	}
	return file
}

// UpTo counts from 0.
func UpTo(count int64) []int64 {
	numbers := make([]int64, count)
	for i := range numbers {
		numbers[i] = int64(i)
	}
	return numbers
}

// WithGzip compresses data.
func WithGzip(data []byte) []byte {
	return compressed(data, func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) })
}

// WithZlib compresses data.
func WithZlib(data []byte) []byte {
	return compressed(data, func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) })
}

// WithZstd compresses data.
func WithZstd(data []byte) []byte { return zstd.EncodeTo(nil, data) }

func compressed(data []byte, newWriter func(io.Writer) io.WriteCloser) []byte {
	var out bytes.Buffer
	w := newWriter(&out)
	if _, err := w.Write(data); err != nil || w.Close() != nil {
		panic("compressing into memory failed")
	}
	return out.Bytes()
}

// shard packs names and contents in turn. A name that ends in / is a folder, and in @ a link.
func (w *World) Shard(format tar.Format, pairs ...string) []byte {
	var out bytes.Buffer
	archive := tar.NewWriter(&out)
	for pair := range slices.Chunk(pairs, 2) {
		header := &tar.Header{Name: pair[0], Size: int64(len(pair[1])), Format: format}
		if name, ok := strings.CutSuffix(pair[0], "@"); ok {
			header.Name, header.Typeflag, header.Linkname = name, tar.TypeSymlink, "elsewhere"
		}
		w.Must(archive.WriteHeader(header))
		_, err := archive.Write([]byte(pair[1]))
		w.Must(err)
	}
	w.Must(archive.Close())
	return out.Bytes()
}

// texts shows every record's values for these keys.
func (w *World) Texts(d record.Source, keys ...string) string {
	r := w.Reader(d, keys...)
	w.Must(r.Load(w.T.Context(), UpTo(d.Len()), memory.Heap{}))
	var all []string
	for i := range int(d.Len()) {
		values, err := r.Parse(i)
		w.Must(err)
		for _, v := range values {
			switch v.Kind {
			case record.Text:
				all = append(all, string(v.Bytes[0]))
			case record.File:
				all = append(all, v.File.Path)
			default:
				all = append(all, "-")
			}
		}
	}
	return strings.Join(all, " ")
}
