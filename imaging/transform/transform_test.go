package transform

import (
	"fmt"
	"hash/crc32"
	"image"
	"math"
	"reflect"
	"testing"
)

func TestSizesAndPlaces(t *testing.T) {
	pt := image.Pt
	square := Size{50, 50}
	for _, c := range []struct {
		transform            Transform
		source, size, corner image.Point
	}{
		{&Resize{ShortSide: []int{256}}, pt(500, 375), pt(341, 256), pt(0, 0)},
		{&Resize{ShortSide: []int{256}}, pt(333, 500), pt(256, 384), pt(0, 0)},
		{&Resize{LongSide: 100}, pt(500, 333), pt(100, 66), pt(0, 0)},
		{&Resize{LongSide: 10}, pt(1000, 2), pt(10, 1), pt(0, 0)},
		{&Resize{Size: square, Fit: fitCover}, pt(200, 100), pt(50, 50), pt(25, 0)},
		{&Resize{Size: square, Fit: fitPad}, pt(200, 100), pt(50, 50), pt(0, -12)},
		{&Resize{Size: square, Fit: fitPad, Align: alignTopLeft}, pt(200, 100), pt(50, 50), pt(0, 0)},
		{&CenterCrop{Size{10, 10}}, pt(15, 17), pt(10, 10), pt(2, 4)}, // 2.5 and 3.5 round to even
		{&CenterCrop{Size{10, 10}}, pt(7, 20), pt(10, 10), pt(-1, 5)},
	} {
		p := Plan{Source: c.source}
		c.transform.Plan(&p, 0)
		if p.Size() != c.size || p.Steps[len(p.Steps)-1].Corner != c.corner {
			t.Errorf("%+v of %v: %+v", c.transform, c.source, p.Steps)
		}
	}
}

// Users resume runs and compare them across machines: these numbers must never change.
func TestDrawsArePinned(t *testing.T) {
	if new(Random).next() != 0xe220a8397b1dcdaf {
		t.Error("the generator is not SplitMix64")
	}
	transforms := []Transform{
		&RandomCrop{Size{Height: 400, Width: 480}},
		&RandomResizedCrop{Size: Size{24, 24}, Scale: []float64{0.08, 1}, Ratio: []float64{0.75, 4.0 / 3}},
		&RandomFlip{Chance: Chance{P: new(0.5)}},
	}
	sum := crc32.NewIEEE()
	for draw := range Random(5000) {
		p := Plan{Source: image.Pt(500, 375)}
		seeds := draw
		for _, transform := range transforms {
			transform.Plan(&p, seeds.Split())
		}
		for _, step := range p.Steps {
			fmt.Fprintln(sum, step.Corner, step.To)
		}
		fmt.Fprintln(sum, math.Float64bits(draw.uniform(0.08, 1)), math.Float64bits(draw.logUniform(0.75, 1.5)))
	}
	if got := sum.Sum32(); got != 0x78f86078 {
		t.Errorf("the draws have the checksum %#x", got)
	}
}

func TestDrawsAreEven(t *testing.T) {
	const n, bins = 20000, 5
	for name, draw := range map[string]func(*Random) int{
		"uniform":    func(r *Random) int { return int(r.uniform(2, 2+bins)) - 2 },
		"logUniform": func(r *Random) int { return int(math.Log2(r.logUniform(0.25, 8)) + 2) },
		"upTo":       func(r *Random) int { return r.upTo(bins - 1) },
		"negative":   func(r *Random) int { return -r.upTo(1 - bins) },
	} {
		var counts [bins]int
		for seed := range Random(n) {
			counts[draw(&seed)]++
		}
		for _, count := range counts {
			if math.Abs(float64(count)-n/bins) > 250 { // over 4 standard deviations
				t.Errorf("%s: %v", name, counts)
			}
		}
	}
}

func TestResizedCropFallsBackToTheMiddle(t *testing.T) {
	crop := RandomResizedCrop{Scale: []float64{0.9, 1}, Ratio: []float64{0.75, 4.0 / 3}}
	corner, size := crop.choose(image.Pt(1000, 30), 0)
	if corner != image.Pt(480, 0) || size != image.Pt(40, 30) {
		t.Fatalf("got %v at %v", size, corner)
	}
}

func TestEachTransformIsFoundByItsName(t *testing.T) {
	for i, name := range Names() {
		if TypeOf(name) != reflect.TypeOf(all[i]) {
			t.Errorf("%q finds %v", name, TypeOf(name))
		}
	}
	if TypeOf("Resize") != nil {
		t.Error("a name in another case is known")
	}
}
