//go:build !purego

package retouch

import (
	"bytes"
	"image"
	"testing"

	"pgregory.net/rapid"

	"batchwell/imaging/resample"
)

func portably(m resample.Image, edit func(Image)) resample.Image {
	defer func(before bool) { hasVectors = before }(hasVectors)
	hasVectors = false
	return edited(m, edit)
}

func TestVectorsEqualThePortableCode(t *testing.T) {
	if !hasVectors {
		t.Skip("the vector kernels are not in use")
	}
	rapid.Check(t, func(t *rapid.T) {
		m := drawImage(t)
		for name, edit := range drawEdits(t) {
			if !bytes.Equal(edited(m, edit).Pix, portably(m, edit).Pix) {
				t.Fatalf("%s differs", name)
			}
		}
	})
	wide := noise(image.Pt(callSamples+77, 3), 3, 0)
	for name, edit := range map[string]func(Image){
		"contrast": func(m Image) { m.Contrast(0.7) },
		"saturate": func(m Image) { m.Saturate(MaxFactor) },
		"hue":      func(m Image) { m.TurnHue(0.5) },
		"sharpen":  func(m Image) { m.Sharpen(MaxFactor) },
		"blur":     func(m Image) { m.Blur(image.Pt(5, 5), 1) },
		"far warp": warpBy(Affine{1e12, 3, -1e15, -0.001, 1e9, 2}, nil, resample.Bicubic),
	} {
		if !bytes.Equal(edited(wide, edit).Pix, portably(wide, edit).Pix) {
			t.Errorf("%s differs on an image that takes several calls", name)
		}
	}
}
