package transform

import (
	"image"
	"slices"

	"batchwell/internal/form"
)

// Pad adds borders. Padding is one width for all, [left and right, top and bottom], or [left, top, right, bottom].
type Pad struct {
	Padding form.OneOrMore[int] `json:"padding,omitempty"`
	Fill    Levels              `json:"fill,omitempty"`
}

// Name implements Transform.
func (*Pad) Name() string { return "pad" }

// Complete implements Transform.
func (t *Pad) Complete(c Checker) {
	completeFill(c, &t.Fill)
	if !c.Require(slices.Contains([]int{1, 2, 4}, len(t.Padding)) && slices.Min(t.Padding) >= 0, "padding",
		"must be 1, 2 or 4 numbers of pixels, none negative",
		"write 4, [left and right, top and bottom], or [left, top, right, bottom]") {
		return
	}
	c.LimitPixels(slices.Max(t.Padding), 1) // first, since the sums could overflow
	c.LimitPixels(t.growth().Y+1, t.growth().X+1)
}

func (t *Pad) border(i int) int { return t.Padding[i%len(t.Padding)] }

func (t *Pad) growth() image.Point {
	return image.Pt(t.border(0)+t.border(2), t.border(1)+t.border(3))
}

// Traits implements Transform.
func (t *Pad) Traits() Traits { return Traits{Growth: t.growth()} }

// Plan implements Transform.
func (t *Pad) Plan(p *Plan, _ Random) {
	p.Window(image.Pt(-t.border(0), -t.border(1)), p.Size().Add(t.growth()), colourOf(t.Fill))
}
