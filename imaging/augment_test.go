package imaging

import (
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"image"
	"math"
	"reflect"
	"testing"

	"batchwell/imaging/resample"
	"batchwell/imaging/transform"
)

// lenient accepts all keys.
type lenient struct{}

func (lenient) Require(ok bool, _, _, _ string) bool { return ok }
func (lenient) Choose(string, *string, ...string)    {}
func (lenient) OneOrEach(string, int)                {}
func (lenient) LimitPixels(int, int)                 {}
func (lenient) LimitKernel(int)                      {}
func (lenient) LimitSizes(int)                       {}
func (lenient) LimitOperations(int)                  {}
func (lenient) IsFloat() bool                        { return true }

func completed(t failer, name, keys string) []transform.Transform {
	one := reflect.New(transform.TypeOf(name).Elem()).Interface().(transform.Transform)
	must(t, json.Unmarshal([]byte(keys), one))
	one.Complete(lenient{})
	return []transform.Transform{one}
}

// Users resume runs and compare them across machines: these numbers must never change.
func TestAugmentationsArePinned(t *testing.T) {
	const affine = `{"degrees": 30, "translate": [0.1, 0.2], "scale": [0.5, 2], "shear": [-9, 9, 0, 20], "fill": 99}`
	data := sample(t, "rgb.png")
	for _, c := range []struct {
		name, keys string
		filter     resample.Filter
		want       uint32
	}{
		{"resize", `{"short_side": [8, 20, 33], "max_size": 40}`, resample.Bilinear, 0x38f5728d},
		{"scale_jitter", `{"height": 30, "width": 20}`, resample.Bilinear, 0x42d6176f},
		{"random_affine", affine, resample.Nearest, 0x43bc578e},
		{"random_affine", affine, resample.Bilinear, 0x414031c1},
		{"random_affine", affine, resample.Bicubic, 0x6b1ab7fe},
		{"random_affine", affine, resample.Lanczos, 0xa0b70ae0},
		{"color_jitter", `{"brightness": 0.4, "contrast": 0.4, "saturation": 0.4, "hue": 0.2}`, 0, 0xf63e5060},
		{"grayscale", `{"p": 0.5}`, 0, 0xe035825},
		{"solarize", `{"p": 0.5, "threshold": 128}`, 0, 0x28741c16},
		{"gaussian_blur", `{"p": 0.5, "kernel_size": 9}`, 0, 0x3349770e},
		{"rand_augment", `{}`, resample.Bilinear, 0xcfecc0de},
		{"trivial_augment", `{}`, resample.Bilinear, 0x5cf0fa74},
		{"random_erasing", `{"value": "random"}`, 0, 0x4d0527b9},
	} {
		o := Options{
			Channels: 3, Transforms: completed(t, c.name, c.keys), Filter: c.filter, Antialias: true,
			Element: resample.Float32, Planar: true,
		}
		sum := crc32.NewIEEE()
		for draw := range uint64(100) {
			pixels, _ := render(t, o, data, draw)
			sum.Write(pixels)
		}
		if sum.Sum32() != c.want {
			t.Errorf("%s has the checksum %#x, want %#x", c.name, sum.Sum32(), c.want)
		}
	}
}

func TestAWarpsMappingsAreInverses(t *testing.T) {
	affine := completed(t, "random_affine", `{"degrees": 180, "translate": [1, 1], "scale": [0.1, 9], "shear": 60}`)
	for draw := range uint64(100) {
		warp := planOf(t, image.Pt(50, 30), draw, affine...).steps()[0].Warp
		x, y := warp.Backward.Apply(warp.Forward.Apply(7, 11))
		if math.Hypot(x-7, y-11) > 1e-9 {
			t.Fatalf("(7, 11) comes back as (%v, %v)", x, y)
		}
	}
}

func floatAt(pixels []byte, i int) float64 {
	return float64(math.Float32frombits(binary.LittleEndian.Uint32(pixels[4*i:])))
}

func TestErasingComesAfterMeanAndStd(t *testing.T) {
	data := sample(t, "rgb.png")
	for _, planar := range []bool{false, true} {
		o := Options{Channels: 3, Element: resample.Float32, Planar: planar, Mean: []float64{0.5}, Std: []float64{0.2}}
		plain, _ := render(t, o, data, 0)
		o.Transforms = completed(t, "random_erasing", `{"p": 1, "value": [7, 8, 9]}`)
		erased, p := render(t, o, data, 0)
		pixels := p.Size().X * p.Size().Y
		for i := range 3 * pixels {
			pixel, channel := i/3, i%3
			if planar {
				pixel, channel = i%pixels, i/pixels
			}
			want := floatAt(plain, i)
			if image.Pt(pixel%p.Size().X, pixel/p.Size().X).In(p.steps()[0].Patch.Area) {
				want = float64(7 + channel)
			}
			if floatAt(erased, i) != want {
				t.Fatalf("planar %t: value %d is %v, want %v", planar, i, floatAt(erased, i), want)
			}
		}
	}
}

func TestErasingNoiseIsStandardNormal(t *testing.T) {
	values := make([]float64, 100_000)
	new(transform.Random).Normals(values)
	var sum, squares, withinOne float64
	for _, value := range values {
		sum += value
		squares += value * value
		if math.Abs(value) < 1 {
			withinOne++
		}
	}
	n := float64(len(values))
	if math.Abs(sum/n) > 0.02 || math.Abs(squares/n-1) > 0.03 || math.Abs(withinOne/n-0.683) > 0.01 {
		t.Errorf("the mean is %v, the variance %v, and %v lie within 1", sum/n, squares/n, withinOne/n)
	}
}
