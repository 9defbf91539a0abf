package transform

import "batchwell/imaging/retouch"

// Grayscale gives each colour channel the pixel's grey.
type Grayscale struct{ Chance }

// Name implements Transform.
func (*Grayscale) Name() string { return "grayscale" }

// Complete implements Transform.
func (t *Grayscale) Complete(c Checker) { t.complete(c, 1) }

// Traits implements Transform.
func (t *Grayscale) Traits() Traits { return Traits{Random: *t.P < 1} }

// Plan implements Transform.
func (t *Grayscale) Plan(p *Plan, random Random) {
	if t.applies(&random) {
		p.Pixels(func(m retouch.Image) { m.Saturate(0) })
	}
}
