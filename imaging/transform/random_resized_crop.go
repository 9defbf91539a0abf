package transform

import (
	"image"
	"math"
)

// RandomResizedCrop crops a share of the area drawn from Scale, with an aspect
// (width over height) drawn from Ratio, and scales that to Size.
type RandomResizedCrop struct {
	Size
	Scale []float64 `json:"scale,omitempty"`
	Ratio []float64 `json:"ratio,omitempty"`
}

// Name implements Transform.
func (*RandomResizedCrop) Name() string { return "random_resized_crop" }

// Complete implements Transform.
func (t *RandomResizedCrop) Complete(c Checker) {
	t.check(c)
	t.Scale = orElse(t.Scale, 0.08, 1)
	t.Ratio = orElse(t.Ratio, 3.0/4, 4.0/3)
	c.Require(isPositiveRange(t.Scale) && t.Scale[1] <= 1, "scale", "must be [low, high] with 0 < low <= high <= 1",
		"the default is [0.08, 1]")
	c.Require(isPositiveRange(t.Ratio), "ratio", "must be [low, high] with 0 < low <= high",
		"the default is [0.75, 1.3333]")
}

// Traits implements Transform.
func (t *RandomResizedCrop) Traits() Traits {
	return Traits{Random: true, Crops: true, Size: t.point()}
}

// Plan implements Transform.
func (t *RandomResizedCrop) Plan(p *Plan, random Random) {
	corner, crop := t.choose(p.Size(), random)
	p.Window(corner, crop, Colour{})
	p.Scale(t.point())
}

// choose follows torchvision: ten tries, then the middle at the nearest allowed aspect.
func (t *RandomResizedCrop) choose(size image.Point, random Random) (corner, crop image.Point) {
	narrowest := t.Ratio[0]
	widest := t.Ratio[1]
	for range 10 {
		pixels := float64(size.X*size.Y) * random.within(t.Scale)
		aspect := random.logUniform(narrowest, widest)
		crop = image.Pt(round(math.Sqrt(pixels*aspect)), round(math.Sqrt(pixels/aspect)))
		if 0 < crop.X && crop.X <= size.X && 0 < crop.Y && crop.Y <= size.Y {
			return random.corner(size.Sub(crop)), crop
		}
	}
	crop = size
	aspect := float64(size.X) / float64(size.Y)
	switch {
	case aspect < narrowest:
		crop.Y = max(1, round(float64(size.X)/narrowest))
	case aspect > widest:
		crop.X = max(1, round(float64(size.Y)*widest))
	}
	return size.Sub(crop).Div(2), crop
}
