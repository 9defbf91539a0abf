package pipeline

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"batchwell/metrics"
	"batchwell/pipeline/batch"
	"batchwell/pipeline/example/exampletest"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/format/tfrecord"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/order"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/state"
	"batchwell/pipeline/storage"
	"batchwell/pipeline/tensor"
)

type fields = map[string]any

// world is a data folder and an engine on it.
type world struct {
	*testing.T
	dir    string
	engine *Engine
}

func newWorld(t *testing.T, changes ...func(*Config)) *world {
	return (&world{T: t, dir: t.TempDir()}).with(changes...)
}

// with starts another engine on the same data. When the test ends, it must hold no memory.
func (w *world) with(changes ...func(*Config)) *world {
	limits := limit.Defaults()
	tree, err := storage.Open([]string{w.dir}, storage.Options{Files: limits.Files})
	w.must(err)
	config := Config{
		Tree: tree, State: state.Open(w.TempDir(), limits.Inflated), Limits: limits,
		Workers: 3, MemoryLimit: 2 << 30, Metrics: metrics.New(),
	}
	for _, change := range changes {
		change(&config)
	}
	engine, err := New(config)
	w.must(err)
	w.Cleanup(func() {
		engine.Close()
		w.must(tree.Close())
		for use, held := range engine.Stats().Memory {
			if held != 0 && use != "cache" {
				w.Errorf("%d bytes of %s were not given back", held, use)
			}
		}
	})
	return &world{T: w.T, dir: w.dir, engine: engine}
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) write(name string, content []byte) {
	path := filepath.Join(w.dir, name)
	w.must(os.MkdirAll(filepath.Dir(path), 0o755))
	w.must(os.WriteFile(path, content, 0o644))
}

// examples writes records in which a key that begins with "@" is a feature list.
func (w *world) examples(name string, records ...fields) {
	var file []byte
	for _, r := range records {
		context, lists := fields{}, map[string][]any{}
		for key, value := range r {
			if list, ok := strings.CutPrefix(key, "@"); ok {
				lists[list] = value.([]any)
			} else {
				context[key] = value
			}
		}
		file = tfrecord.Append(file, exampletest.MarshalSequence(context, lists))
	}
	w.write(name, file)
}

func (w *world) open(text string) (*Dataset, error) {
	parsed, err := spec.Parse([]byte(text), w.engine.config.Limits)
	if err != nil {
		return nil, err
	}
	return w.engine.Open(w.Context(), parsed)
}

func noMessage(*batch.Batch, memory.Allocator) (net.Buffers, error) { return nil, nil }

func (w *world) each(text string, params order.Params, visit func(*batch.Batch)) error {
	dataset, err := w.open(text)
	if err != nil {
		return err
	}
	defer dataset.Close()
	params.Shards, params.Stride = max(params.Shards, 1), max(params.Stride, 1)
	stream, err := dataset.Stream(w.Context(), params, noMessage)
	if err != nil {
		return err
	}
	defer stream.Close()
	for {
		delivery, err := stream.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		visit(delivery.Batch)
	}
}

// shown gives each batch's features as text, batches separated by " | ".
func (w *world) shown(text string) (string, error) {
	var batches []string
	err := w.each(text, order.Params{}, func(b *batch.Batch) {
		var parts []string
		for _, f := range b.Features {
			part := f.Name + "=" + valuesOf(&f)
			if f.Lengths != nil {
				part += " lengths=" + nested(f.Lengths)
			}
			if f.ItemLengths != nil {
				part += " items=" + nested(f.ItemLengths)
			}
			parts = append(parts, part)
		}
		batches = append(batches, strings.Join(parts, " "))
	})
	return strings.Join(batches, " | "), err
}

func (w *world) expect(text, want string) {
	w.Helper()
	if got, err := w.shown(text); err != nil || got != want {
		w.Errorf("%s\n got %s (%v)\nwant %s", text, got, err, want)
	}
}

// refuse expects an error with this code whose text holds each phrase.
func (w *world) refuse(text, code string, phrases ...string) {
	w.Helper()
	got, err := w.shown(text)
	if err == nil {
		w.Errorf("%s\ngave %s, want the error %s", text, got, code)
		return
	}
	problem := fault.From(err)
	if problem.Code != code || problem.Hint == "" ||
		slices.ContainsFunc(phrases, func(p string) bool { return !strings.Contains(err.Error(), p) }) {
		w.Errorf("%.500s\n got %s: %v\nwant %s with %q and a hint", text, problem.Code, err, code, phrases)
	}
}

// digest hashes all that a trainer gets from a stream.
func (w *world) digest(text string, params order.Params) string {
	w.Helper()
	sum := sha256.New()
	w.must(w.each(text, params, func(b *batch.Batch) {
		fmt.Fprint(sum, b.Epoch, b.Index, b.Cursor, b.Records, b.Skipped)
		for _, f := range b.Features {
			fmt.Fprint(sum, f.Name, f.Shape, f.Lengths, f.ItemLengths)
			if f.DType.IsText() {
				fmt.Fprint(sum, valuesOf(&f))
			} else {
				sum.Write(f.Data)
			}
		}
	}))
	return fmt.Sprintf("%x", sum.Sum(nil))
}

func (w *world) served(text string, params order.Params) (batches [][]int64) {
	w.Helper()
	w.must(w.each(text, params, func(b *batch.Batch) { batches = append(batches, slices.Clone(b.Records)) }))
	return batches
}

func nested(t *tensor.Tensor) string {
	return nest(t.Shape, t.Len(), t.Show)
}

func valuesOf(f *batch.Feature) string {
	if !f.DType.IsText() {
		return nested(&f.Tensor)
	}
	return nest(f.Shape, len(f.Data)/batch.ViewSize, func(i int) string { return fmt.Sprintf("%q", f.TextAt(i)) })
}

func nest(shape tensor.Shape, count int, element func(int) string) string {
	if count != shape.Elements() {
		return fmt.Sprintf("%d elements for the shape %v", count, shape)
	}
	next := 0
	var write func(shape tensor.Shape) string
	write = func(shape tensor.Shape) string {
		if len(shape) == 0 {
			next++
			return element(next - 1)
		}
		items := make([]string, shape[0])
		for i := range items {
			items[i] = write(shape[1:])
		}
		return "[" + strings.Join(items, " ") + "]"
	}
	return write(shape)
}

func texts(values ...string) (list [][]byte) {
	for _, value := range values {
		list = append(list, []byte(value))
	}
	return list
}

// greyPNG encodes rows of grey levels.
func greyPNG(rows ...[]byte) []byte {
	var encoded bytes.Buffer
	width := len(rows[0])
	grey := &image.Gray{Pix: slices.Concat(rows...), Stride: width, Rect: image.Rect(0, 0, width, len(rows))}
	if err := png.Encode(&encoded, grey); err != nil {
		panic(err)
	}
	return encoded.Bytes()
}

// photo is a JPEG that differs with its seed.
func photo(width, height, seed int) []byte {
	pixels := image.NewRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			pixels.Set(x, y, color.RGBA{uint8(x*5 + seed*40), uint8(y*3 + x*y/7), uint8(seed * (x + y)), 255})
		}
	}
	var encoded bytes.Buffer
	if err := jpeg.Encode(&encoded, pixels, nil); err != nil {
		panic(err)
	}
	return encoded.Bytes()
}
