package transform

import (
	"image"
	"slices"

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

// Resize scales to Size, or so that a side has the length LongSide, or one drawn from
// ShortSide unless the other would then pass MaxSize. Lengths round down, as in torchvision.
type Resize struct {
	Size
	ShortSide form.OneOrMore[int] `json:"short_side,omitempty"`
	MaxSize   int                 `json:"max_size,omitempty"`
	LongSide  int                 `json:"long_side,omitempty"`
	Fit       string              `json:"fit,omitempty"`
	Align     string              `json:"align,omitempty"`
	Fill      Levels              `json:"fill,omitempty"`
}

// Name implements Transform.
func (*Resize) Name() string { return "resize" }

func (t *Resize) bySide() bool { return t.ShortSide != nil || t.LongSide != 0 }

// Complete implements Transform.
func (t *Resize) Complete(c Checker) {
	if slices.Equal(t.ShortSide, []int{0}) {
		t.ShortSide = nil
	}
	c.Require(t.MaxSize == 0 || t.ShortSide != nil, "", `takes "max_size" only with "short_side"`,
		`to set the longer side alone, use "long_side"`)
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
	completeFill(c, &t.Fill)
}

func (t *Resize) checkSide(c Checker) {
	sides := t.ShortSide
	if sides == nil {
		sides = []int{t.LongSide}
	}
	alone := (t.ShortSide == nil || t.LongSide == 0) && t.Size == Size{}
	c.Require(len(sides) > 0 && slices.Min(sides) >= 1 && alone, "",
		`takes either "height" and "width", or a positive "short_side" or "long_side"`,
		"keep one of the three")
	c.Require(t.Fit == "" && t.Align == "" && t.Fill == nil, "", `takes "fit" only with "height" and "width"`,
		"a side alone keeps the aspect, so nothing needs fitting")
	c.LimitSizes(len(sides))
	c.LimitPixels(max(t.MaxSize, 1), 1)
	for _, side := range sides {
		c.LimitPixels(side, 1)
		c.Require(t.MaxSize == 0 || t.MaxSize > side, "max_size", `must be above "short_side"`,
			`it bounds the longer side, as in {"short_side": 800, "max_size": 1333}`)
	}
}

// Traits implements Transform.
func (t *Resize) Traits() Traits {
	if t.bySide() {
		return Traits{Random: len(t.ShortSide) > 1, Size: Varying}
	}
	return Traits{Size: t.point(), Crops: t.Fit == fitCover}
}

// Plan implements Transform.
func (t *Resize) Plan(p *Plan, random Random) {
	switch {
	case t.ShortSide != nil:
		side := t.ShortSide[random.upTo(len(t.ShortSide)-1)]
		size := keepAspect(p.Size(), image.Pt(side, side), fitCover)
		if t.MaxSize > 0 && max(size.X, size.Y) > t.MaxSize {
			size = keepAspect(size, image.Pt(t.MaxSize, t.MaxSize), fitPad)
		}
		p.Scale(size)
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
