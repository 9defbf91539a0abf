package transform

// RandomCrop takes any position. A smaller image lies anywhere among zeros.
type RandomCrop struct{ Size }

// Name implements Transform.
func (*RandomCrop) Name() string { return "random_crop" }

// Complete implements Transform.
func (t *RandomCrop) Complete(c Checker) { t.check(c) }

// Traits implements Transform.
func (t *RandomCrop) Traits() Traits { return Traits{Random: true, Crops: true, Size: t.point()} }

// Plan implements Transform.
func (t *RandomCrop) Plan(p *Plan, random Random) {
	p.Window(random.corner(p.Size().Sub(t.point())), t.point(), Colour{})
}
