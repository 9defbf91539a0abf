//go:build cgo

package jpeg

import (
	"bytes"
	"image"
	"path/filepath"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func decodeRegion(data []byte, region image.Rectangle, shrink int) (pix []byte, warnings int, err error) {
	h, err := ReadHeader(data)
	if err != nil {
		return nil, 0, err
	}
	if region.Empty() {
		region = image.Rectangle{Max: h.ShrunkSize(shrink)}
	}
	t := Target{Channels: h.Components, Rect: h.Covering(region, shrink), Shrink: shrink,
		Spare: bytes.Repeat([]byte{0xa5}, h.SpareBytes())}
	t.Stride = t.Rect.Dx() * t.Channels
	t.Pix = make([]byte, t.Stride*t.Rect.Dy())
	warnings, err = h.Decode(t, data)
	return cut(t.Pix, t.Rect, region, t.Channels), warnings, err
}

func decodeWhole(data []byte) ([]byte, int, error) { return decodeRegion(data, image.Rectangle{}, 1) }

func cut(pix []byte, all, region image.Rectangle, channels int) (out []byte) {
	for y := region.Min.Y; y < region.Max.Y; y++ {
		start := ((y-all.Min.Y)*all.Dx() + region.Min.X - all.Min.X) * channels
		out = append(out, pix[start:start+region.Dx()*channels]...)
	}
	return out
}

func checkRegion(t *rapid.T, data []byte) {
	shrink := rapid.SampledFrom([]int{1, 1, 2, 4, 8}).Draw(t, "shrink")
	whole, _, err := decodeRegion(data, image.Rectangle{}, shrink)
	if err != nil {
		t.Fatal(err)
	}
	h, _ := ReadHeader(data)
	size := h.ShrunkSize(shrink)
	for range 8 {
		x := rapid.IntRange(0, size.X-1).Draw(t, "x")
		y := rapid.IntRange(0, size.Y-1).Draw(t, "y")
		region := image.Rect(x, y, rapid.IntRange(x+1, size.X).Draw(t, "right"), rapid.IntRange(y+1, size.Y).Draw(t,
			"bottom"))
		got, _, err := decodeRegion(data, region, shrink)
		if err != nil || !bytes.Equal(got, cut(whole, image.Rectangle{Max: size}, region, h.Components)) {
			t.Fatalf("region %v of %v differs from the whole (error %v)", region, size, err)
		}
	}
}

func TestRegionEqualsWhole(t *testing.T) {
	for _, path := range samplePaths(t) {
		data := sample(t, filepath.Base(path))
		t.Run(filepath.Base(path), rapid.MakeCheck(func(t *rapid.T) { checkRegion(t, data) }))
	}
}

// A baseline file with a smaller size in its header is a valid, scrambled image.
func TestRegionEqualsWholeAtEverySize(t *testing.T) {
	for _, name := range []string{"444", "422", "420", "440", "411", "410", "mixed", "grey-2x2"} {
		data := sample(t, name+".jpg")
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			height := rapid.ByteRange(1, 53).Draw(t, "height")
			width := rapid.ByteRange(1, 69).Draw(t, "width")
			checkRegion(t, patch(data, sof0, 5, 0, height, 0, width))
		}))
	}
}

func TestRegionEqualsWholeWhenScansAreLeftOut(t *testing.T) {
	scans := bytes.Split(sample(t, "progressive.jpg"), sos)
	rapid.Check(t, func(t *rapid.T) {
		kept := scans[:rapid.IntRange(2, len(scans)-1).Draw(t, "scans")]
		checkRegion(t, append(bytes.Join(kept, sos), eoi...))
	})
}

func TestDataThatEndsEarlyIsNeverFilledIn(t *testing.T) {
	for _, name := range []string{"420.jpg", "progressive.jpg", "restarts.jpg"} {
		data := sample(t, name)
		if _, _, err := decodeWhole(data[:len(data)-40]); causeOf(err) != Truncated {
			t.Errorf("%s, cut: got %v", name, err)
		}
		if _, _, err := decodeWhole(slices.Concat(data[:len(data)-40], eoi)); causeOf(err) != Truncated {
			t.Errorf("%s, cut and given an end marker: got %v", name, err)
		}
	}
}

func TestALostRestartIntervalIsCorrupt(t *testing.T) {
	data := sample(t, "restarts.jpg")
	from := bytes.Index(data, []byte{0xff, markerRST0 + 1})
	to := bytes.Index(data, []byte{0xff, markerRST0 + 2})
	if _, _, err := decodeWhole(slices.Concat(data[:from], data[to:])); causeOf(err) != Corrupt {
		t.Fatalf("got %v", err)
	}
}

func TestStrayBytesAreCounted(t *testing.T) {
	data := sample(t, "420.jpg")
	want, clean, _ := decodeWhole(data)
	got, warnings, err := decodeWhole(bytes.Replace(data, sos, append([]byte("stray"), sos...), 1))
	if err != nil || clean != 0 || warnings != 1 || !bytes.Equal(got, want) {
		t.Fatalf("got %d warnings (%d when clean), error %v", warnings, clean, err)
	}
}

func TestTablesDoNotCarryOver(t *testing.T) {
	data := sample(t, "420.jpg")
	if _, _, err := decodeWhole(data); err != nil {
		t.Fatal(err)
	}
	tablesAsComments := bytes.ReplaceAll(data, []byte{0xff, 0xdb}, []byte{0xff, 0xfe})
	if _, _, err := decodeWhole(tablesAsComments); causeOf(err) != Corrupt {
		t.Fatalf("a file without quantization tables gave %v", err)
	}
}

func FuzzJPEG(f *testing.F) {
	for _, path := range samplePaths(f) {
		f.Add(sample(f, filepath.Base(path)), uint8(19), uint8(17), uint8(9), uint8(20), uint8(0))
	}
	f.Fuzz(func(t *testing.T, data []byte, x, y, width, height, shift uint8) {
		h, err := ReadHeader(data)
		if err != nil || h.Size.X*h.Size.Y > 1<<18 {
			return
		}
		if scans, err := h.CountScans(); err != nil || scans > 100 {
			return
		}
		shrink := 1 << (shift % 4)
		all := image.Rectangle{Max: h.ShrunkSize(shrink)}
		region := image.Rect(0, 0, int(width), int(height)).Add(image.Pt(int(x), int(y))).Intersect(all)
		whole, _, wholeErr := decodeRegion(data, all, shrink)
		got, _, err := decodeRegion(data, region, shrink)
		if wholeErr == nil && !region.Empty() && (err != nil ||
			!bytes.Equal(got, cut(whole, all, region, h.Components))) {
			t.Fatalf("region %v of %v differs from the whole (error %v)", region, all, err)
		}
	})
}

func samplePaths(t testing.TB) []string {
	paths, _ := filepath.Glob("../testdata/*.jpg")
	if len(paths) == 0 {
		t.Fatal("no samples")
	}
	return paths
}
