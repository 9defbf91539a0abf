package imaging

import (
	"bytes"
	"errors"
	"image"
	"image/png"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"batchwell/imaging/transform"
	"batchwell/testdata/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

// failer is what *testing.T and *rapid.T share.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func must(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func sample(t failer, name string) []byte {
	data, err := os.ReadFile("testdata/" + name)
	must(t, err)
	return data
}

func encodePNG(t failer, m image.Image) []byte {
	var out bytes.Buffer
	must(t, (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&out, m))
	return out.Bytes()
}

func planFor(t failer, o Options, src Source, draw uint64) *Plan {
	t.Helper()
	var p Plan
	must(t, NewRecipe(o).Plan(&p, src, draw))
	return &p
}

func planOf(t failer, size image.Point, draw uint64, transforms ...transform.Transform) *Plan {
	return planFor(t, Options{Channels: 3, Transforms: transforms}, Source{Size: size, Orientation: 1}, draw)
}

// shared serves every test, so that what one call leaves in it would show in the next.
var shared Renderer

func tryRender(o Options, data []byte, draw uint64) ([]byte, *Plan, error) {
	r := NewRecipe(o)
	p := new(Plan)
	src, _, err := r.Header(data)
	if err == nil {
		err = r.Plan(p, src, draw)
	}
	if err != nil {
		return nil, nil, err
	}
	dst := dirty(p.Bytes())
	return dst, p, shared.RenderViews(data, View{p, dst})
}

func render(t failer, o Options, data []byte, draw uint64) ([]byte, *Plan) {
	t.Helper()
	dst, p, err := tryRender(o, data, draw)
	must(t, err)
	return dst, p
}

func dirty(n int) []byte { return bytes.Repeat([]byte{0xa5}, n) }

// wantError checks the code, and that the detail or the hint has each phrase.
func wantError(t failer, err error, code string, phrases ...string) {
	t.Helper()
	e, ok := errors.AsType[*Error](err)
	if !ok || e.Code != code || e.Hint == "" {
		t.Fatalf("want %s with a hint, got %#v", code, err)
	}
	for _, phrase := range phrases {
		if !strings.Contains(e.Detail+" "+e.Hint, phrase) {
			t.Fatalf("%q is not in %q (%s)", phrase, e.Detail, e.Hint)
		}
	}
}

func drawSize(t *rapid.T) image.Point {
	return image.Pt(rapid.IntRange(1, 80).Draw(t, "width"), rapid.IntRange(1, 80).Draw(t, "height"))
}

func sizeOf(p image.Point) transform.Size { return transform.Size{Height: p.Y, Width: p.X} }

func resize(width, height int, fit string) *transform.Resize {
	return &transform.Resize{Size: sizeOf(image.Pt(width, height)), Fit: fit}
}

func centerCrop(width, height int) transform.Transform {
	return &transform.CenterCrop{Size: sizeOf(image.Pt(width, height))}
}

func resizedCrop(size image.Point) transform.Transform {
	return &transform.RandomResizedCrop{Size: sizeOf(size), Scale: []float64{0.08, 1}, Ratio: []float64{0.75, 4.0 / 3}}
}

func flip(p float64) *transform.RandomFlip {
	return &transform.RandomFlip{Chance: transform.Chance{P: &p}}
}

func drawTransform(t *rapid.T) transform.Transform {
	switch rapid.IntRange(0, 7).Draw(t, "kind") {
	case 0:
		axis := rapid.SampledFrom([]string{"horizontal", "vertical"}).Draw(t, "axis")
		return &transform.RandomFlip{Chance: transform.Chance{P: new(0.7)}, Axis: axis}
	case 1:
		return &transform.RandomCrop{Size: sizeOf(drawSize(t))}
	case 2:
		return &transform.CenterCrop{Size: sizeOf(drawSize(t))}
	case 3:
		return resizedCrop(drawSize(t))
	case 4:
		side := rapid.IntRange(1, 40).Draw(t, "side")
		return rapid.SampledFrom([]*transform.Resize{{ShortSide: []int{side}}, {LongSide: side}}).Draw(t, "resize")
	}
	level := rapid.SampledFrom([]int{0, 50}).Draw(t, "fill")
	return &transform.Resize{
		Size:  sizeOf(drawSize(t)),
		Fit:   rapid.SampledFrom([]string{"pad", "stretch", "cover"}).Draw(t, "fit"),
		Align: rapid.SampledFrom([]string{"center", "top_left"}).Draw(t, "align"),
		Fill:  []int{level, 2 * level, 3 * level, 4 * level},
	}
}

func drawTransforms(t *rapid.T) []transform.Transform {
	return rapid.SliceOfN(rapid.Custom(drawTransform), 0, 6).Draw(t, "transforms")
}
