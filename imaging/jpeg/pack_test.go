//go:build cgo

package jpeg

import (
	"bytes"
	"image"
	"path/filepath"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"batchwell/internal/cpu"
)

// Sampling factors of up to four components: all the named subsamplings, and some odd ones.
var samplings = [][4]byte{
	{0x11, 0x11, 0x11, 0x11}, {0x21, 0x11, 0x11, 0x21}, {0x22, 0x11, 0x11, 0x22}, {0x12, 0x11, 0x11, 0x12},
	{0x41, 0x11, 0x11, 0x11}, {0x14, 0x11, 0x11, 0x11}, {0x42, 0x11, 0x11}, {0x31, 0x11, 0x11, 0x31},
	{0x22, 0x21, 0x12, 0x11}, {0x11, 0x22, 0x22, 0x11}, {0x21, 0x21, 0x21, 0x21}, {0x32, 0x11, 0x12, 0x11},
}

func drawFile(t *rapid.T) []byte {
	s := sampleFile{
		size:            image.Pt(rapid.IntRange(1, 300).Draw(t, "width"), rapid.IntRange(1, 90).Draw(t, "height")),
		quality:         rapid.SampledFrom([]int{1, 30, 75, 95, 100}).Draw(t, "quality"),
		restartInterval: rapid.IntRange(0, 5).Draw(t, "restarts"),
	}
	s.factors = rapid.SampledFrom(samplings).Draw(t, "sampling")
	s.components = rapid.SampledFrom([]int{3, 3, 1, 4}).Draw(t, "components")
	if s.factors[3] == 0 {
		s.components = min(s.components, 3)
	}
	s.transformed = s.components > 1 && rapid.Bool().Draw(t, "transformed")
	s.progressive = rapid.Bool().Draw(t, "progressive")
	data := s.make(rapid.Uint64().Draw(t, "seed"))
	if data == nil {
		t.Fatalf("cannot encode %+v", s)
	}
	return data
}

func drawRegion(t *rapid.T, size image.Point) image.Rectangle {
	x := rapid.IntRange(0, size.X-1).Draw(t, "x")
	y := rapid.IntRange(0, size.Y-1).Draw(t, "y")
	return image.Rect(x, y, rapid.IntRange(x+1, size.X).Draw(t, "right"), rapid.IntRange(y+1, size.Y).Draw(t, "bottom"))
}

func withKernels(path cpu.Path, task func()) {
	defer func(before cpu.Path) { kernels = before }(kernels)
	kernels = path
	task()
}

func checkUnpacking(t *rapid.T, data []byte) {
	plain, _ := ReadHeader(data)
	packed := slices.Clone(packAll(data))
	h, err := readPacked(packed)
	if err != nil || !plain.Packs() {
		t.Fatalf("a %s file with factors %x is not packed: %v", plain.Kind(), plain.factors, err)
	}
	withKernels(cpu.Portable, func() {
		if !bytes.Equal(packAll(data), packed) {
			t.Fatal("the portable kernel packs other bytes")
		}
	})
	shrink := rapid.SampledFrom([]int{1, 1, 1, 2, 4, 8}).Draw(t, "shrink")
	whole, _, _ := decodeRegion(data, image.Rectangle{}, shrink)
	all := image.Rectangle{Max: h.ShrunkSize(shrink)}
	for _, region := range []image.Rectangle{all, drawRegion(t, all.Max), drawRegion(t, all.Max)} {
		for _, path := range []cpu.Path{cpu.Portable, cpu.Best} {
			withKernels(path, func() {
				got, err := h.decodeCovering(packed, region, shrink)
				want := cut(whole, all, region, h.Components)
				if err != nil || !bytes.Equal(cut(got.Pix, got.Rect, region, h.Components), want) {
					t.Fatalf("%v: region %v of %v differs from the plain decode (error %v)", path, region, all, err)
				}
			})
		}
	}
}

func TestUnpackingEqualsDecoding(t *testing.T) {
	for range 3 {
		rapid.Check(t, func(t *rapid.T) { checkUnpacking(t, drawFile(t)) })
	}
}

func TestUnpackingEqualsDecodingOfOtherWritersFiles(t *testing.T) {
	var files [][]byte
	for _, path := range samplePaths(t) {
		files = append(files, sample(t, filepath.Base(path)))
	}
	rapid.Check(t, func(t *rapid.T) { checkUnpacking(t, files[rapid.IntRange(0, len(files)-1).Draw(t, "file")]) })
}

func TestWhatWouldGiveOtherPixelsIsNotPacked(t *testing.T) {
	data := sample(t, "420.jpg")
	scans := bytes.Split(sample(t, "progressive.jpg"), sos)
	for name, data := range map[string][]byte{
		"cut":        slices.Concat(data[:len(data)-40], eoi),
		"unfinished": append(bytes.Join(scans[:3], sos), eoi...),
	} {
		if packAll(data) != nil {
			t.Errorf("the %s file was packed", name)
		}
	}
}

func TestPackingStaysWithinItsRoom(t *testing.T) {
	data := sample(t, "444.jpg")
	h, _ := ReadHeader(data)
	size := len(packAll(data))
	for room := 2; room <= size+PackSlack; room += 61 {
		dst := bytes.Repeat([]byte{7}, room+PackSlack)
		_, _, err := h.Pack(dst[:room], data, nil, nil)
		if room < size && err == nil || bytes.Count(dst[room:], []byte{7}) != PackSlack {
			t.Fatalf("packed %d bytes in %d (error %v)", size, room, err)
		}
	}
	if _, _, err := h.Pack(make([]byte, size+PackSlack), data, nil, nil); err != nil {
		t.Fatal(err)
	}
}

func TestTheSelfCheckCanFail(t *testing.T) {
	file := sampleFile{kind: kind{components: 1, factors: samplings[0]}, size: image.Pt(277, 101), quality: 90}
	if !unpacksAlike(file.make(1), packAll(file.make(1))) || unpacksAlike(file.make(1), packAll(file.make(2))) {
		t.Error("it does not tell one file's coefficients from another's")
	}
	fractional := kind{components: 3, factors: [4]byte{0x31, 0x21, 0x11}, transformed: true}
	if fractional.packs() {
		t.Error("it passes a kind that the library cannot decode")
	}
}

// unpackAnyhow may fail, and must not crash. The copy has no spare capacity, so that -asan sees a read past it.
func unpackAnyhow(packed []byte, region image.Rectangle, shrink int) {
	packed = append(make([]byte, 0, len(packed)), packed...)
	h, err := readPacked(packed)
	if err != nil || h.Size.X*h.Size.Y > 1<<18 {
		return
	}
	region = region.Intersect(image.Rectangle{Max: h.ShrunkSize(shrink)})
	for _, path := range []cpu.Path{cpu.Portable, cpu.Best} {
		if !region.Empty() {
			withKernels(path, func() { _, _ = h.decodeCovering(packed, region, shrink) })
		}
	}
}

func TestDamagedCoefficientsNeverCrash(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		packed := packAll(drawFile(t))
		h, _ := readPacked(packed)
		if _, err := h.decodeCovering(packed, image.Rectangle{Max: h.Size}, 1); err != nil {
			t.Fatal(err)
		}
		for range 20 {
			damaged := slices.Clone(packed)
			for _, at := range rapid.SliceOfN(rapid.IntRange(0, len(packed)-1), 1, 20).Draw(t, "places") {
				damaged[at] = rapid.Byte().Draw(t, "byte")
			}
			unpackAnyhow(damaged, drawRegion(t, h.Size), 1<<rapid.IntRange(0, 3).Draw(t, "shift"))
			unpackAnyhow(packed[:rapid.IntRange(0, len(packed)).Draw(t, "length")], image.Rectangle{Max: h.Size}, 1)
		}
	})
}

func FuzzUnpack(f *testing.F) {
	for _, path := range samplePaths(f) {
		f.Add(packAll(sample(f, filepath.Base(path))), uint8(19), uint8(17), uint8(0))
	}
	f.Fuzz(func(_ *testing.T, packed []byte, x, y, shift uint8) {
		unpackAnyhow(packed, image.Rect(int(x), int(y), 300, 300), 1<<(shift%4))
	})
}
