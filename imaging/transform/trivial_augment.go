package transform

// TrivialAugment is torchvision's TrivialAugmentWide: one of 14 operations, at any magnitude.
type TrivialAugment struct {
	Chance
	Fill Levels `json:"fill,omitempty"`
}

// Name implements Transform.
func (*TrivialAugment) Name() string { return "trivial_augment" }

// Complete implements Transform.
func (t *TrivialAugment) Complete(c Checker) {
	t.complete(c, 1)
	if t.Fill != nil {
		completeFill(c, &t.Fill)
	}
}

// Traits implements Transform.
func (t *TrivialAugment) Traits() Traits { return warping(*t.P > 0) }

// Plan implements Transform.
func (t *TrivialAugment) Plan(p *Plan, random Random) {
	if t.applies(&random) {
		wide := policy{slope: 0.99, moveX: 32, moveY: 32, degrees: 135, factor: 0.99, bits: 6, fill: t.Fill}
		wide.plan(p, &random, random.upTo(maxMagnitude))
	}
}
