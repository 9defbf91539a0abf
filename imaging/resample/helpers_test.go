package resample

import (
	"image"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	"batchwell/internal/cpu"
	"batchwell/testdata/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

var filterNames = [...]string{Bilinear: "bilinear", Nearest: "nearest", Bicubic: "bicubic", Lanczos: "lanczos",
	Area: "area"}

func blank(size image.Point, channels int) Image {
	return Image{Pix: make([]byte, size.X*size.Y*channels), Stride: size.X * channels, Channels: channels,
		Rect: image.Rectangle{Max: size}}
}

func noise(size image.Point, channels int, seed byte) Image {
	m := blank(size, channels)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(m.Pix)
	return m
}

// blackAndWhite makes filters overshoot as far as they can.
func blackAndWhite(m Image) Image {
	for i := range m.Pix {
		m.Pix[i] = m.Pix[i] >> 7 * 255
	}
	return m
}

func (m Image) pixel(x, y int) []byte {
	return m.Pix[(y-m.Rect.Min.Y)*m.Stride+(x-m.Rect.Min.X)*m.Channels:][:m.Channels]
}

// cut copies part of an image, mirrored if asked.
func cut(m Image, part image.Rectangle, flipX, flipY bool) Image {
	out := blank(part.Size(), m.Channels)
	for y := range part.Dy() {
		for x := range part.Dx() {
			from := part.Min.Add(image.Pt(x, y))
			if flipX {
				from.X = part.Max.X - 1 - x
			}
			if flipY {
				from.Y = part.Max.Y - 1 - y
			}
			copy(out.pixel(x, y), m.pixel(from.X, from.Y))
		}
	}
	return out
}

func whole(from, to image.Point, filter Filter, antialias bool) Op {
	return Op{From: image.Rectangle{Max: from}, To: to, Window: image.Rectangle{Max: to}, Filter: filter,
		Antialias: antialias}
}

func (r *Resampler) result(src Image, op Op) Image {
	dst := blank(op.Window.Size(), src.Channels)
	r.Resize(dst, src, op)
	return dst
}

// everyPath has a Resampler for each set of kernels that this processor runs.
func everyPath() []*Resampler {
	var all []*Resampler
	for _, k := range available {
		all = append(all, &Resampler{kernels: k})
	}
	return all
}

// drawSize gives small images, and thin ones long enough for several tables.
func drawSize(t *rapid.T, label string, thin int) image.Point {
	limits := [...]image.Point{{90, 90}, {90, 90}, {300, 24}, {2500, 5}, {5, 2500}}[thin]
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, label), 0))
	side := func(limit int) int { return 1 + random.IntN(max(limit>>(random.IntN(4)/2*random.IntN(8)), 1)) }
	return image.Pt(side(limits.X), side(limits.Y))
}

func drawPart(t *rapid.T, label string, size image.Point) image.Rectangle {
	x := rapid.IntRange(0, size.X-1).Draw(t, label+" left")
	y := rapid.IntRange(0, size.Y-1).Draw(t, label+" top")
	right := rapid.IntRange(0, size.X-1-x).Draw(t, label+" right")
	bottom := rapid.IntRange(0, size.Y-1-y).Draw(t, label+" bottom")
	return image.Rect(x, y, size.X-right, size.Y-bottom)
}

// drawWhole gives an image and a resize of all of it.
func drawWhole(t *rapid.T) (Image, Op) {
	thin := rapid.IntRange(0, 4).Draw(t, "thin")
	src := noise(drawSize(t, "from", thin), rapid.IntRange(1, 4).Draw(t, "channels"), rapid.Byte().Draw(t, "seed"))
	if rapid.Bool().Draw(t, "black and white") {
		src = blackAndWhite(src)
	}
	op := whole(src.Rect.Size(), drawSize(t, "to", thin), Filter(rapid.IntRange(0, 4).Draw(t, "filter")),
		rapid.Bool().Draw(t, "antialias"))
	t.Logf("%+v", op)
	return src, op
}

// drawOp also crops and flips.
func drawOp(t *rapid.T) (Image, Op) {
	src, op := drawWhole(t)
	op.From = drawPart(t, "area", src.Rect.Size())
	if rapid.IntRange(0, 7).Draw(t, "unscaled") == 7 {
		op.To = op.From.Size()
	}
	op.Window = drawPart(t, "window", op.To)
	op.FlipX = rapid.Bool().Draw(t, "flip x")
	op.FlipY = rapid.Bool().Draw(t, "flip y")
	return src, op
}

// checkOften runs a property on several cases for each that rapid asks for.
func checkOften(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			property(t)
		}
	})
}

func requireWithin(t rapid.TB, label string, got, want Image, levels int) {
	t.Helper()
	for i := range want.Pix {
		if difference := int(got.Pix[i]) - int(want.Pix[i]); max(difference, -difference) > levels {
			t.Fatalf("%s: row %d, sample %d is %d, want %d within %d", label, i/want.Stride, i%want.Stride,
				got.Pix[i], want.Pix[i], levels)
		}
	}
}

// available lists the kernels that this processor runs.
var available = byPath[:cpu.Best+1]
