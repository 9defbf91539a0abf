package imaging

import (
	"fmt"
	"hash/crc32"
	"image"
	"slices"
	"testing"

	"batchwell/imaging/transform"
)

func TestGeometryOfAFlippedLetterbox(t *testing.T) {
	p := planOf(t, image.Pt(200, 100), 0, resize(50, 45, "pad"), flip(1))
	if got := p.Geometry(); got != [6]float32{100, 200, 0.25, -0.25, 10, 50} {
		t.Fatalf("got %v", got)
	}
}

// Only random transforms take a seed from the draw, each the next one.
func TestSeedsArePinned(t *testing.T) {
	transforms := slices.Concat([]transform.Transform{resize(500, 375, "stretch")}, training)
	got := crc32.NewIEEE()
	want := crc32.NewIEEE()
	for draw := range uint64(100) {
		direct := transform.Plan{Source: image.Pt(500, 375)}
		seeds := transform.Random(draw)
		for _, t := range training {
			t.Plan(&direct, seeds.Split())
		}
		fmt.Fprint(want, direct.Steps)
		fmt.Fprint(got, planOf(t, direct.Source, draw, transforms...).steps())
	}
	if got.Sum32() != want.Sum32() {
		t.Error("the recipe seeds its transforms in another way")
	}
}

func TestImagesThatShareADrawFlipTogether(t *testing.T) {
	flips := 0
	for draw := range uint64(200) {
		flipped := func(size image.Point) bool { return planOf(t, size, draw, training...).Geometry()[3] < 0 }
		if flipped(image.Pt(900, 100)) != flipped(image.Pt(100, 100)) {
			t.Fatalf("draw %d flips only one", draw)
		}
		if flipped(image.Pt(100, 100)) {
			flips++
		}
	}
	if flips < 70 || flips > 130 {
		t.Fatalf("%d of 200 are flipped", flips)
	}
}

func TestWhichTransformsMoveBoxes(t *testing.T) {
	for _, c := range []struct {
		transform    transform.Transform
		moves, drops bool
	}{
		{resize(9, 9, "stretch"), false, false},
		{resize(9, 9, "cover"), true, true},
		{centerCrop(9, 9), true, true},
		{flip(0.5), true, false},
		{flip(0), false, false},
	} {
		r := NewRecipe(Options{Channels: 3, Transforms: []transform.Transform{c.transform}})
		if r.MovesBoxes() != c.moves || r.CanDropBoxes() != c.drops {
			t.Errorf("%+v: moves is %t, drops is %t", c.transform, r.MovesBoxes(), r.CanDropBoxes())
		}
	}
}
