package retouch

import (
	"image"
	"math"
)

// Affine maps (x, y) to (a[0]*x + a[1]*y + a[2], a[3]*x + a[4]*y + a[5]). Pixel i spans i to i+1.
type Affine [6]float64

// Apply maps a point. The conversions forbid fusing.
func (a *Affine) Apply(x, y float64) (float64, float64) {
	return float64(a[0]*x) + float64(a[1]*y) + a[2], float64(a[3]*x) + float64(a[4]*y) + a[5]
}

// Nearest gives the pixel, perhaps outside the image, in which the centre of p lands. Ties go to the even one.
func (a *Affine) Nearest(p image.Point) image.Point {
	x, y := a.Apply(float64(p.X)+0.5, float64(p.Y)+0.5)
	return image.Pt(pixelAt(x), pixelAt(y))
}

func pixelAt(x float64) int {
	if math.Abs(x) > math.MaxInt32 {
		return -1
	}
	return int(math.RoundToEven(x - 0.5))
}

// Warp moves an image within its frame.
type Warp struct {
	// Forward takes a point of the image to where it goes, and Backward is its inverse.
	Forward, Backward Affine
	// Fill has a level from 0 to 255 for each channel. As in torchvision, nil is black with a slightly lighter edge.
	Fill *[4]uint8
}
