package transform

import (
	"image"
	"math"
	"math/bits"
)

// Random is the SplitMix64 generator. Users' runs depend on its results, so they
// must be the same on every CPU: only operations that IEEE 754 rounds exactly
// are used, and a product is converted before it is added to, which forbids fusing.
type Random uint64

// Split seeds another generator.
func (r *Random) Split() Random { return Random(r.next()) }

func (r *Random) next() uint64 {
	*r += 0x9e3779b97f4a7c15
	z := uint64(*r)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// unit draws from [0, 1).
func (r *Random) unit() float64 { return float64(r.next()>>11) / (1 << 53) }

func (r *Random) uniform(low, high float64) float64 {
	return low + float64((high-low)*r.unit())
}

// within draws from [low, high].
func (r *Random) within(bounds []float64) float64 { return r.uniform(bounds[0], bounds[1]) }

// logUniform draws low * (high/low)^u. Each binary digit of u picks one repeated
// square root, since math.Exp and math.Log differ between architectures.
func (r *Random) logUniform(low, high float64) float64 {
	x := low
	root := high / low
	u := r.next()
	for digit := range 20 {
		root = math.Sqrt(root)
		if u>>(63-digit)&1 == 1 {
			x *= root
		}
	}
	return x
}

// upTo draws a whole number from 0 to n, both included. n may be negative.
func (r *Random) upTo(n int) int {
	if n < 0 {
		return -r.upTo(-n)
	}
	high, _ := bits.Mul64(r.next(), uint64(n)+1)
	return int(high)
}

func (r *Random) corner(slack image.Point) image.Point {
	y := r.upTo(slack.Y)
	return image.Pt(r.upTo(slack.X), y)
}
