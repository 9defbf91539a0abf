package transform

import "cmp"

// RandomFlip mirrors left to right, or top to bottom, with probability P.
type RandomFlip struct {
	P    *float64 `json:"p,omitempty"`
	Axis string   `json:"axis,omitempty"`
}

// Name implements Transform.
func (*RandomFlip) Name() string { return "random_flip" }

// Complete implements Transform.
func (t *RandomFlip) Complete(c Checker) {
	t.P = cmp.Or(t.P, new(0.5))
	c.Require(*t.P >= 0 && *t.P <= 1, "p", "must be from 0 to 1", "it is the chance of a flip, 0.5 by default")
	c.Choose("axis", &t.Axis, "horizontal", "vertical")
}

// Traits implements Transform.
func (t *RandomFlip) Traits() Traits { return Traits{Random: true, Flips: *t.P > 0} }

// Plan implements Transform.
func (t *RandomFlip) Plan(p *Plan, random Random) {
	if random.unit() >= *t.P {
		return
	}
	if t.Axis == "vertical" {
		p.FlipY()
	} else {
		p.FlipX()
	}
}
