package transform

import (
	"cmp"

	"batchwell/internal/form"
)

// Chance is the key of a transform that applies only at times.
type Chance struct {
	P *float64 `json:"p,omitempty"`
}

func (h *Chance) complete(c Checker, unset float64) {
	h.P = cmp.Or(h.P, &unset)
	c.Require(*h.P >= 0 && *h.P <= 1, "p", "must be from 0 to 1", "it is the chance that the transform applies")
}

func (h *Chance) applies(random *Random) bool { return random.unit() < *h.P }

// Levels is the key "fill": a level from 0 to 255, for all channels or for each.
type Levels = form.OneOrMore[int]

// completeFill makes it black if there is none.
func completeFill(c Checker, fill *Levels) {
	if *fill == nil {
		*fill = Levels{0}
	}
	c.OneOrEach("fill", len(*fill))
	for _, level := range *fill {
		c.Require(0 <= level && level <= 255, "fill", "must be from 0 to 255",
			"it is a pixel value, also for float images")
	}
}

// colourOf gives the last level to the channels that have none. With no levels it is black.
func colourOf(levels []int) (colour Colour) {
	if len(levels) == 0 {
		return colour
	}
	for channel := range colour {
		colour[channel] = uint8(levels[min(channel, len(levels)-1)])
	}
	return colour
}

// Range is [low, high]. Each key says what one number stands for.
type Range = form.OneOrMore[float64]

// isRange says whether r is [low, high], from least to most.
func isRange(r []float64, least, most float64) bool {
	return len(r) == 2 && least <= r[0] && r[0] <= r[1] && r[1] <= most
}

func isPositiveRange(r []float64) bool { return len(r) == 2 && 0 < r[0] && r[0] <= r[1] }

// aroundZero reads one number x as [-x, x].
func aroundZero(r Range) Range {
	if len(r) == 1 {
		return Range{0 - r[0], r[0]}
	}
	return r
}

// orElse gives the default of a list that was left out.
func orElse(given []float64, unset ...float64) []float64 {
	if given == nil {
		return unset
	}
	return given
}
