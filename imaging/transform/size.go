package transform

import (
	"image"
	"math"
)

// Size is the keys that give the size of a transform's result.
type Size struct {
	Height int `json:"height,omitempty"`
	Width  int `json:"width,omitempty"`
}

func (s Size) point() image.Point { return image.Pt(s.Width, s.Height) }

func (s Size) check(c Checker) {
	const rule = `needs a "height" and a "width" of at least 1`
	if c.Require(s.Height >= 1 && s.Width >= 1, "", rule, `write {"height": 224, "width": 224}`) {
		c.LimitPixels(s.Height, s.Width)
	}
}

// centred is the corner of a window in the middle of an image. As in
// torchvision, an odd excess rounds to even and an odd border is wider at the end.
func centred(size, window image.Point) image.Point {
	half := func(excess int) int {
		if excess < 0 {
			return excess / 2
		}
		return round(float64(excess) / 2)
	}
	return image.Pt(half(size.X-window.X), half(size.Y-window.Y))
}

// round is Python's, held within what an int can take on any CPU.
func round(x float64) int { return int(math.RoundToEven(min(x, math.MaxInt32))) }
