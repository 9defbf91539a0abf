package imaging

import (
	"image"
	"image/color"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"batchwell/imaging/resample"
	"batchwell/imaging/transform"
)

func TestMasksFollowPixels(t *testing.T) {
	checkTenTimes(t, func(t *rapid.T) {
		o := Options{Channels: 1, Filter: resample.Nearest, Antialias: true, Transforms: drawTransforms(t),
			Upright: true}
		for _, one := range o.Transforms {
			if resize, ok := one.(*transform.Resize); ok {
				resize.Fill = nil
			}
		}
		data := sample(t, rapid.SampledFrom(renderSamples).Draw(t, "sample"))
		stored, storedPlan := render(t, Options{Channels: 1}, data, 0)
		size := storedPlan.Size()
		encodedMask := encodePNG(t, &image.Gray{Pix: stored, Stride: size.X, Rect: image.Rectangle{Max: size}})

		pixels, p := render(t, o, data, rapid.Uint64().Draw(t, "draw"))
		mask := make([]int32, len(pixels))
		must(t, renderMask(mask, encodedMask, p, nil, -1))
		for i, value := range mask {
			if max(value, 0) != int32(pixels[i]) {
				t.Fatalf("value %d is %d in the mask and %d in the image", i, value, pixels[i])
			}
		}
	})
}

var twoPixels = image.Rect(0, 0, 2, 1)

func TestMaskValues(t *testing.T) {
	red := color.RGBA{R: 128, A: 255}
	blue := color.RGBA{B: 128, A: 255}
	indexed := &image.Paletted{Pix: []byte{2, 1}, Stride: 2, Rect: twoPixels, Palette: color.Palette{color.Black,
		red, blue}}
	coloured := &image.RGBA{Pix: []byte{0, 0, 128, 255, 128, 0, 0, 255}, Stride: 8, Rect: twoPixels}
	wide := &image.Gray16{Pix: []byte{1, 2, 255, 254}, Stride: 4, Rect: twoPixels}
	colors := [][3]uint8{{128, 0, 0}, {9, 9, 9}, {9, 9, 8}, {0, 0, 128}}
	for name, c := range map[string]struct {
		mask   image.Image
		colors [][3]uint8
		want   []int32
	}{
		"palette":             {indexed, nil, []int32{255, 2, 1, 255}},
		"palette with colors": {indexed, colors, []int32{255, 3, 0, 255}},
		"rgb":                 {coloured, colors, []int32{255, 3, 0, 255}},
		"16 bits":             {wide, nil, []int32{255, 258, 65534, 255}},
	} {
		got := make([]int32, 4)
		p := planOf(t, twoPixels.Max, 0, centerCrop(4, 1))
		err := renderMask(got, encodePNG(t, c.mask), p, c.colors, 255)
		if err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v and %v", name, got, err)
		}
	}
}

func TestGreyMasksKeepTheirNumbers(t *testing.T) {
	for name, white := range map[string]int32{
		"bilevel.png": 1, "bilevel.tiff": 1, "grey-alpha.png": 255, "grey.jpg": 255,
	} {
		levels, p := render(t, Options{Channels: 1}, sample(t, name), 0)
		mask := make([]int32, len(levels))
		must(t, renderMask(mask, sample(t, name), p, nil, 0))
		agree := func(value int32, level byte) bool { return value*255 == int32(level)*white }
		if !slices.EqualFunc(mask, levels, agree) {
			t.Errorf("%s: got %v for the levels %v", name, mask[:8], levels[:8])
		}
	}
}

func TestMaskErrors(t *testing.T) {
	mask := encodePNG(t, &image.RGBA{Pix: []byte{0, 0, 0, 255, 1, 2, 3, 255}, Stride: 8, Rect: twoPixels})
	try := func(size image.Point, colors ...[3]uint8) error {
		return renderMask(make([]int32, 1), mask, planOf(t, size, 0, centerCrop(1, 1)), colors, 0)
	}
	wantError(t, try(twoPixels.Max), "mask_colors", `"colors"`)
	wantError(t, try(twoPixels.Max, [3]uint8{}), "mask_colors", "[1, 2, 3] at x 1, y 0")
	wantError(t, try(image.Pt(4, 2)), "mask_size", "2 wide and 1 high", "4 wide and 2 high")
	wantError(t, try(image.Pt(1, 2)), "mask_size", "turned")
}

func renderMask(dst []int32, encoded []byte, p *Plan, colors [][3]uint8, pad int32) error {
	classes, err := shared.DecodeMask(encoded, p, colors)
	if err != nil {
		return err
	}
	return p.SampleMask(dst, classes, pad)
}
