package resample

import (
	"math"

	"github.com/disintegration/imaging"
)

var shapes = [...]imaging.ResampleFilter{
	Bilinear: imaging.Linear,
	Bicubic:  imaging.CatmullRom,
	Lanczos:  imaging.Lanczos,
	Area:     {Support: 0.5, Kernel: halfOpenBox},
}

// halfOpenBox differs from imaging.Box in giving a pixel on a boundary to one side only.
func halfOpenBox(x float64) float64 {
	if x > -0.5 && x <= 0.5 {
		return 1
	}
	return 0
}

// axis says which source pixels make each output pixel along one direction.
// Conversions that look redundant keep the compiler from fusing a multiply
// with an add, which would round differently.
type axis struct {
	in, out   int
	filter    Filter
	antialias bool
}

func newAxis(in, out int, filter Filter, antialias bool) axis {
	if in == out {
		return axis{in: in, out: out, filter: Nearest, antialias: true}
	}
	return axis{in, out, filter, antialias}
}

func (a axis) scale() float64 { return float64(a.in) / float64(a.out) }

// byCoverage is TensorFlow's area method: a pixel counts by how much of it the output covers.
func (a axis) byCoverage() bool { return a.filter == Area && !a.antialias }

// stretch is how many times wider than its shape the filter is.
func (a axis) stretch() float64 {
	if a.in > a.out && a.filter != Nearest && (a.antialias || a.filter == Area) {
		return a.scale()
	}
	return 1
}

// maxTaps bounds the length of a span.
func (a axis) maxTaps() int { return int(2*shapes[a.filter].Support*a.stretch()) + 2 }

// nearest is exact, or without antialiasing TensorFlow's, whose float32 breaks some ties downwards.
func (a axis) nearest(i int) int {
	if a.antialias {
		return (2*i + 1) * a.in / (2 * a.out)
	}
	return min(int((float32(i)+0.5)*(float32(a.in)/float32(a.out))), a.in-1)
}

// centre is where output i lies in the source, whose pixel j spans j to j+1.
// TensorFlow computes it in float32, and for bicubic in steps of 1/1024.
func (a axis) centre(i int) float64 {
	if a.antialias {
		return float64((float64(i) + 0.5) * a.scale())
	}
	middle := float32(i) + 0.5
	in := float32(a.in)
	out := float32(a.out)
	if a.filter == Lanczos {
		return float64(float32(middle * (1 / (out / in))))
	}
	position := float64(float32(middle*(in/out)) - 0.5)
	if a.filter == Bicubic {
		position = math.RoundToEven(position*1024) / 1024
	}
	return position + 0.5
}

// span is the source pixels of output i. It is never empty, and neither end
// moves back as i grows.
func (a axis) span(i int) (start, end int) {
	switch {
	case a.filter == Nearest:
		return a.nearest(i), a.nearest(i) + 1
	case a.byCoverage():
		return i * a.in / a.out, ((i+1)*a.in + a.out - 1) / a.out
	}
	centre := a.centre(i)
	support := float64(shapes[a.filter].Support * a.stretch())
	start = min(max(int(centre-support+0.5), 0), a.in-1)
	return start, min(max(int(centre+support+0.5), start+1), a.in)
}

// needs is the source pixels of outputs first to end.
func (a axis) needs(first, end int) (int, int) {
	if a.extreme() {
		return 0, a.in
	}
	start, _ := a.span(first)
	_, end = a.span(end - 1)
	return start, end
}

// weigh fills weights for the span of output i, which begins at start, and returns their sum.
func (a axis) weigh(weights []float64, i, start int) (sum float64) {
	switch {
	case a.byCoverage():
		for j := range weights {
			weights[j] = float64(min((start+j+1)*a.out, (i+1)*a.in) - max((start+j)*a.out, i*a.in))
			sum += weights[j]
		}
	case len(weights) > 1:
		kernel := shapes[a.filter].Kernel
		centre := a.centre(i)
		shrink := 1 / a.stretch()
		for j := range weights {
			weights[j] = kernel((float64(start+j) - centre + 0.5) * shrink)
			sum += weights[j]
		}
	default:
		weights[0] = 1
		sum = 1
	}
	return sum
}
