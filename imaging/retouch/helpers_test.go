package retouch

import (
	"bytes"
	"image"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	"batchwell/imaging/resample"
	"batchwell/testdata/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

func blank(size image.Point, channels int, deep bool) resample.Image {
	m := resample.Image{Channels: channels, Rect: image.Rectangle{Max: size}, Deep: deep}
	m.Stride = size.X * m.PixelBytes()
	m.Pix = make([]byte, m.Stride*size.Y)
	return m
}

func noise(size image.Point, channels int, seed byte) resample.Image {
	m := blank(size, channels, false)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(m.Pix)
	return m
}

func deepened(m resample.Image) resample.Image {
	deep := blank(m.Rect.Size(), m.Channels, true)
	for i := range deep.Pix {
		deep.Pix[i] = m.Pix[i/2]
	}
	return deep
}

func edited(m resample.Image, edits ...func(Image)) resample.Image {
	scratch := bytes.Repeat([]byte{0xa5}, ScratchBytes(m.Rect.Size(), m.PixelBytes()))
	loaded := Load(m, scratch)
	for _, edit := range edits {
		edit(loaded)
	}
	out := blank(m.Rect.Size(), m.Channels, m.Deep)
	loaded.Store(out)
	return out
}

func drawImage(t *rapid.T) resample.Image {
	width := rapid.SampledFrom([]int{67, 1, 2, 3, 10, 32, 141, 260}).Draw(t, "width")
	size := image.Pt(width, rapid.IntRange(1, 24).Draw(t, "height"))
	return noise(size, rapid.SampledFrom([]int{3, 1, 4}).Draw(t, "channels"), rapid.Byte().Draw(t, "seed"))
}

// between draws evenly, where rapid's own floats favour the tiny.
func between(t *rapid.T, low, high float64) float64 {
	return low + (high-low)*float64(rapid.Uint64().Draw(t, "value")*0x9e3779b97f4a7c15>>11)/(1<<53)
}

func warpBy(back Affine, fill *[4]uint8, filter resample.Filter) func(Image) {
	return func(m Image) { m.Warp(&Warp{Backward: back, Fill: fill}, filter) }
}

// drawEdits gives one edit of every kind.
func drawEdits(t *rapid.T) map[string]func(Image) {
	factor := between(t, 0, 3)
	turn := between(t, -0.5, 0.5)
	kernel := image.Pt(2*rapid.IntRange(0, 15).Draw(t, "across")+1, 2*rapid.IntRange(0, 15).Draw(t, "down")+1)
	var back Affine
	for i, most := range (Affine{1.5, 1.5, 20, 0.3, 1.5, 9}) {
		back[i] = between(t, -most, most)
	}
	fill := rapid.SampledFrom([]*[4]uint8{nil, {9, 99, 199, 255}}).Draw(t, "fill")
	return map[string]func(Image){
		"brighten":     func(m Image) { m.Brighten(factor) },
		"contrast":     func(m Image) { m.Contrast(factor) },
		"saturate":     func(m Image) { m.Saturate(factor) },
		"sharpen":      func(m Image) { m.Sharpen(factor) },
		"hue":          func(m Image) { m.TurnHue(turn) },
		"solarize":     func(m Image) { m.Solarize(80 * factor) },
		"posterize":    func(m Image) { m.Posterize(int(2*factor) + 1) },
		"autocontrast": Image.AutoContrast,
		"equalize":     Image.Equalize,
		"blur":         func(m Image) { m.Blur(kernel, 0.1+factor) },
		"shift":        warpBy(Affine{1, 0, float64(int(back[2])), 0, 1, float64(int(back[5]))}, fill, 0),
		"nearest":      warpBy(back, fill, resample.Nearest),
		"bilinear":     warpBy(back, fill, resample.Bilinear),
		"bicubic":      warpBy(back, fill, resample.Bicubic),
		"lanczos":      warpBy(back, fill, resample.Lanczos),
	}
}
