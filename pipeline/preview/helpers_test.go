package preview

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"net"
	"os"
	"path/filepath"
	"testing"

	"batchwell/metrics"
	"batchwell/pipeline"
	"batchwell/pipeline/batch"
	"batchwell/pipeline/example"
	"batchwell/pipeline/format/tfrecord"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/order"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/state"
	"batchwell/pipeline/storage"
)

type record = map[string]any

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// shown is the first batch of some records, in both forms.
type shown struct {
	t       *testing.T
	viewer  *Viewer
	sheet   image.Image
	grid    grid
	summary *Summary
	// allocated is what the sheet took from its allocator.
	allocated int
}

func (s *shown) Alloc(n int) ([]byte, error) {
	s.allocated += n
	return bytes.Repeat([]byte{0xa5}, n), nil
}

// show runs the real pipeline, so that the batch is laid out as a trainer's is.
func show(t *testing.T, features, batching string, records ...record) *shown {
	t.Helper()
	var file []byte
	for _, r := range records {
		file = tfrecord.Append(file, example.Marshal(r))
	}
	folder := t.TempDir()
	limits := limit.Defaults()
	if err := os.WriteFile(filepath.Join(folder, "data"), file, 0o644); err != nil {
		t.Fatal(err)
	}
	tree := must(storage.Open([]string{folder}, storage.Options{}))
	defer tree.Close()
	engine := must(pipeline.New(pipeline.Config{
		Tree: tree, State: state.Open(t.TempDir(), limits.Inflated), Limits: limits,
		Workers: 2, MemoryLimit: 2 << 30, Metrics: metrics.New(),
	}))
	defer engine.Close()
	text := fmt.Sprintf(`{"files": "data", "features": {%s}, "batch": {%s}}`, features, batching)
	dataset := must(engine.Open(t.Context(), must(spec.Parse([]byte(text), limits))))
	defer dataset.Close()

	described := dataset.Describe()
	s := &shown{t: t, viewer: New(described.Spec, described.Outputs, described.Vocabularies)}
	stream := must(dataset.Stream(t.Context(), order.Params{Shards: 1, Stride: 1, Limit: new(int64(1))},
		func(b *batch.Batch, alloc memory.Allocator) (net.Buffers, error) {
			s.summary = must(s.viewer.Summarize(b, alloc))
			s.grid = newGrid(s.viewer.pictures(b, entriesOf(b), maxTiles))
			return s.viewer.Sheet(b, s)
		}))
	defer stream.Close()
	s.sheet = must(png.Decode(&must(stream.Next()).Message))
	return s
}

// at reads the sheet relative to a tile's corner.
func (s *shown) at(tile, x, y int) color.NRGBA {
	corner := s.grid.corner(tile%s.grid.columns, tile/s.grid.columns)
	return color.NRGBAModel.Convert(s.sheet.At(corner.X+x, corner.Y+y)).(color.NRGBA)
}

// expect compares an area of a tile, pixel by pixel.
func (s *shown) expect(tile int, area image.Rectangle, tolerance int, want func(x, y int) color.NRGBA) {
	s.t.Helper()
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			if got := s.at(tile, x, y); distance(got, want(x, y)) > tolerance {
				s.t.Fatalf("tile %d has %v at (%d, %d), expected %v", tile, got, x, y, want(x, y))
			}
		}
	}
}

func distance(a, b color.NRGBA) int {
	apart := func(a, b uint8) int { return int(max(a, b) - min(a, b)) }
	return max(apart(a.R, b.R), apart(a.G, b.G), apart(a.B, b.B), apart(a.A, b.A))
}

type painter = func(x, y int) color.NRGBA

// pattern differs in every pixel and channel, and for each seed.
func pattern(seed int) painter {
	return func(x, y int) color.NRGBA {
		return color.NRGBA{uint8(2*x + seed), uint8(2 * y), uint8(x + y + 40*seed), 255}
	}
}

func plain(c color.NRGBA) painter { return func(int, int) color.NRGBA { return c } }

// striped is what padding of a colour looks like.
func striped(pad color.NRGBA) painter {
	return func(x, y int) color.NRGBA {
		if (x+y)%8 == 0 {
			return stripe
		}
		return pad
	}
}

func encode(img image.Image) []byte {
	var file bytes.Buffer
	if err := png.Encode(&file, img); err != nil {
		panic(err)
	}
	return file.Bytes()
}

func painted(width, height int, paint painter) []byte {
	img := image.NewNRGBA(image.Rect(0, 0, width, height))
	sample(img, img.Rect.Size(), paint)
	return encode(img)
}

func list(values ...[]byte) [][]byte { return values }

func texts(values ...string) (all [][]byte) {
	for _, value := range values {
		all = append(all, []byte(value))
	}
	return all
}
