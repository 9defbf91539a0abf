package transform

import "image"

// ScaleJitter scales the image to just fit Size, times a factor drawn from ScaleRange.
type ScaleJitter struct {
	Size
	ScaleRange []float64 `json:"scale_range,omitempty"`
}

// Name implements Transform.
func (*ScaleJitter) Name() string { return "scale_jitter" }

// Complete implements Transform.
func (t *ScaleJitter) Complete(c Checker) {
	t.check(c)
	t.ScaleRange = orElse(t.ScaleRange, 0.1, 2)
	if c.Require(isPositiveRange(t.ScaleRange), "scale_range", "must be [low, high] with 0 < low <= high",
		"the default is [0.1, 2]") {
		c.LimitPixels(round(float64(t.Height)*t.ScaleRange[1]), round(float64(t.Width)*t.ScaleRange[1]))
	}
}

// Traits implements Transform.
func (*ScaleJitter) Traits() Traits { return Traits{Random: true, Size: Varying} }

// Plan implements Transform. It rounds down a product of float32, as torchvision does.
func (t *ScaleJitter) Plan(p *Plan, random Random) {
	size := p.Size()
	fit := min(float64(t.Height)/float64(size.Y), float64(t.Width)/float64(size.X))
	factor := float32(fit) * float32(random.within(t.ScaleRange))
	p.Scale(image.Pt(max(1, int(float32(size.X)*factor)), max(1, int(float32(size.Y)*factor))))
}
