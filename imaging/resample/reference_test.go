package resample

import (
	"fmt"
	"image"
	"math"
	"testing"

	"github.com/disintegration/imaging"
	"pgregory.net/rapid"
)

// plainWeight is how much source pixel j counts for output i, before normalising.
func plainWeight(op Op, in, out, i, j int) float64 {
	scale := float64(in) / float64(out)
	centre := float64((float64(i) + 0.5) * scale)
	stretch := 1.0
	switch {
	case op.Filter == Nearest && !op.Antialias && in != out:
		return indicator(j == int(float32(scale)*float32(float64(i)+0.5)))
	case op.Filter == Nearest || in == out:
		return indicator(j*2*out <= (2*i+1)*in && (2*i+1)*in < (j+1)*2*out)
	case op.Antialias:
		stretch = max(scale, 1)
	case op.Filter == Area:
		return max(min(float64(j+1), float64(i+1)*scale)-max(float64(j), float64(i)*scale), 0)
	case op.Filter == Bicubic:
		centre = math.Round(centre*1024) / 1024
	}
	x := (float64(j) - centre + 0.5) * (1 / stretch)
	d := math.Abs(x)
	switch {
	case op.Filter == Area:
		return indicator(-0.5 < x && x <= 0.5 && j >= int(centre-stretch/2+0.5) && j < int(centre+stretch/2+0.5))
	case d == 0:
		return 1
	case op.Filter == Bilinear && d < 1:
		return 1 - d
	case op.Filter == Bicubic && d < 1:
		return 1.5*d*d*d - 2.5*d*d + 1
	case op.Filter == Bicubic && d < 2:
		return -0.5*d*d*d + 2.5*d*d - 4*d + 2
	case op.Filter == Lanczos && d < 3:
		return 3 * math.Sin(math.Pi*d) * math.Sin(math.Pi*d/3) / (math.Pi * math.Pi * d * d)
	}
	return 0
}

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// plainPass resizes the middle axis of an outer x in x inner array.
func plainPass(op Op, values []float64, in, out, inner int) []float64 {
	outer := len(values) / (in * inner)
	reach := 4 * (in/out + 1)
	result := make([]float64, outer*out*inner)
	for i := range out {
		total := 0.0
		first := max(i*in/out-reach, 0)
		weights := make([]float64, min(i*in/out+reach+1, in)-first)
		for j := range weights {
			weights[j] = plainWeight(op, in, out, i, first+j)
			total += weights[j]
		}
		for o := range outer {
			for j, weight := range weights {
				for k := range inner {
					result[(o*out+i)*inner+k] += weight / total * values[(o*in+first+j)*inner+k]
				}
			}
		}
	}
	return result
}

func plainResize(src Image, op Op) Image {
	const noise = 1e-9 // must not turn an exact half downwards
	level := func(v float64) float64 { return min(max(math.Round(v+noise), 0), 255) }
	values := make([]float64, len(src.Pix))
	for i, v := range src.Pix {
		values[i] = float64(v)
	}
	values = plainPass(op, values, src.Rect.Dx(), op.To.X, src.Channels)
	if op.Antialias {
		for i, v := range values {
			values[i] = level(v)
		}
	}
	dst := blank(op.To, src.Channels)
	for i, v := range plainPass(op, values, src.Rect.Dy(), op.To.Y, dst.Stride) {
		dst.Pix[i] = byte(level(v))
	}
	return dst
}

func tolerance(op Op) int {
	switch {
	case op.Filter == Nearest:
		return 0
	case op.Antialias && (op.Filter == Bicubic || op.Filter == Lanczos):
		return 2
	}
	return 1
}

func TestPortableIsCloseToPlainFloats(t *testing.T) {
	r := Resampler{kernels: &portable}
	checkOften(t, func(t *rapid.T) {
		src, op := drawWhole(t)
		requireWithin(t, "portable", r.result(src, op), plainResize(src, op), tolerance(op))
	})
}

// Fourteenths put many sums on a half in both passes, and fixed point cannot hold them.
func TestRoundingErrorsOfThePassesDoNotAddUp(t *testing.T) {
	src := noise(image.Pt(128, 128), 4, 1)
	op := whole(src.Rect.Size(), image.Pt(448, 448), Bilinear, true)
	requireWithin(t, "bilinear", new(Resampler).result(src, op), plainResize(src, op), 1)
}

func TestLargeFactors(t *testing.T) {
	for _, sizes := range [][2]image.Point{
		{{4096, 3}, {1, 2}}, {{3, 4096}, {40, 1}}, {{3264, 60}, {224, 4}}, {{60, 2448}, {400, 1}},
		{{30001, 2}, {3, 2}}, {{2, 30001}, {5, 3}}, {{300000, 1}, {1, 1}},
	} {
		src := noise(sizes[0], 1, 2)
		for i := range len(src.Pix) / 3 {
			src.Pix[i] /= 4
		}
		for filter, name := range filterNames {
			for _, antialias := range []bool{true, false} {
				op := whole(sizes[0], sizes[1], Filter(filter), antialias)
				if !antialias && op.Filter != Area && len(src.Pix) > 10000 {
					continue // here TensorFlow's float32 positions stray from the plain ones
				}
				want := plainResize(src, op)
				for _, r := range everyPath() {
					requireWithin(t, fmt.Sprint(r.kernels.name, " ", name, sizes, antialias), r.result(src, op),
						want, tolerance(op))
				}
			}
		}
	}
}

func TestAgreesWithImagingResize(t *testing.T) {
	src := noise(image.Pt(157, 113), 4, 3)
	for i := 3; i < len(src.Pix); i += 4 {
		src.Pix[i] = 255
	}
	opaque := &image.NRGBA{Pix: src.Pix, Stride: src.Stride, Rect: src.Rect}
	for filter, theirs := range map[Filter]imaging.ResampleFilter{
		Bilinear: imaging.Linear, Bicubic: imaging.CatmullRom, Lanczos: imaging.Lanczos,
	} {
		for _, to := range []image.Point{{64, 48}, {224, 224}, {9, 200}, {157, 30}} {
			op := whole(src.Rect.Size(), to, filter, true)
			want := blank(to, 4)
			want.Pix = imaging.Resize(opaque, to.X, to.Y, theirs).Pix
			requireWithin(t, fmt.Sprint(filterNames[filter], to), new(Resampler).result(src, op), want, tolerance(op))
		}
	}
}
