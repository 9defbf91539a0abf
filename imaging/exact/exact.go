// Package exact has functions whose results are the same to the bit on every CPU, as those of package math
// are not. They use only operations that IEEE 754 rounds exactly, and convert each product, which forbids fusing.
package exact

import "math"

// Sin is the sine of an angle in degrees. It is exact at right angles.
func Sin(degrees float64) float64 {
	degrees = math.Remainder(degrees, 360)
	if math.Abs(degrees) > 90 {
		degrees = math.Copysign(180, degrees) - degrees
	}
	if math.Abs(degrees) == 90 {
		return degrees / 90
	}
	x := degrees * (math.Pi / 180)
	series := 1.0
	for n := 22.0; n > 0; n -= 2 {
		series = 1 - series*x*x/(n*(n+1))
	}
	return float64(x * series)
}

// Cos is the cosine of an angle in degrees.
func Cos(degrees float64) float64 { return Sin(90 - degrees) }

// Tan is the tangent of an angle in degrees.
func Tan(degrees float64) float64 { return Sin(degrees) / Cos(degrees) }

// Exp is e to the power x, for x up to 700.
func Exp(x float64) float64 {
	if x < -700 {
		return 0
	}
	twos := math.Round(x / math.Ln2)
	x -= float64(twos * math.Ln2)
	series := 1.0
	for n := 14.0; n > 0; n-- {
		series = 1 + series*x/n
	}
	return math.Ldexp(series, int(twos))
}

// Log is the natural logarithm of a positive x.
func Log(x float64) float64 {
	fraction, twos := math.Frexp(x)
	z := (fraction - 1) / (fraction + 1)
	series := 0.0
	for n := 33.0; n > 0; n -= 2 {
		series = 1/n + float64(series*z*z)
	}
	return float64(2*z*series) + float64(float64(twos)*math.Ln2)
}
