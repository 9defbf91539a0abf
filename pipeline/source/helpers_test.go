package source

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
	"batchwell/pipeline/source/example"
	"batchwell/pipeline/source/tfrecord"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/state"
	"batchwell/pipeline/storage"
	"batchwell/pipeline/tensor"
	"batchwell/testdata/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

// world is a data folder, a state folder and a Library over them.
type world struct {
	t           testing.TB
	data, state string
	config      Config
	library     *Library
}

func newWorld(t testing.TB) *world {
	w := &world{t: t, data: t.TempDir(), state: t.TempDir()}
	limits := limit.Defaults()
	tree, err := storage.Open([]string{w.data}, storage.Options{Files: limits.Files})
	w.must(err)
	t.Cleanup(func() { tree.Close() })
	w.config = Config{Tree: tree, Limits: limits, Workers: 2, IndexMemory: memory.NewBudget(256 << 20), BlockMemory: memory.NewBudget(256 << 20)}
	w.restart()
	return w
}

// restart makes a new Library from w.config and w.state.
func (w *world) restart() {
	w.config.State = state.Open(w.state, w.config.Limits.Inflated)
	w.library = NewLibrary(w.config)
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) write(name string, data []byte) {
	w.t.Helper()
	path := filepath.Join(w.data, name)
	w.must(os.MkdirAll(filepath.Dir(path), 0o755))
	w.must(os.WriteFile(path, data, 0o644))
}

func (w *world) tryOpen(format string, csv *spec.CSV, patterns ...string) (*Dataset, error) {
	selection, err := w.library.Resolve(w.t.Context(), patterns, format, csv)
	if err != nil {
		return nil, err
	}
	d, err := w.library.Open(w.t.Context(), selection, nil)
	if err == nil {
		w.t.Cleanup(d.Close)
	}
	return d, err
}

func (w *world) open(patterns ...string) *Dataset {
	w.t.Helper()
	d, err := w.tryOpen("", nil, patterns...)
	w.must(err)
	return d
}

func (w *world) reader(d *Dataset, names ...string) record.Reader {
	w.t.Helper()
	var keys []spec.Key
	for _, name := range names {
		keys = append(keys, spec.Named(name))
	}
	r, err := d.NewReader(keys, nil)
	w.must(err)
	return r
}

// expectIDs checks that each of these records of numbered files has its own number.
func (w *world) expectIDs(d *Dataset, records ...int64) {
	w.t.Helper()
	r := w.reader(d, "id")
	w.must(r.Load(w.t.Context(), records, memory.Heap{}))
	for i, n := range records {
		values, err := r.Parse(i)
		w.must(err)
		if values[0].Kind != record.Numbers || tensor.View[int64](values[0].Data)[0] != n {
			w.t.Fatalf("record %d has the id %v", n, tensor.View[int64](values[0].Data))
		}
	}
}

// refusal checks an error's code and that its text holds each part.
func (w *world) refusal(err error, code string, parts ...string) fault.Error {
	w.t.Helper()
	if err == nil {
		w.t.Fatalf("expected the error %s", code)
	}
	e := fault.From(err)
	if e.Code != code || e.Hint == "" {
		w.t.Fatalf("expected %s with a hint, got %s: %v", code, e.Code, err)
	}
	for _, part := range parts {
		if !strings.Contains(e.Error(), part) {
			w.t.Fatalf("%q is not in: %v", part, e)
		}
	}
	return *e
}

// numbered makes a TFRecord file whose ids count from first, each with padding bytes.
func numbered(first, count int64, padding int) (file []byte) {
	for id := first; id < first+count; id++ {
		file = tfrecord.Append(file, example.Marshal(map[string]any{"id": []int64{id}, "pad": [][]byte{make([]byte, padding)}}))
	}
	return file
}

func upTo(count int64) []int64 {
	numbers := make([]int64, count)
	for i := range numbers {
		numbers[i] = int64(i)
	}
	return numbers
}

func withGzip(data []byte) []byte {
	return compressed(data, func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) })
}

func withZlib(data []byte) []byte {
	return compressed(data, func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) })
}

func compressed(data []byte, newWriter func(io.Writer) io.WriteCloser) []byte {
	var out bytes.Buffer
	w := newWriter(&out)
	if _, err := w.Write(data); err != nil || w.Close() != nil {
		panic("compressing into memory failed")
	}
	return out.Bytes()
}
