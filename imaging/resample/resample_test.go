package resample

import (
	"bytes"
	"image"
	"runtime"
	"testing"

	"pgregory.net/rapid"
)

// needed copies only what op says it needs of src.
func needed(src Image, op Op) Image {
	part := cut(src, op.Needs(), false, false)
	part.Rect = op.Needs()
	return part
}

func requireLikeCropResizeCropFlip(t rapid.TB, twin *Resampler, paths []*Resampler, src Image, op Op) {
	t.Helper()
	full := twin.result(cut(src, op.From, false, false), whole(op.From.Size(), op.To, op.Filter, op.Antialias))
	want := cut(full, op.Window, op.FlipX, op.FlipY)
	for _, r := range paths {
		requireWithin(t, r.kernels.name, r.result(src, op), want, 0)
		requireWithin(t, r.kernels.name+" from the needed part", r.result(needed(src, op), op), want, 0)
	}
}

func TestEveryPathEqualsPortableStepByStep(t *testing.T) {
	twin := &Resampler{kernels: &portable}
	paths := everyPath()
	checkOften(t, func(t *rapid.T) {
		src, op := drawOp(t)
		requireLikeCropResizeCropFlip(t, twin, paths, src, op)
	})
}

func TestWindowsAndFlipsAcrossTilesAndStages(t *testing.T) {
	twin := &Resampler{kernels: &portable}
	paths := everyPath()
	for _, sizes := range [][2]image.Point{
		{{9000, 3}, {9000, 3}}, {{700, 3}, {9000, 4}}, {{3, 700}, {4, 3000}}, {{9, 1500}, {300, 3}},
		{{20000, 3}, {4, 5}}, {{3, 20000}, {5, 4}},
	} {
		src := noise(sizes[0], 3, 4)
		for filter := range filterNames {
			op := whole(sizes[0], sizes[1], Filter(filter), true)
			op.Window.Min = image.Pt(1, 1)
			op.FlipX = true
			op.FlipY = true
			requireLikeCropResizeCropFlip(t, twin, paths, src, op)
		}
	}
}

func TestFlatImagesStayFlat(t *testing.T) {
	var r Resampler
	checkOften(t, func(t *rapid.T) {
		src, op := drawOp(t)
		level := rapid.SampledFrom([]byte{0, 1, 127, 254, 255}).Draw(t, "level")
		src.Pix = bytes.Repeat([]byte{level}, len(src.Pix))
		if got := r.result(src, op).Pix; bytes.Count(got, []byte{level}) != len(got) {
			t.Fatalf("level %d became %v", level, got)
		}
	})
}

func TestKnownSizesAllocateNothing(t *testing.T) {
	src := noise(image.Pt(80, 60), 3, 5)
	dst := blank(image.Pt(32, 32), 3)
	converter := NewConverter(Float32, 3, nil, nil, true)
	floats := make([]byte, 4*len(dst.Pix))
	var r Resampler
	allocations := testing.AllocsPerRun(5, func() {
		for filter := range filterNames {
			r.Resize(dst, src, whole(src.Rect.Size(), dst.Rect.Size(), Filter(filter), true))
		}
		converter.Convert(floats, dst)
	})
	if allocations != 0 {
		t.Errorf("%v allocations a run", allocations)
	}
}

func heldBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestScratchStaysSmall(t *testing.T) {
	before := heldBytes()
	r := new(Resampler)
	for _, sizes := range [][2]image.Point{
		{{1 << 20, 1}, {1, 1}}, {{1, 1 << 20}, {3, 1}}, {{2, 4000}, {4000, 1}}, {{2, 2}, {1 << 18, 3}},
	} {
		r.result(noise(sizes[0], 3, 6), whole(sizes[0], sizes[1], Bicubic, true))
	}
	src := noise(image.Pt(3000, 2), 1, 6)
	for width := 2200; width < 3000; width++ {
		op := whole(image.Pt(width, 2), image.Pt(500, 1), Bilinear, true)
		if got := r.result(src, op); width%50 == 0 {
			requireWithin(t, "after evictions", got, new(Resampler).result(src, op), 0)
		}
	}
	if held := heldBytes() - before; held > maxCacheBytes+2<<20 {
		t.Errorf("the resampler holds %d bytes", held)
	}
	runtime.KeepAlive(r)
}

func TestMisuseNeverReachesTheKernels(t *testing.T) {
	for name, spoil := range map[string]func(dst, src *Image, op *Op){
		"short source":      func(_, src *Image, _ *Op) { src.Pix = src.Pix[:len(src.Pix)-1] },
		"short destination": func(dst, _ *Image, _ *Op) { dst.Pix = dst.Pix[:len(dst.Pix)-1] },
		"missing pixels":    func(_, src *Image, _ *Op) { src.Rect.Max.X-- },
		"other channels":    func(dst, _ *Image, _ *Op) { dst.Channels = 1 },
		"window outside":    func(_, _ *Image, op *Op) { op.Window = op.Window.Add(image.Pt(1, 0)) },
	} {
		t.Run(name, func(t *testing.T) {
			src := blank(image.Pt(50, 50), 3)
			dst := blank(image.Pt(30, 30), 3)
			op := whole(src.Rect.Size(), dst.Rect.Size(), Bilinear, true)
			spoil(&dst, &src, &op)
			defer func() {
				if _, refused := recover().(string); !refused {
					t.Error("not refused")
				}
			}()
			new(Resampler).Resize(dst, src, op)
		})
	}
}
