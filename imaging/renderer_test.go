package imaging

import (
	"bytes"
	"image"
	"testing"

	"pgregory.net/rapid"

	"batchwell/imaging/resample"
)

var renderSamples = []string{
	"420.jpg", "422.jpg", "grey.jpg", "progressive.jpg", "cmyk.jpg", "rgba.png", "grey.png", "rgba.webp", "palette.gif",
	"turn-2.jpg", "turn-3.jpg", "turn-4.jpg", "turn-5.jpg", "turn-6.jpg", "turn-7.jpg", "turn-8.jpg", "turn-8.png",
}

func drawOptions(t *rapid.T) Options {
	return Options{
		Channels: rapid.SampledFrom([]int{3, 1, 4}).Draw(t, "channels"), Transforms: drawTransforms(t),
		Filter:    resample.Filter(rapid.IntRange(0, 4).Draw(t, "filter")),
		Antialias: rapid.Bool().Draw(t, "antialias"), Upright: rapid.Bool().Draw(t, "upright"),
		Element: rapid.SampledFrom([]resample.Element{resample.Uint8, resample.Float16, resample.Float32}).Draw(t, "element"),
		Planar:  rapid.Bool().Draw(t, "planar"),
	}
}

// applyAlone does one step to a whole image, in the plainest way.
func applyAlone(src resample.Image, s step, o Options) resample.Image {
	dst := dense(make([]byte, s.to.X*s.to.Y*src.Channels), s.to, src.Channels)
	if s.kind == scaleStep {
		op := resample.Op{From: src.Rect, To: s.to, Window: dst.Rect, Filter: o.Filter, Antialias: o.Antialias}
		new(resample.Resampler).Resize(dst, src, op)
		return dst
	}
	for y := range s.to.Y {
		for x := range s.to.X {
			from, pixel := image.Pt(x, y).Add(s.corner), s.fill[:]
			switch s.kind {
			case flipXStep:
				from.X = s.to.X - 1 - x
			case flipYStep:
				from.Y = s.to.Y - 1 - y
			}
			if from.In(src.Rect) {
				pixel = row(src, from.Y)[from.X*src.Channels:]
			}
			copy(row(dst, y)[x*src.Channels:], pixel[:src.Channels])
		}
	}
	return dst
}

func checkTenTimes(t *testing.T, property func(*rapid.T)) {
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			property(t)
		}
	})
}

func TestRenderEqualsStepsAppliedOneByOne(t *testing.T) {
	checkTenTimes(t, func(t *rapid.T) {
		o, data := drawOptions(t), sample(t, rapid.SampledFrom(renderSamples).Draw(t, "sample"))
		got, p := render(t, o, data, rapid.Uint64().Draw(t, "draw"))

		whole, _ := render(t, Options{Channels: o.Channels, Upright: o.Upright}, data, 0)
		m := dense(whole, p.source.Size, o.Channels)
		for _, s := range p.steps {
			m = applyAlone(m, s, o)
		}
		want := make([]byte, len(got))
		resample.NewConverter(o.Element, o.Channels, nil, nil, o.Planar).Convert(want, m)
		if !bytes.Equal(got, want) {
			t.Fatalf("folding changed the result of %+v", p.steps)
		}
		if fixed := p.recipe.FixedSize(); fixed != varying && fixed != p.Size() {
			t.Fatalf("the size is %v, but FixedSize is %v", p.Size(), fixed)
		}
	})
}

func TestPrepareThenFinishEqualsRender(t *testing.T) {
	checkTenTimes(t, func(t *rapid.T) {
		o, data := drawOptions(t), sample(t, rapid.SampledFrom(renderSamples).Draw(t, "sample"))
		o.FastDecode = rapid.Bool().Draw(t, "fast")
		want, p := render(t, o, data, rapid.Uint64().Draw(t, "draw"))

		earlier := planFor(t, o, p.source, rapid.Uint64().Draw(t, "earlier draw"))
		prepared, got := dirty(earlier.PreparedBytes()), dirty(p.Bytes())
		must(t, shared.Prepare(prepared, data, earlier))
		shared.Finish(got, prepared, p)
		if !bytes.Equal(got, want) {
			t.Fatalf("the cached path differs for %+v", p.steps)
		}
	})
}

var training = []Transform{
	RandomResizedCrop{Size: image.Pt(24, 24), Scale: [2]float64{0.08, 1}, Ratio: [2]float64{0.75, 4.0 / 3}},
	RandomFlip{P: 0.5},
}

func TestUsualRecipesTakeOnePass(t *testing.T) {
	evaluation := []Transform{Resize{ShortSide: 32}, CenterCrop{image.Pt(24, 24)}}
	letterbox := []Transform{Resize{Size: image.Pt(24, 24), Fit: Pad}, RandomFlip{P: 1}}
	for _, transforms := range [][]Transform{training, evaluation, letterbox} {
		p := planOf(t, image.Pt(90, 60), 1, transforms...)
		if passes := p.recipe.fold(nil, p.source.Size, p.steps); len(passes) != 1 {
			t.Errorf("%+v takes %d passes", transforms, len(passes))
		}
	}
}

func needTurbo(t *testing.T) {
	if !HasTurbo {
		t.Skip("this build has no libjpeg-turbo")
	}
}

func TestAJPEGAllocatesNothing(t *testing.T) {
	needTurbo(t)
	r := NewRecipe(Options{Channels: 3, Transforms: training, Antialias: true, Upright: true, Element: resample.Float32})
	data, dst := sample(t, "420.jpg"), make([]byte, 24*24*3*4)
	var p Plan
	allocations := testing.AllocsPerRun(20, func() {
		src, _, err := r.Header(data)
		must(t, err)
		must(t, r.Plan(&p, src, 7))
		if p.ScratchBytes() < 24*24*3 {
			t.Error("the scratch leaves out the image before conversion")
		}
		must(t, shared.Render(dst, data, &p))
	})
	if allocations != 0 {
		t.Fatalf("%v allocations an image", allocations)
	}
}

func TestAWorkerKeepsNoLargeBuffer(t *testing.T) {
	var w Renderer
	data := encodePNG(t, image.NewGray(image.Rect(0, 0, 2000, 1500)))
	must(t, w.Verify(data, planOf(t, image.Pt(2000, 1500), 0)))
	if w.decoded.bytes != nil {
		t.Fatalf("it kept %d bytes", len(*w.decoded.bytes))
	}
}

func TestFastDecodeLeavesTheResizeTwofold(t *testing.T) {
	needTurbo(t)
	data := sample(t, "444.jpg") // 69 by 53
	for side, shrinks := range map[int]bool{14: false, 13: true, 3: true} {
		o := Options{Channels: 3, Antialias: true, Transforms: []Transform{Resize{Size: image.Pt(side, side)}}}
		exact, _ := render(t, o, data, 0)
		o.FastDecode = true
		fast, _ := render(t, o, data, 0)
		difference := 0
		for i := range exact {
			difference += max(int(exact[i])-int(fast[i]), int(fast[i])-int(exact[i]))
		}
		if (difference > 0) != shrinks || difference > 8*len(exact) {
			t.Errorf("to %d pixels: %d levels off over %d values", side, difference, len(exact))
		}
	}
}

func TestCacheKeyCoversThePreparedPixelsOnly(t *testing.T) {
	key := func(change func(*Options)) string {
		o := Options{Channels: 3, Transforms: []Transform{Resize{ShortSide: 256}, RandomFlip{P: 0.5}}}
		change(&o)
		return NewRecipe(o).CacheKey()
	}
	keys := map[string]bool{}
	for i, change := range []func(*Options){
		func(*Options) {},
		func(o *Options) { o.Channels = 1 },
		func(o *Options) { o.Filter = resample.Bicubic },
		func(o *Options) { o.Antialias = true },
		func(o *Options) { o.Upright = true },
		func(o *Options) { o.FastDecode = true },
		func(o *Options) { o.MaxScans = 5 },
		func(o *Options) { o.Transforms[0] = Resize{LongSide: 256} },
	} {
		if keys[key(change)] = true; len(keys) != i+1 {
			t.Fatalf("change %d repeats a key", i)
		}
	}
	later := func(o *Options) { o.Transforms[1], o.Element, o.Planar = training[0], resample.Float32, true }
	if key(later) != key(func(*Options) {}) {
		t.Fatal("what follows the first random transform changed the key")
	}
}
