package transform

import "cmp"

// RandAugment applies NumOps operations, each drawn from the same 14, at one Magnitude.
type RandAugment struct {
	Chance
	NumOps    *int   `json:"num_ops,omitempty"`
	Magnitude *int   `json:"magnitude,omitempty"`
	Fill      Levels `json:"fill,omitempty"`
}

// Name implements Transform.
func (*RandAugment) Name() string { return "rand_augment" }

// Complete implements Transform.
func (t *RandAugment) Complete(c Checker) {
	t.complete(c, 1)
	t.NumOps = cmp.Or(t.NumOps, new(2))
	c.Require(*t.NumOps >= 0, "num_ops", "must not be negative", "the default is 2")
	c.LimitOperations(*t.NumOps)
	t.Magnitude = cmp.Or(t.Magnitude, new(9))
	c.Require(0 <= *t.Magnitude && *t.Magnitude <= maxMagnitude, "magnitude", "must be from 0 to 30",
		"the default is 9")
	if t.Fill != nil {
		completeFill(c, &t.Fill)
	}
}

// Traits implements Transform.
func (t *RandAugment) Traits() Traits { return warping(*t.P > 0 && *t.NumOps > 0) }

// Plan implements Transform.
func (t *RandAugment) Plan(p *Plan, random Random) {
	if !t.applies(&random) {
		return
	}
	const furthest = 150.0 / 331
	space := policy{
		slope: 0.3, moveX: furthest * float64(p.Size().X), moveY: furthest * float64(p.Size().Y),
		degrees: 30, factor: 0.9, bits: 4, fill: t.Fill,
	}
	for range *t.NumOps {
		space.plan(p, &random, *t.Magnitude)
	}
}
