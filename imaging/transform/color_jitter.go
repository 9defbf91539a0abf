package transform

import (
	"fmt"

	"batchwell/imaging/retouch"
)

// ColorJitter draws a value from each range that it has, and applies them in a random order.
type ColorJitter struct {
	Chance
	Brightness Range `json:"brightness,omitempty"`
	Contrast   Range `json:"contrast,omitempty"`
	Saturation Range `json:"saturation,omitempty"`
	Hue        Range `json:"hue,omitempty"`
}

// Name implements Transform.
func (*ColorJitter) Name() string { return "color_jitter" }

// Complete implements Transform.
func (t *ColorJitter) Complete(c Checker) {
	t.complete(c, 1)
	completeFactors(c, "brightness", &t.Brightness)
	completeFactors(c, "contrast", &t.Contrast)
	completeFactors(c, "saturation", &t.Saturation)
	t.Hue = aroundZero(t.Hue)
	c.Require(t.Hue == nil || isRange(t.Hue, -0.5, 0.5), "hue",
		"must be from 0 to 0.5, or [low, high] with -0.5 <= low <= high <= 0.5",
		"it is a share of the colour circle: 0.1 means [-0.1, 0.1]")
}

func completeFactors(c Checker, key string, factors *Range) {
	if len(*factors) == 1 {
		spread := (*factors)[0]
		*factors = Range{max(0, 1-spread), 1 + spread}
	}
	c.Require(*factors == nil || isRange(*factors, 0, retouch.MaxFactor), key,
		fmt.Sprintf("must give factors from 0 to %d, as a number from 0 up or as [low, high]", retouch.MaxFactor),
		"0.4 means [0.6, 1.4]")
}

// Traits implements Transform.
func (*ColorJitter) Traits() Traits { return Traits{Random: true} }

// Plan implements Transform.
func (t *ColorJitter) Plan(p *Plan, random Random) {
	if !t.applies(&random) {
		return
	}
	changes := [...]struct {
		from    Range
		neutral float64
		apply   func(retouch.Image, float64)
	}{
		{t.Brightness, 1, retouch.Image.Brighten},
		{t.Contrast, 1, retouch.Image.Contrast},
		{t.Saturation, 1, retouch.Image.Saturate},
		{t.Hue, 0, retouch.Image.TurnHue},
	}
	for last := len(changes) - 1; last >= 0; last-- {
		next := random.upTo(last)
		change := changes[next]
		changes[next] = changes[last]
		if change.from == nil {
			continue
		}
		value := random.within(change.from)
		if value != change.neutral {
			p.Pixels(func(m retouch.Image) { change.apply(m, value) })
		}
	}
}
