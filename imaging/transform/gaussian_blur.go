package transform

import (
	"image"

	"batchwell/imaging/retouch"
	"batchwell/internal/form"
)

// GaussianBlur blurs with a standard deviation drawn from Sigma. KernelSize is one side, or [width, height].
type GaussianBlur struct {
	Chance
	KernelSize form.OneOrMore[int] `json:"kernel_size,omitempty"`
	Sigma      Range               `json:"sigma,omitempty"`
}

// Name implements Transform.
func (*GaussianBlur) Name() string { return "gaussian_blur" }

// Complete implements Transform.
func (t *GaussianBlur) Complete(c Checker) {
	t.complete(c, 1)
	const rule = "must be an odd number from 1 up, or [width, height] of such"
	const hint = `write {"kernel_size": 23}`
	c.Require(len(t.KernelSize) == 1 || len(t.KernelSize) == 2, "kernel_size", rule, hint)
	for _, side := range t.KernelSize {
		c.Require(side%2 == 1, "kernel_size", rule, hint)
		c.LimitKernel(side)
	}
	if t.Sigma == nil {
		t.Sigma = Range{0.1, 2}
	}
	if len(t.Sigma) == 1 {
		t.Sigma = t.Sigma.Repeated(2)
	}
	c.Require(isPositiveRange(t.Sigma), "sigma", "must be above 0, or [low, high] with 0 < low <= high",
		"the default is [0.1, 2]")
}

// Traits implements Transform.
func (*GaussianBlur) Traits() Traits { return Traits{Random: true} }

// Plan implements Transform.
func (t *GaussianBlur) Plan(p *Plan, random Random) {
	if t.applies(&random) {
		kernel := image.Pt(t.KernelSize[0], t.KernelSize[len(t.KernelSize)-1])
		sigma := random.within(t.Sigma)
		p.Pixels(func(m retouch.Image) { m.Blur(kernel, sigma) })
	}
}
