package transform

// RandomFlip mirrors left to right, or top to bottom, with probability P.
type RandomFlip struct {
	Chance
	Axis string `json:"axis,omitempty"`
}

// Name implements Transform.
func (*RandomFlip) Name() string { return "random_flip" }

// Complete implements Transform.
func (t *RandomFlip) Complete(c Checker) {
	t.complete(c, 0.5)
	c.Choose("axis", &t.Axis, "horizontal", "vertical")
}

// Traits implements Transform.
func (t *RandomFlip) Traits() Traits { return Traits{Random: true, Flips: *t.P > 0} }

// Plan implements Transform.
func (t *RandomFlip) Plan(p *Plan, random Random) {
	if !t.applies(&random) {
		return
	}
	if t.Axis == "vertical" {
		p.FlipY()
	} else {
		p.FlipX()
	}
}
