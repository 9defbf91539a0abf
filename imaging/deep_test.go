package imaging

import (
	"encoding/binary"
	"image"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"batchwell/imaging/resample"
)

func floatsOf(data []byte) []float32 {
	floats := make([]float32, len(data)/4)
	_, _ = binary.Decode(data, binary.LittleEndian, floats)
	return floats
}

func TestSixteenBitsReachAFloatOutput(t *testing.T) {
	one := image.Rect(0, 0, 1, 1)
	colour := []byte{0, 1, 2, 3, 4, 5, 255, 255}
	for name, c := range map[string]struct {
		data []byte
		want []float32
	}{
		"grey PNG":   {encodePNG(t, &image.Gray16{Pix: []byte{1, 2}, Stride: 2, Rect: one}), []float32{258, 258, 258}},
		"RGB PNG":    {encodePNG(t, &image.RGBA64{Pix: colour, Stride: 8, Rect: one}), []float32{1, 515, 1029, 65535}},
		"TIFF":       {tiffOf(map[uint16][]uint16{tagBitsPerSample: {16}}, 2, 1), []float32{258}},
		"PPM":        {[]byte("P6\n1 1\n65535\n\x00\x01\x02\x03\x04\x05"), []float32{1, 515, 1029}},
		"PPM's luma": {[]byte("P3\n1 1\n65535\n65535 1000 0"), []float32{20182}},
		"10-bit PGM": {[]byte("P2\n2 1\n1023\n1 1023"), []float32{64, 65535}},
	} {
		info, err := Probe(c.data)
		must(t, err)
		got, _ := render(t, Options{Channels: len(c.want) / info.Size.X, Element: resample.Float32}, c.data, 0)
		scaled := func(got, level float32) bool { return got == level/65535 }
		if info.Depth != 16 || !slices.EqualFunc(floatsOf(got), c.want, scaled) {
			t.Errorf("%s: got %v of %d bits", name, floatsOf(got), info.Depth)
		}
	}
}

// An 8-bit image widened to 16 bits must come out the same, but for the rounding after each scale.
func TestDeepImagesFollowTheSameStepsAsOthers(t *testing.T) {
	checkTenTimes(t, func(t *rapid.T) {
		size := image.Pt(rapid.IntRange(1, 12).Draw(t, "width"), rapid.IntRange(1, 12).Draw(t, "height"))
		var narrow, wide []byte
		for range size.Y {
			narrow = append(narrow, 0)
			wide = append(wide, 0)
			for _, level := range drawBytes(t, 4*size.X) {
				narrow = append(narrow, level)
				wide = append(wide, level, level)
			}
		}
		exif := chunkOf("eXIf", tiffOf(map[uint16][]uint16{tagOrientation: {rapid.Uint16Range(1, 8).Draw(t, "turn")}}))
		o := drawOptions(t)
		o.Element = resample.Float32
		draw := rapid.Uint64().Draw(t, "draw")
		want, p := render(t, o, pngOf(size, 8, 6, 0, exif, chunkOf("IDAT", deflated(narrow...))), draw)
		got, _ := render(t, o, pngOf(size, 16, 6, 0, exif, chunkOf("IDAT", deflated(wide...))), draw)
		levels := 0.51 + 2*float64(len(p.steps()))
		near := func(a, b float32) bool { return math.Abs(float64(a-b)) <= levels/255 }
		if !slices.EqualFunc(floatsOf(got), floatsOf(want), near) {
			t.Fatalf("the images differ by over %v levels after %+v", levels, p.steps())
		}
	})
}

func TestAResizeKeepsDifferencesBelowEightBits(t *testing.T) {
	o := Options{Channels: 1, Antialias: true, Filter: resample.Area, Element: resample.Float32}
	o.Transforms = append(o.Transforms, resize(2, 1, "stretch"), flip(1))
	got, _ := render(t, o, []byte("P2\n4 2\n65535\n1000 1002 1010 1012\n1002 1004 1012 1014"), 0)
	if !slices.Equal(floatsOf(got), []float32{1012.0 / 65535, 1002.0 / 65535}) {
		t.Fatalf("got %v", floatsOf(got))
	}
}
