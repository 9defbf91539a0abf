package feature

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"batchwell/metrics"
	"batchwell/pipeline/batch"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/picture"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/storage"
	"batchwell/pipeline/tensor"
	"batchwell/pipeline/work"
)

// fixture extracts features from a source, with image files in a folder of its own.
type fixture struct {
	testing.TB
	source *memorySource
	dir    string
	tree   *storage.Tree
	loader *picture.Loader
}

func newFixture(t testing.TB, source *memorySource) *fixture {
	x := &fixture{TB: t, source: source, dir: t.TempDir()}
	limits := limit.Defaults()
	var err error
	x.tree, err = storage.Open([]string{x.dir}, storage.Options{Files: limits.Files})
	x.must(err)
	t.Cleanup(func() { x.must(x.tree.Close()) })
	config := picture.Config{Tree: x.tree, Limits: limits, Metrics: metrics.New(), Workers: 1, Memory: 64 << 20}
	x.loader = picture.NewDecoders(config).NewLoader(work.New(1).NewShare(), memory.NewBudget(64<<20).NewArena())
	return x
}

func (x *fixture) must(err error) {
	x.Helper()
	if err != nil {
		x.Fatal(err)
	}
}

func (x *fixture) writeFile(name, content string) {
	x.must(os.WriteFile(filepath.Join(x.dir, name), []byte(content), 0o644))
}

func (x *fixture) Find(ctx context.Context, name []byte) (storage.Info, error) {
	return x.tree.Stat(ctx, string(name))
}

func (x *fixture) environment() Environment {
	return Environment{Limits: limit.Defaults(), Finder: func([]string) (Finder, error) { return x, nil }}
}

// specOf takes the content of "features".
func (x *fixture) specOf(features string) *spec.Spec {
	x.Helper()
	parsed, err := spec.Parse([]byte(`{"files": "d", "features": {`+features+`}}`), limit.Defaults())
	x.must(err)
	return parsed
}

func (x *fixture) extractor(features string) (*Extractor, error) {
	x.Helper()
	set, err := Compile(x.specOf(features), x.environment())
	if err != nil {
		return nil, err
	}
	return set.NewExtractor(x.source, x.loader)
}

// batchOf shows the batch of one record that fill makes.
func (x *fixture) batchOf(extractor *Extractor, fill func([]batch.Column) error) (string, error) {
	builder := batch.NewBuilder(extractor.set.Layouts, spec.Batch{})
	x.must(builder.Start(1, x.loader.Buffers, x.loader.Buffers))
	if err := fill(builder.Columns); err != nil {
		return "", err
	}
	served := batch.Batch{Records: []int64{0}}
	x.must(builder.Finish(&served, []int{0}))
	var shown []string
	for _, f := range served.Features {
		next := 0
		shown = append(shown, show(&f, f.Shape[1:], &next))
	}
	return strings.Join(shown, " "), nil
}

func show(t *batch.Feature, shape tensor.Shape, next *int) string {
	if len(shape) > 0 {
		items := make([]string, shape[0])
		for i := range items {
			items[i] = show(t, shape[1:], next)
		}
		return fmt.Sprint(items)
	}
	*next++
	if t.DType.IsText() {
		return fmt.Sprintf("%q", t.TextAt(*next-1))
	}
	return t.Show(*next - 1)
}

// shown gives each record's features in the order of their names, with " | " between records.
func (x *fixture) shown(features string) (string, error) {
	x.Helper()
	extractor, err := x.extractor(features)
	if err != nil {
		return "", err
	}
	records := make([]string, len(x.source.records))
	for n := range records {
		records[n], err = x.batchOf(extractor, func(columns []batch.Column) error {
			return extractor.Extract(x.Context(), n, int64(n), columns, 0)
		})
		if err != nil {
			return "", err
		}
	}
	return strings.Join(records, " | "), nil
}

func (x *fixture) expect(features, want string) {
	x.Helper()
	got, err := x.shown(features)
	if err != nil || got != want {
		x.Errorf("%s\n got %s (%v)\nwant %s", features, got, err, want)
	}
}

// refuse expects an error with this code whose text holds each phrase.
func (x *fixture) refuse(features, code string, phrases ...string) {
	x.Helper()
	got, err := x.shown(features)
	if err == nil || fault.From(err).Code != code {
		x.Errorf("%s\ngave %s (%v), want the error %s", features, got, err, code)
		return
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			x.Errorf("%s\n%v\nlacks %s", features, err, phrase)
		}
	}
}

// v is the single feature "v".
func v(keys string) string { return `"v": {` + keys + `}` }

// greyRow is a PNG of one row.
func greyRow(levels ...byte) string {
	var encoded bytes.Buffer
	row := &image.Gray{Pix: levels, Stride: len(levels), Rect: image.Rect(0, 0, len(levels), 1)}
	if err := png.Encode(&encoded, row); err != nil {
		panic(err)
	}
	return encoded.String()
}
