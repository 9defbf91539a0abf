package transform

import (
	"encoding/json"
	"errors"
	"image"
	"math"
)

// RandomErasing overwrites a rectangle of the output, after mean and std. Its share of the area is
// drawn from Scale, and its aspect (height over width) from Ratio.
type RandomErasing struct {
	Chance
	Scale []float64     `json:"scale,omitempty"`
	Ratio []float64     `json:"ratio,omitempty"`
	Value *ErasingValue `json:"value,omitempty"`
}

// ErasingValue is a number for all channels or one for each, or else the word "random".
type ErasingValue struct {
	numbers Range
	word    string
}

// UnmarshalJSON implements json.Unmarshaler.
func (v *ErasingValue) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &v.word)
	}
	if json.Unmarshal(data, &v.numbers) != nil {
		return errors.New(`expected a number, a list of numbers or "random"`)
	}
	return nil
}

// MarshalJSON implements json.Marshaler.
func (v *ErasingValue) MarshalJSON() ([]byte, error) {
	if v.numbers == nil {
		return json.Marshal(v.word)
	}
	return json.Marshal(v.numbers)
}

// Name implements Transform.
func (*RandomErasing) Name() string { return "random_erasing" }

// Complete implements Transform.
func (t *RandomErasing) Complete(c Checker) {
	t.complete(c, 0.5)
	t.Scale = orElse(t.Scale, 0.02, 0.33)
	c.Require(isRange(t.Scale, 0, 1), "scale", "must be [low, high] with 0 <= low <= high <= 1",
		"the default is [0.02, 0.33]")
	t.Ratio = orElse(t.Ratio, 0.3, 3.3)
	c.Require(isPositiveRange(t.Ratio), "ratio", "must be [low, high] with 0 < low <= high",
		"the default is [0.3, 3.3]")
	if t.Value == nil {
		t.Value = &ErasingValue{numbers: Range{0}}
	}
	if t.Value.numbers == nil {
		c.Require(t.Value.word == "random", "value", `must be a number, one for each channel, or "random"`,
			"the default is 0")
		c.Require(c.IsFloat(), "value", `can be "random", which is standard normal noise, only for a float image`,
			`give a level from 0 to 255, or use "dtype": "float32"`)
		return
	}
	c.OneOrEach("value", len(t.Value.numbers))
	for _, value := range t.Value.numbers {
		c.Require(c.IsFloat() || value == min(max(math.Trunc(value), 0), 255), "value",
			"must be a whole number from 0 to 255 for a uint8 image", `use "dtype": "float32" for other values`)
	}
}

// Traits implements Transform.
func (*RandomErasing) Traits() Traits { return Traits{Random: true, Last: true} }

// Plan implements Transform. As torchvision, it gives up after ten rectangles that do not fit.
func (t *RandomErasing) Plan(p *Plan, random Random) {
	if !t.applies(&random) {
		return
	}
	size := p.Size()
	for range 10 {
		pixels := float64(size.X*size.Y) * random.within(t.Scale)
		aspect := random.logUniform(t.Ratio[0], t.Ratio[1])
		patch := image.Pt(round(math.Sqrt(pixels/aspect)), round(math.Sqrt(pixels*aspect)))
		if patch.X < size.X && patch.Y < size.Y {
			area := image.Rectangle{Max: patch}.Add(random.corner(size.Sub(patch)))
			p.Erase(&Patch{Area: area, Values: t.Value.numbers, Noise: random})
			return
		}
	}
}
