package imaging

import (
	"bytes"
	"image"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"batchwell/imaging/resample"
	"batchwell/imaging/retouch"
	"batchwell/imaging/transform"
)

var renderSamples = []string{
	"420.jpg", "422.jpg", "grey.jpg", "progressive.jpg", "cmyk.jpg", "rgba.png", "grey.png", "rgba.webp", "palette.gif",
	"turn-2.jpg", "turn-3.jpg", "turn-4.jpg", "turn-5.jpg", "turn-6.jpg", "turn-7.jpg", "turn-8.jpg", "turn-8.png",
}

func drawOptions(t *rapid.T) Options {
	elements := []resample.Element{resample.Uint8, resample.Float16, resample.Float32}
	return Options{
		Channels: rapid.SampledFrom([]int{3, 1, 4}).Draw(t, "channels"), Transforms: drawTransforms(t),
		Filter:    resample.Filter(rapid.IntRange(0, 4).Draw(t, "filter")),
		Antialias: rapid.Bool().Draw(t, "antialias"), Upright: rapid.Bool().Draw(t, "upright"),
		Element: rapid.SampledFrom(elements).Draw(t, "element"),
		Planar:  rapid.Bool().Draw(t, "planar"),
	}
}

// edits are transforms that give pixel steps and warps.
var edits = []transform.Transform{
	&transform.Grayscale{Chance: always},
	&transform.Solarize{Chance: always, Threshold: new(100.0)},
	&transform.ColorJitter{Chance: always, Contrast: []float64{0.5, 1.5}, Hue: []float64{-0.2, 0.2}},
	&transform.GaussianBlur{Chance: always, KernelSize: []int{5}, Sigma: []float64{0.5, 2}},
	&transform.RandAugment{Chance: always, NumOps: new(3), Magnitude: new(12)},
	&transform.TrivialAugment{Chance: always, Fill: []int{90}},
	&transform.Pad{Padding: []int{1, 2, 3, 4}, Fill: []int{7}},
}

var always = transform.Chance{P: new(1.0)}

// drawCase draws a file, 16-bit ones too, and options that may have edits.
func drawCase(t *rapid.T) (Options, []byte) {
	o := drawOptions(t)
	for _, edit := range rapid.SliceOfN(rapid.SampledFrom(edits), 0, 2).Draw(t, "edits") {
		o.Transforms = slices.Insert(o.Transforms, rapid.IntRange(0, len(o.Transforms)).Draw(t, "at"), edit)
	}
	if rapid.IntRange(0, 3).Draw(t, "source") == 0 {
		return o, drawPNG(t)
	}
	return o, sample(t, rapid.SampledFrom(renderSamples).Draw(t, "sample"))
}

// applyAlone does one step to a whole image, in the plainest way.
func applyAlone(src resample.Image, step transform.Step, o Options) resample.Image {
	layout := layoutOf(src)
	dst := layout.dense(make([]byte, layout.bytesOf(step.To)), step.To)
	switch step.Kind {
	case transform.Scale:
		op := resample.Op{From: src.Rect, To: step.To, Window: dst.Rect, Filter: o.Filter, Antialias: o.Antialias}
		new(resample.Resampler).Resize(dst, src, op)
		return dst
	case transform.Pixels, transform.Warp:
		edited := retouch.Load(src, dirty(retouch.ScratchBytes(step.To, layout.bytes())))
		if step.Kind == transform.Warp {
			edited.Warp(step.Warp, o.Filter)
		} else {
			step.Change(edited)
		}
		edited.Store(dst)
		return dst
	}
	paint(dst, step.Fill)
	for y := range step.To.Y {
		for x := range step.To.X {
			from := image.Pt(x, y).Add(step.Corner)
			switch step.Kind {
			case transform.FlipX:
				from.X = step.To.X - 1 - x
			case transform.FlipY:
				from.Y = step.To.Y - 1 - y
			}
			if from.In(src.Rect) {
				copy(dst.Row(y)[x*layout.bytes():], src.Row(from.Y)[from.X*layout.bytes():][:layout.bytes()])
			}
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
		o, data := drawCase(t)
		got, p := render(t, o, data, rapid.Uint64().Draw(t, "draw"))

		untransformed := planFor(t, Options{Channels: o.Channels, Upright: o.Upright, Element: o.Element}, p.source, 0)
		whole := dirty(untransformed.PreparedBytes())
		must(t, shared.PrepareViews(data, View{untransformed, whole}))
		m := p.pixel().dense(whole, p.source.Size)
		for _, s := range p.steps() {
			m = applyAlone(m, s, o)
		}
		want := make([]byte, len(got))
		resample.NewConverter(o.Element, o.Channels, nil, nil, o.Planar).Convert(want, m)
		if !bytes.Equal(got, want) {
			t.Fatalf("folding changed the result of %+v", p.steps())
		}
		if fixed := p.recipe.FixedSize(); fixed != transform.Varying && fixed != p.Size() {
			t.Fatalf("the size is %v, but FixedSize is %v", p.Size(), fixed)
		}
	})
}

func TestPrepareThenFinishEqualsRender(t *testing.T) {
	checkTenTimes(t, func(t *rapid.T) {
		o, data := drawCase(t)
		o.FastDecode = rapid.Bool().Draw(t, "fast")
		want, p := render(t, o, data, rapid.Uint64().Draw(t, "draw"))

		earlier := planFor(t, o, p.source, rapid.Uint64().Draw(t, "earlier draw"))
		prepared := dirty(earlier.PreparedBytes())
		got := dirty(p.Bytes())
		must(t, shared.PrepareViews(data, View{earlier, prepared}))
		shared.Finish(got, prepared, p)
		if !bytes.Equal(got, want) {
			t.Fatalf("the cached path differs for %+v", p.steps())
		}
	})
}

var training = []transform.Transform{
	resizedCrop(image.Pt(24, 24)),
	flip(0.5),
}

func TestUsualRecipesTakeOnePass(t *testing.T) {
	evaluation := []transform.Transform{&transform.Resize{ShortSide: []int{32}}, centerCrop(24, 24)}
	letterbox := []transform.Transform{resize(24, 24, "pad"), flip(1)}
	for _, transforms := range [][]transform.Transform{training, evaluation, letterbox} {
		p := planOf(t, image.Pt(90, 60), 1, transforms...)
		if passes := p.recipe.fold(nil, p.source.Size, p.steps()); len(passes) != 1 {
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
	r := NewRecipe(Options{Channels: 3, Transforms: training, Antialias: true, Upright: true,
		Element: resample.Float32})
	data := sample(t, "420.jpg")
	dst := make([]byte, 24*24*3*4)
	var p Plan
	allocations := testing.AllocsPerRun(20, func() {
		src, _, err := r.Header(data)
		must(t, err)
		must(t, r.Plan(&p, src, 7))
		if p.ScratchBytes() < 24*24*3 {
			t.Error("the scratch leaves out the image before conversion")
		}
		must(t, shared.RenderViews(data, View{&p, dst}))
	})
	if allocations != 0 {
		t.Fatalf("%v allocations an image", allocations)
	}
}

func TestARendererKeepsNoLargeBuffer(t *testing.T) {
	var r Renderer
	data := encodePNG(t, image.NewGray(image.Rect(0, 0, 2500, 2000)))
	must(t, r.Verify(data, planOf(t, image.Pt(2500, 2000), 0)))
	if r.decoded.bytes != nil || r.stored.bytes != nil {
		t.Fatal("it kept a buffer")
	}
}

func TestFastDecodeLeavesTheResizeTwofold(t *testing.T) {
	needTurbo(t)
	data := sample(t, "444.jpg") // 69 by 53
	for side, shrinks := range map[int]bool{14: false, 13: true, 3: true} {
		o := Options{Channels: 3, Antialias: true, Transforms: []transform.Transform{resize(side, side, "stretch")}}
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
		shrink := &transform.Resize{ShortSide: []int{256}}
		o := Options{Channels: 3, Transforms: []transform.Transform{shrink, flip(0.5)}}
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
		func(o *Options) { o.Transforms[0] = &transform.Resize{LongSide: 256} },
	} {
		keys[key(change)] = true
		if len(keys) != i+1 {
			t.Fatalf("change %d repeats a key", i)
		}
	}
	later := func(o *Options) {
		o.Transforms[1] = training[0]
		o.Element = resample.Float32
		o.Planar = true
	}
	if key(later) != key(func(*Options) {}) {
		t.Fatal("what follows the first random transform changed the key")
	}
}
