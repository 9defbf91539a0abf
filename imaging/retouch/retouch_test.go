package retouch

import (
	"bytes"
	"image"
	"maps"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"batchwell/imaging/resample"
)

// The expected values are torchvision's.
func TestColoursOfTwoPixels(t *testing.T) {
	m := blank(image.Pt(2, 1), 3, false)
	copy(m.Pix, []byte{200, 100, 50, 10, 140, 250})
	for name, c := range map[string]struct {
		edit func(Image)
		want []byte
	}{
		"brighten":     {func(m Image) { m.Brighten(1.5) }, []byte{255, 150, 75, 15, 210, 255}},
		"contrast":     {func(m Image) { m.Contrast(0.5) }, []byte{159, 109, 84, 64, 129, 184}},
		"saturate":     {func(m Image) { m.Saturate(2) }, []byte{255, 76, 0, 0, 167, 255}},
		"grey":         {func(m Image) { m.Saturate(0) }, []byte{124, 124, 124, 113, 113, 113}},
		"hue":          {func(m Image) { m.TurnHue(0.5) }, []byte{50, 150, 200, 250, 120, 10}},
		"solarize":     {func(m Image) { m.Solarize(140) }, []byte{55, 100, 50, 10, 115, 5}},
		"posterize":    {func(m Image) { m.Posterize(2) }, []byte{192, 64, 0, 0, 128, 192}},
		"autocontrast": {Image.AutoContrast, []byte{255, 0, 0, 0, 254, 254}},
	} {
		if got := edited(m, c.edit).Pix; !bytes.Equal(got, c.want) {
			t.Errorf("%s gives %v, want %v", name, got, c.want)
		}
	}
}

func TestFoldedTablesEqualEditsMadeInTurn(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := drawImage(t)
		all := drawEdits(t)
		var edits []func(Image)
		want := m
		for _, name := range rapid.SliceOfN(rapid.SampledFrom(slices.Sorted(maps.Keys(all))), 2, 6).Draw(t, "edits") {
			edits = append(edits, all[name])
			want = edited(want, all[name])
		}
		if !bytes.Equal(edited(m, edits...).Pix, want.Pix) {
			t.Fatal("they differ")
		}
	})
}

func TestADeepImageChangesAsAShallowOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := drawImage(t)
		for name, edit := range drawEdits(t) {
			shallow := edited(m, edit).Pix
			for i, value := range samplesOf[uint16](edited(deepened(m), edit).Pix) {
				if name == "posterize" {
					value = value >> 8 * 257
				}
				// A grey that is rounded down to a level counts twice at a factor of 3, and the result is rounded.
				if math.Abs(float64(value)/257-float64(shallow[i])) > 3 {
					t.Fatalf("%s gives %d, and %d in 8 bits", name, value, shallow[i])
				}
			}
		}
	})
}

func TestADeepImageKeepsItsDepth(t *testing.T) {
	m := blank(image.Pt(3, 1), 1, true)
	copy(samplesOf[uint16](m.Pix), []uint16{1000, 1002, 1004})
	halfOn := warpBy(Affine{1, 0, 0.5, 0, 1, 0}, nil, resample.Bilinear)
	got := samplesOf[uint16](edited(m, halfOn, func(m Image) { m.Brighten(2) }).Pix)
	if !slices.Equal(got, []uint16{2002, 2006, 1004}) {
		t.Errorf("got %v", got)
	}
}

func TestOnlyBlursAndWarpsChangeAlpha(t *testing.T) {
	m := noise(image.Pt(40, 9), 4, 1)
	alpha := func(m resample.Image) resample.Image {
		return Load(m, make([]byte, ScratchBytes(m.Rect.Size(), 4))).Plane(3)
	}
	rapid.Check(t, func(t *rapid.T) {
		edits := drawEdits(t)
		for _, name := range []string{"shift", "nearest", "bilinear", "bicubic", "lanczos"} {
			delete(edits, name)
		}
		edits["warp"] = warpBy(Affine{0.9, 0.1, 2, -0.1, 0.9, 1}, nil, resample.Bilinear)
		for name, edit := range edits {
			want := alpha(m)
			if name == "blur" || name == "warp" {
				want = edited(want, edit)
			}
			if !bytes.Equal(alpha(edited(m, edit)).Pix, want.Pix) {
				t.Fatalf("%s gives another alpha", name)
			}
		}
	})
}

// Every filter gives a ramp's own value between its pixels.
func TestWarpsSampleWhereTheyShould(t *testing.T) {
	m := blank(image.Pt(40, 30), 1, false)
	for i := range m.Pix {
		m.Pix[i] = byte(4*(i%40) + 3*(i/40))
	}
	back := Affine{0.8, 0.5, -3.3, -0.5, 0.8, 11.7}
	for filter := range resample.Area + 1 {
		slack := 0.6
		if filter == resample.Nearest {
			slack = 3.5
		}
		for i, got := range edited(m, warpBy(back, &[4]uint8{255}, filter)).Pix {
			x, y := back.Apply(float64(i%40)+0.5, float64(i/40)+0.5)
			inside := min(x, y, 40-x, 30-y)
			if inside > 3 && math.Abs(float64(got)-4*(x-0.5)-3*(y-0.5)) > slack || inside < -0.5 && got != 255 {
				t.Fatalf("filter %d gives %d at %.2f, %.2f", filter, got, x, y)
			}
		}
	}
}

func TestBlurEqualsAPlainConvolution(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := image.Pt(rapid.IntRange(1, 40).Draw(t, "width"), rapid.IntRange(1, 9).Draw(t, "height"))
		m := noise(size, 1, 0)
		radius := image.Pt(rapid.IntRange(0, 6).Draw(t, "across"), rapid.IntRange(0, 6).Draw(t, "down"))
		sigma := between(t, 0.1, 4)
		for i, got := range edited(m, func(m Image) { m.Blur(radius.Mul(2).Add(image.Pt(1, 1)), sigma) }).Pix {
			var sum, weights float64
			for y := -radius.Y; y <= radius.Y; y++ {
				for x := -radius.X; x <= radius.X; x++ {
					weight := math.Exp(-float64(x*x+y*y) / (2 * sigma * sigma))
					sum += weight * float64(m.Row(mirrored(i/size.X+y, size.Y))[mirrored(i%size.X+x, size.X)])
					weights += weight
				}
			}
			if math.Abs(float64(got)-sum/weights) > 1 {
				t.Fatalf("pixel %d is %d, want %.2f", i, got, sum/weights)
			}
		}
	})
}

func BenchmarkEdits(b *testing.B) {
	m := noise(image.Pt(224, 224), 3, 0)
	scratch := make([]byte, ScratchBytes(m.Rect.Size(), 3))
	out := blank(m.Rect.Size(), 3, false)
	turned := Affine{0.98, 0.16, -16, -0.16, 0.98, 19}
	edits := map[string]func(Image){
		"none":     func(Image) {},
		"brighten": func(m Image) { m.Brighten(1.2) },
		"contrast": func(m Image) { m.Contrast(1.2) },
		"saturate": func(m Image) { m.Saturate(1.2) },
		"sharpen":  func(m Image) { m.Sharpen(1.2) },
		"hue":      func(m Image) { m.TurnHue(0.1) },
		"equalize": Image.Equalize,
		"blur":     func(m Image) { m.Blur(image.Pt(23, 23), 1.05) },
		"nearest":  warpBy(turned, nil, resample.Nearest),
		"bilinear": warpBy(turned, nil, resample.Bilinear),
		"bicubic":  warpBy(turned, nil, resample.Bicubic),
	}
	for _, name := range slices.Sorted(maps.Keys(edits)) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				loaded := Load(m, scratch)
				edits[name](loaded)
				loaded.Store(out)
			}
		})
	}
}
