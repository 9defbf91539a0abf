package transform

import (
	"image"

	"batchwell/internal/form"
)

// The values of Resize.Fit, and of Resize.Align.
const (
	fitStretch = "stretch"
	fitCover   = "cover" // keeps the aspect and crops
	fitPad     = "pad"   // keeps the aspect and adds borders

	alignCenter  = "center"
	alignTopLeft = "top_left"
)

// Resize scales to Size, or so that a side has the length ShortSide or
// LongSide. Lengths round down, as in torchvision.
type Resize struct {
	Size
	ShortSide int                 `json:"short_side,omitempty"`
	LongSide  int                 `json:"long_side,omitempty"`
	Fit       string              `json:"fit,omitempty"`
	Align     string              `json:"align,omitempty"`
	Fill      form.OneOrMore[int] `json:"fill,omitempty"`
}

// Name implements Transform.
func (*Resize) Name() string { return "resize" }

func (t *Resize) bySide() bool { return t.ShortSide != 0 || t.LongSide != 0 }

// Complete implements Transform.
func (t *Resize) Complete(c Checker) {
	if t.bySide() {
		t.checkSide(c)
		return
	}
	t.check(c)
	c.Choose("fit", &t.Fit, fitStretch, fitCover, fitPad)
	if t.Fit != fitPad {
		c.Require(t.Align == "" && t.Fill == nil, "", `takes "align" and "fill" only with "fit": "pad"`,
			`add "fit": "pad"`)
		return
	}
	c.Choose("align", &t.Align, alignCenter, alignTopLeft)
	if t.Fill == nil {
		t.Fill = []int{0}
	}
	c.OneOrEach("fill", len(t.Fill))
	for _, level := range t.Fill {
		c.Require(0 <= level && level <= 255, "fill", "must be from 0 to 255",
			"it is a pixel value, also for float images")
	}
}

func (t *Resize) checkSide(c Checker) {
	side := t.ShortSide + t.LongSide
	alone := (t.ShortSide == 0 || t.LongSide == 0) && t.Size == Size{}
	c.Require(side >= 1 && alone, "", `takes either "height" and "width", or a positive "short_side" or "long_side"`,
		"keep one of the three")
	c.Require(t.Fit == "" && t.Align == "" && t.Fill == nil, "", `takes "fit" only with "height" and "width"`,
		"a side alone keeps the aspect, so nothing needs fitting")
	c.LimitPixels(side, 1)
}

// Traits implements Transform.
func (t *Resize) Traits() Traits {
	if t.bySide() {
		return Traits{Size: Varying}
	}
	return Traits{Size: t.point(), Crops: t.Fit == fitCover}
}

// Plan implements Transform.
func (t *Resize) Plan(p *Plan, _ Random) {
	switch {
	case t.ShortSide > 0:
		p.Scale(keepAspect(p.Size(), image.Pt(t.ShortSide, t.ShortSide), fitCover))
	case t.LongSide > 0:
		p.Scale(keepAspect(p.Size(), image.Pt(t.LongSide, t.LongSide), fitPad))
	case t.Fit == fitCover, t.Fit == fitPad:
		p.Scale(keepAspect(p.Size(), t.point(), t.Fit))
		var corner image.Point
		if t.Align != alignTopLeft {
			corner = centred(p.Size(), t.point())
		}
		p.Window(corner, t.point(), colourOf(t.Fill))
	default:
		p.Scale(t.point())
	}
}

// keepAspect scales size to just cover frame, or to just fit inside it.
func keepAspect(size, frame image.Point, fit string) image.Point {
	wider := size.X*frame.Y > size.Y*frame.X
	if wider == (fit == fitCover) {
		return image.Pt(max(1, size.X*frame.Y/size.Y), frame.Y)
	}
	return image.Pt(frame.X, max(1, size.Y*frame.X/size.X))
}

// colourOf gives the last level to the channels that have none. With no levels it is black.
func colourOf(levels []int) (colour Colour) {
	if len(levels) == 0 {
		return colour
	}
	for channel := range colour {
		colour[channel] = uint8(levels[min(channel, len(levels)-1)])
	}
	return colour
}
