package transform

// CenterCrop takes the middle, padding with zeros where the image is smaller.
type CenterCrop struct{ Size }

// Name implements Transform.
func (*CenterCrop) Name() string { return "center_crop" }

// Complete implements Transform.
func (t *CenterCrop) Complete(c Checker) { t.check(c) }

// Traits implements Transform.
func (t *CenterCrop) Traits() Traits { return Traits{Crops: true, Size: t.point()} }

// Plan implements Transform.
func (t *CenterCrop) Plan(p *Plan, _ Random) {
	p.Window(centred(p.Size(), t.point()), t.point(), Colour{})
}
