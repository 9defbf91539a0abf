package retouch

import (
	"image"
	"math"
	"sync"

	"batchwell/imaging/exact"
	"batchwell/imaging/resample"
)

const (
	segmentPixels = 128 // also in the generator
	maxTaps       = 6
)

// tapsOf is the pixels that a filter weighs along each axis. The area that a pixel covers gives bilinear weights.
var tapsOf = [...]int{resample.Bilinear: 2, resample.Area: 2, resample.Bicubic: 4, resample.Lanczos: maxTaps}

// segment says, for neighbouring pixels of a warp's result, which pixels of a bordered plane make them.
// The assembly reads its fields by name.
type segment struct {
	x, y segmentAxis
	// firsts are the places of the top left taps.
	firsts [segmentPixels]int32
	// covers are how far the pixels are from being fill, and at least leastCover.
	covers     [segmentPixels]float32
	leastCover float32
	stride     int32
	taps       int
}

// segmentAxis counts pixels from half the taps before the image, so that a position's whole part is its first tap.
type segmentAxis struct {
	start, step float32
	// At 0 and at limit, which is last as a float, all taps with any weight lie in the border.
	limit float32
	last  int32
	// The image's cover rises from low, and falls to high.
	low, high float32
	weights   [maxTaps][segmentPixels]float32
}

func newSegment(size image.Point, taps int, warp *Warp) *segment {
	s := &segment{taps: taps, stride: int32(size.X + 2*taps - 1)}
	s.x.span(size.X, taps, warp.Backward[0])
	s.y.span(size.Y, taps, warp.Backward[3])
	if warp.Fill == nil {
		s.leastCover = 1
	}
	return s
}

func (a *segmentAxis) span(length, taps int, step float64) {
	a.step = float32(step)
	a.last = int32(length - 1 + taps)
	a.limit = float32(a.last)
	a.low = float32(taps/2 - 1)
	a.high = float32(length + taps/2)
}

// aim starts the segment at a pixel of the result.
func (s *segment) aim(back *Affine, x, y int) {
	fromX, fromY := back.Apply(float64(x)+0.5, float64(y)+0.5)
	margin := float64(s.taps/2) - 0.5
	s.x.start = float32(fromX + margin)
	s.y.start = float32(fromY + margin)
}

func (s *segment) locate(pixels int) {
	for i := locateVectors(s, pixels); i < pixels; i++ {
		x, coverX := s.x.locate(i, s.taps)
		y, coverY := s.y.locate(i, s.taps)
		s.firsts[i] = y*s.stride + x
		s.covers[i] = clamp(coverX*coverY, s.leastCover, 1)
	}
}

func (a *segmentAxis) locate(i, taps int) (first int32, cover float32) {
	at := clamp(a.start+float32(float32(i)*a.step), 0, a.limit)
	first = min(int32(at), a.last)
	past := at - float32(first)
	switch taps {
	case 2:
		a.weights[0][i] = 1 - past
		a.weights[1][i] = past
	case 4:
		for tap, c := range &catmullRom {
			a.weights[tap][i] = float32((float32((float32(c[0]*past)+c[1])*past)+c[2])*past) + c[3]
		}
	default:
		for tap, weight := range &lanczos()[int(past*lanczosPhases+0.5)] {
			a.weights[tap][i] = weight
		}
	}
	return first, clamp(at-a.low, 0, 1) * clamp(a.high-at, 0, 1)
}

// clamp is quicker than min and max, which mind NaN.
func clamp(x, low, high float32) float32 {
	if x < low {
		return low
	}
	if x > high {
		return high
	}
	return x
}

// catmullRom has each tap's weight as a polynomial, the highest power first. It is Pillow's bicubic.
var catmullRom = [4][4]float32{{-0.5, 1, -0.5, 0}, {1.5, -2.5, 0, 1}, {-1.5, 2, 0.5, 0}, {0.5, -0.5, 0, 0}}

// lanczosPhases is a power of two, so that a product with it is exact.
const lanczosPhases = 1024

var lanczos = sync.OnceValue(func() *[lanczosPhases + 1][maxTaps]float32 {
	table := new([lanczosPhases + 1][maxTaps]float32)
	for phase := range table {
		var heights [maxTaps]float64
		sum := 0.0
		for tap := range heights {
			distance := float64(tap-2) - float64(phase)/lanczosPhases
			heights[tap] = float64(sinc(distance) * sinc(distance/3))
			sum += heights[tap]
		}
		for tap, height := range heights {
			table[phase][tap] = float32(height / sum)
		}
	}
	return table
})

func sinc(x float64) float64 {
	if x == 0 {
		return 1
	}
	return exact.Sin(float64(180*x)) / (math.Pi * x)
}

// blend makes one channel of a segment.
func blend[T sample](dst, src []T, s *segment, fill float32) {
	done := blendVectors(dst, src, s, fill)
	if done == len(dst) {
		return
	}
	var sums [segmentPixels]float32
	for row := range s.taps {
		var across [segmentPixels]float32
		for tap := range s.taps {
			addTaps(across[done:len(dst)], src[row*int(s.stride)+tap:], s.firsts[done:], s.x.weights[tap][done:])
		}
		weights := &s.y.weights[row]
		for i := done; i < len(dst); i++ {
			sums[i] += float32(across[i] * weights[i])
		}
	}
	for i := done; i < len(dst); i++ {
		dst[i] = truncated[T](float32((sums[i]-fill)*s.covers[i]) + (fill + 0.5))
	}
}

func addTaps[T sample](sums []float32, src []T, places []int32, weights []float32) {
	places = places[:len(sums)]
	weights = weights[:len(sums)]
	for i := range sums {
		sums[i] += float32(float32(src[places[i]]) * weights[i])
	}
}
