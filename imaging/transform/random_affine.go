package transform

import "batchwell/imaging/exact"

// RandomAffine shears, turns and scales the image about its middle, and moves it, all within its frame.
type RandomAffine struct {
	Chance
	Degrees Range `json:"degrees,omitempty"`
	// Translate is the furthest move, as shares of the width and of the height.
	Translate []float64 `json:"translate,omitempty"`
	Scale     []float64 `json:"scale,omitempty"`
	// Shear is a range of degrees along x, and perhaps then one along y.
	Shear Range  `json:"shear,omitempty"`
	Fill  Levels `json:"fill,omitempty"`
}

// Name implements Transform.
func (*RandomAffine) Name() string { return "random_affine" }

// Complete implements Transform. Its bounds keep all positions finite.
func (t *RandomAffine) Complete(c Checker) {
	t.complete(c, 1)
	t.Degrees = aroundZero(orElse(t.Degrees, 0))
	c.Require(isRange(t.Degrees, -360, 360), "degrees", "must be from 0 to 360, or [low, high] within -360 and 360",
		"15 means [-15, 15]")
	t.Translate = orElse(t.Translate, 0, 0)
	c.Require(len(t.Translate) == 2 && min(t.Translate[0], t.Translate[1]) >= 0 &&
		max(t.Translate[0], t.Translate[1]) <= 1, "translate", "must be two shares from 0 to 1",
		"[0.1, 0.2] moves by up to a tenth of the width and a fifth of the height")
	t.Scale = orElse(t.Scale, 1, 1)
	c.Require(isRange(t.Scale, 0.001, 1000), "scale", "must be [low, high] with 0.001 <= low <= high <= 1000",
		"write [0.9, 1.1]")
	t.Shear = aroundZero(orElse(t.Shear, 0))
	if len(t.Shear) == 2 {
		t.Shear = append(t.Shear, 0, 0)
	}
	c.Require(len(t.Shear) == 4 && isRange(t.Shear[:2], -89, 89) && isRange(t.Shear[2:], -89, 89), "shear",
		"must be from 0 to 89 degrees, or [low, high] or [low x, high x, low y, high y] within -89 and 89",
		"10 means [-10, 10] along x")
	completeFill(c, &t.Fill)
}

// Traits implements Transform.
func (t *RandomAffine) Traits() Traits { return warping(*t.P > 0) }

func warping(warps bool) Traits { return Traits{Random: true, Crops: warps, Warps: warps} }

// Plan implements Transform.
func (t *RandomAffine) Plan(p *Plan, random Random) {
	if !t.applies(&random) {
		return
	}
	var m motion
	m.degrees = random.within(t.Degrees)
	m.move.X = round(random.uniform(-1, 1) * t.Translate[0] * float64(p.Size().X))
	m.move.Y = round(random.uniform(-1, 1) * t.Translate[1] * float64(p.Size().Y))
	m.scale = random.within(t.Scale)
	m.slopeX = exact.Tan(random.within(t.Shear[:2]))
	m.slopeY = exact.Tan(random.within(t.Shear[2:]))
	m.plan(p, t.Fill)
}
