package demo

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"math/rand/v2"
)

// An outline says whether a point is in a shape. x and y run from -unit to unit
// across the shape's box. Integers keep pictures the same on every processor.
type outline func(x, y int) bool

const unit = 1024

func ellipse(x, y int) bool   { return x*x+y*y <= unit*unit }
func rectangle(_, _ int) bool { return true }
func triangle(x, y int) bool  { return 2*max(x, -x) <= y+unit }
func diamond(x, y int) bool   { return max(x, -x)+max(y, -y) <= unit }

// gradient makes a picture that fades from its top colour to its bottom one.
func gradient(width, height int, top, bottom color.RGBA) *image.RGBA {
	picture := image.NewRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		mix := func(a, b uint8) uint8 { return uint8((int(a)*(height-y) + int(b)*y) / height) }
		shade := color.RGBA{mix(top.R, bottom.R), mix(top.G, bottom.G), mix(top.B, bottom.B), 255}
		for x := range width {
			picture.SetRGBA(x, y, shade)
		}
	}
	return picture
}

// paint draws a shape in a box, and returns the bounds of the pixels it set.
func paint(picture *image.RGBA, box image.Rectangle, inside outline, shade color.RGBA) (painted image.Rectangle) {
	for y := range box.Dy() {
		for x := range box.Dx() {
			if inside((2*x+1)*unit/box.Dx()-unit, (2*y+1)*unit/box.Dy()-unit) {
				at := box.Min.Add(image.Pt(x, y))
				picture.SetRGBA(at.X, at.Y, shade)
				painted = painted.Union(image.Rect(at.X, at.Y, at.X+1, at.Y+1))
			}
		}
	}
	return painted
}

// somewhere places a box of the given size inside bounds.
func somewhere(random *rand.Rand, bounds image.Rectangle, width, height int) image.Rectangle {
	x := between(random, bounds.Min.X, bounds.Max.X-width)
	y := between(random, bounds.Min.Y, bounds.Max.Y-height)
	return image.Rect(x, y, x+width, y+height)
}

// between draws from low to high, both included.
func between(random *rand.Rand, low, high int) int { return low + random.IntN(high-low+1) }

// near draws a colour within spread of base in each channel.
func near(random *rand.Rand, base color.RGBA, spread int) color.RGBA {
	vary := func(level uint8) uint8 { return uint8(min(max(int(level)+between(random, -spread, spread), 0), 255)) }
	return color.RGBA{vary(base.R), vary(base.G), vary(base.B), 255}
}

func encodeJPEG(picture image.Image) ([]byte, error) {
	var encoded bytes.Buffer
	err := jpeg.Encode(&encoded, picture, &jpeg.Options{Quality: 90})
	return encoded.Bytes(), err
}
