package imaging

import (
	"image"
	"image/draw"
	"math"
	"testing"

	"pgregory.net/rapid"

	"batchwell/imaging/retouch"
)

// turnedBy rotates about the middle of an image.
func turnedBy(angle float64, size image.Point) retouch.Affine {
	sin, cos := math.Sincos(angle)
	x := float64(size.X) / 2
	y := float64(size.Y) / 2
	return retouch.Affine{cos, -sin, x - cos*x + sin*y, sin, cos, y - sin*x - cos*y}
}

// drawWarpedPlan puts a rotation, perhaps, among other steps.
func drawWarpedPlan(t *rapid.T, size image.Point) *Plan {
	p := new(Plan)
	recipe := NewRecipe(Options{Channels: 1, Transforms: drawTransforms(t)})
	must(t, recipe.Plan(p, Source{Size: size, Orientation: 1}, rapid.Uint64().Draw(t, "draw")))
	if rapid.Bool().Draw(t, "warps") {
		angle := rapid.Float64Range(-3, 3).Draw(t, "angle")
		p.planned.Warp(&retouch.Warp{Forward: turnedBy(angle, p.Size()), Backward: turnedBy(-angle, p.Size())})
		p.planned.FlipX()
	}
	return p
}

func TestAnObjectIsSampledAsAMaskIs(t *testing.T) {
	checkTenTimes(t, func(t *rapid.T) {
		whole := image.NewAlpha(image.Rectangle{Max: drawSize(t)})
		rect, _ := drawRect(t, whole.Rect.Max)
		draw.Draw(whole, rect, image.Opaque, image.Point{}, draw.Src)
		p := drawWarpedPlan(t, whole.Rect.Max)
		want := make([]int32, area(p.Size()))
		must(t, p.SampleMask(want, Classes{Size: whole.Rect.Max, Depth: 1, Data: whole.Pix}, 0))
		got := make([]byte, len(want))
		p.NewSampler().SampleObject(got, whole.SubImage(rect).(*image.Alpha))
		for i := range want {
			if int32(got[i]) != want[i] {
				t.Fatalf("pixel %d is %d, and %d in the mask", i, got[i], want[i])
			}
		}
	})
}

func TestBoxesPointsAndMasksFollowAWarp(t *testing.T) {
	size := image.Pt(4, 4)
	p := planOf(t, size, 0)
	p.planned.Warp(&retouch.Warp{
		Forward: retouch.Affine{0, -1, 5, 1, 0, 0}, Backward: retouch.Affine{0, 1, 0, -1, 0, 5},
	})
	if got, kept := p.MapBox(Box{0, 2, 1, 4}, XYXY, false); got != (Box{1, 0, 3, 1}) || !kept {
		t.Errorf("the box became %v", got)
	}
	if got, _ := p.MapBox(Box{0, 0, 0.25, 0.5}, XYWH, true); got != (Box{0.75, 0, 0.25, 0.25}) {
		t.Errorf("the box at the edge became %v", got)
	}
	if _, kept := p.MapBox(Box{0, 0, 4, 1}, XYXY, false); kept {
		t.Error("a box outside the frame is kept")
	}
	if got, inside := p.MapPoint(Point{0.5, 2.5}); got != (Point{2.5, 0.5}) || !inside {
		t.Errorf("the point became %v", got)
	}
	if _, inside := p.MapPoint(Point{0.5, 0.5}); inside {
		t.Error("a point outside the frame is inside")
	}
	classes := Classes{Size: size, Depth: 1, Data: []byte{0: 1, 4: 2, 8: 3, 12: 4, 15: 0}}
	got := make([]int32, 16)
	must(t, p.SampleMask(got, classes, 9))
	if [4]int32(got) != [4]int32{9, 4, 3, 2} {
		t.Errorf("the mask became %v", got)
	}
}
