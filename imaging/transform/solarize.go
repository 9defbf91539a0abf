package transform

import "batchwell/imaging/retouch"

// Solarize inverts the levels from Threshold upwards.
type Solarize struct {
	Chance
	Threshold *float64 `json:"threshold,omitempty"`
}

// Name implements Transform.
func (*Solarize) Name() string { return "solarize" }

// Complete implements Transform.
func (t *Solarize) Complete(c Checker) {
	t.complete(c, 1)
	c.Require(t.Threshold != nil && 0 <= *t.Threshold && *t.Threshold <= 255, "threshold", "must be from 0 to 255",
		`it is a pixel value, also for float images: write {"threshold": 128}`)
}

// Traits implements Transform.
func (t *Solarize) Traits() Traits { return Traits{Random: *t.P < 1} }

// Plan implements Transform.
func (t *Solarize) Plan(p *Plan, random Random) {
	if t.applies(&random) {
		p.Pixels(func(m retouch.Image) { m.Solarize(*t.Threshold) })
	}
}
