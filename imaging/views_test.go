package imaging

import (
	"bytes"
	"image"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"batchwell/imaging/transform"
)

// drawViews draws views of one file, and renders each alone.
func drawViews(t *rapid.T, data []byte) (views []View, alone [][]byte) {
	upright := rapid.Bool().Draw(t, "upright")
	for range rapid.IntRange(1, 4).Draw(t, "views") {
		o, _ := drawCase(t)
		o.Upright = upright
		o.FastDecode = rapid.Bool().Draw(t, "fast")
		want, p := render(t, o, data, rapid.Uint64().Draw(t, "draw"))
		views = append(views, View{Plan: p, Dst: dirty(p.Bytes())})
		alone = append(alone, want)
	}
	return views, alone
}

func checkViews(t *rapid.T, views []View, alone [][]byte) {
	for i, view := range views {
		if !bytes.Equal(view.Dst, alone[i]) {
			t.Fatalf("view %d differs from its rendering alone, for %+v", i, view.Plan.steps())
		}
	}
}

func TestViewsTogetherEqualEachAlone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		_, data := drawCase(t)
		views, alone := drawViews(t, data)
		must(t, shared.RenderViews(data, views...))
		checkViews(t, views, alone)
	})
}

func TestPackedViewsEqualEachAlone(t *testing.T) {
	names := slices.DeleteFunc(slices.Clone(renderSamples), func(name string) bool {
		return !strings.HasSuffix(name, ".jpg")
	})
	rapid.Check(t, func(t *rapid.T) {
		data := sample(t, rapid.SampledFrom(names).Draw(t, "sample"))
		if Packs(data) != HasTurbo {
			t.Fatalf("Packs is %t with %s", !HasTurbo, DecoderName())
		}
		if !HasTurbo {
			return
		}
		views, alone := drawViews(t, data)
		packed := slices.Clone(shared.Pack(data, views[0].Plan, 1<<20))
		must(t, shared.RenderPacked(packed, views...))
		checkViews(t, views, alone)
	})
}

// Each decode of a JPEG with stray bytes counts one warning.
func TestTenCropsDecodeOnce(t *testing.T) {
	if !HasTurbo {
		t.Skip("only libjpeg-turbo counts warnings")
	}
	data := bytes.Replace(sample(t, "420.jpg"), []byte("\xff\xda"), []byte("stray\xff\xda"), 1)
	o := Options{Channels: 3, Transforms: []transform.Transform{&transform.RandomCrop{Size: sizeOf(image.Pt(9, 9))}}}
	var views []View
	for draw := range uint64(10) {
		dst, p := render(t, o, data, draw)
		views = append(views, View{Plan: p, Dst: dst})
	}
	var r Renderer
	must(t, r.RenderViews(data, views...))
	if decodes := r.TakeWarnings(); decodes != 1 {
		t.Errorf("%d decodes", decodes)
	}
}

func TestOnlyWholeJPEGsArePacked(t *testing.T) {
	if Packs(sample(t, "rgb.png")) || Packs(nil) {
		t.Error("Packs takes what is not a JPEG")
	}
	data := sample(t, "420.jpg")
	_, p := render(t, Options{Channels: 3}, data, 0)
	if shared.Pack(slices.Concat(data[:len(data)-40], []byte("\xff\xd9")), p, 1<<20) != nil {
		t.Error("a file that was cut is packed")
	}
	if shared.Pack(data, p, 600) != nil {
		t.Error("a file is packed in more than the most that was allowed")
	}
}

func TestAPackedMaskComesBack(t *testing.T) {
	want := Classes{Size: image.Pt(100, 50), Depth: 2, Data: bytes.Repeat([]byte{1, 2}, 5000)}
	packed := slices.Clone(shared.PackMask(want))
	got, ok := shared.UnpackMask(packed, want.Size, want.Depth)
	if !ok || !bytes.Equal(got.Data, want.Data) || len(packed) > 1000 {
		t.Errorf("%d bytes give back %d", len(packed), len(got.Data))
	}
	if _, ok := shared.UnpackMask(packed, want.Size, 1); ok {
		t.Error("it is unpacked in another depth")
	}
}
