package imaging

import (
	"image"
	"image/draw"
	"math"
	"testing"

	"pgregory.net/rapid"

	"batchwell/imaging/resample"
	"batchwell/imaging/transform"
)

func expressed(corners Box, size image.Point, f BoxFormat, normalized bool) Box {
	unit := image.Pt(1, 1)
	if normalized {
		unit = size
	}
	left := corners[0] / float64(unit.X)
	top := corners[1] / float64(unit.Y)
	right := corners[2] / float64(unit.X)
	bottom := corners[3] / float64(unit.Y)
	return map[BoxFormat]Box{
		XYXY:   {left, top, right, bottom},
		YXYX:   {top, left, bottom, right},
		XYWH:   {left, top, right - left, bottom - top},
		CXCYWH: {(left + right) / 2, (top + bottom) / 2, right - left, bottom - top},
	}[f]
}

func drawRect(t *rapid.T, size image.Point) (image.Rectangle, Box) {
	x := rapid.IntRange(0, size.X-1).Draw(t, "x")
	y := rapid.IntRange(0, size.Y-1).Draw(t, "y")
	r := image.Rect(x, y, rapid.IntRange(x+1, size.X).Draw(t, "right"), rapid.IntRange(y+1, size.Y).Draw(t, "bottom"))
	return r, Box{float64(r.Min.X), float64(r.Min.Y), float64(r.Max.X), float64(r.Max.Y)}
}

func TestBoxesFollowPixels(t *testing.T) {
	checkTenTimes(t, func(t *rapid.T) {
		m := image.NewGray(image.Rectangle{Max: drawSize(t)})
		rect, box := drawRect(t, m.Rect.Max)
		draw.Draw(m, rect, image.White, image.Point{}, draw.Src)
		o := Options{Channels: 1, Filter: resample.Nearest, Transforms: drawTransforms(t)}
		pixels, p := render(t, o, encodePNG(t, m), rapid.Uint64().Draw(t, "draw"))
		got, kept := p.MapBox(box, XYXY, false)
		if !kept && !p.recipe.CanDropBoxes() {
			t.Fatal("a box was dropped, though the recipe says that none can be")
		}
		// Each nearest resize moves an edge by up to half a pixel, which later ones magnify.
		slack := 0.0
		for _, s := range p.steps() {
			if s.Kind == transform.Scale {
				slack = slack*max(float64(s.To.X)/float64(s.From.X), float64(s.To.Y)/float64(s.From.Y)) + 0.501
			}
		}
		for i, level := range pixels {
			x := float64(i%p.Size().X) + 0.5
			y := float64(i/p.Size().X) + 0.5
			depth := min(x-got[0], y-got[1], got[2]-x, got[3]-y)
			if kept && math.Abs(depth) > slack && (depth > 0) != (level == 255) || !kept && slack == 0 && level == 255 {
				t.Fatalf("the pixel at %v, %v is %d, and the box is %v (kept: %t)", x, y, level, got, kept)
			}
		}
	})
}

func TestEveryBoxFormatMovesAlike(t *testing.T) {
	checkTenTimes(t, func(t *rapid.T) {
		size := drawSize(t)
		p := planOf(t, size, rapid.Uint64().Draw(t, "draw"), drawTransforms(t)...)
		_, box := drawRect(t, size)
		box = Box{box[0] + 0.1234567, box[1] + 0.1234567, box[2] - 0.1234567, box[3] - 0.1234567} // on no crop's edge
		corners, wantKept := p.MapBox(box, XYXY, false)

		f := BoxFormat(rapid.IntRange(0, 3).Draw(t, "format"))
		normalized := rapid.Bool().Draw(t, "normalized")
		got, kept := p.MapBox(expressed(box, size, f, normalized), f, normalized)
		for i, want := range expressed(corners, p.Size(), f, normalized) {
			if kept != wantKept || math.Abs(got[i]-want) > 1e-6 {
				t.Fatalf("got %v (kept: %t) for the corners %v (kept: %t)", got, kept, corners, wantKept)
			}
		}
	})
}

func TestNormalizedBoxesPassAResizeUnchanged(t *testing.T) {
	p := planOf(t, image.Pt(333, 517), 0, resize(224, 224, "stretch"))
	box := Box{0.3, 0.7, 0.1, 0.2}
	for _, f := range []BoxFormat{XYXY, YXYX, XYWH, CXCYWH} {
		if got, kept := p.MapBox(box, f, true); got != box || !kept {
			t.Errorf("format %d: got %v", f, got)
		}
	}
}

func TestBoxesAtACropsEdge(t *testing.T) {
	p := planOf(t, image.Pt(30, 30), 0, centerCrop(10, 10))
	for box, want := range map[Box]bool{
		{0, 0, 10, 30}: false, {20, 0, 30, 30}: false, {0, 0, 10.5, 30}: true, {10, 15, 10, 15}: true,
	} {
		if _, kept := p.MapBox(box, XYXY, false); kept != want {
			t.Errorf("%v: kept is %t", box, kept)
		}
	}
}
