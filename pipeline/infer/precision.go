package infer

import (
	"math"
	"slices"
)

const (
	// A float holds every whole number up to these sizes.
	exactFloat32 = 1 << 24
	exactFloat64 = 1 << 53
	// float32 must resolve a column's range into leastSteps, and merge no more than one in mergedShare of its values.
	leastSteps  = 1 << 10
	mergedShare = 50
	// Numbers closer than roundingNoise of their size, as 0.3 and 0.1 + 0.2 are, count as one.
	roundingNoise = 1e-14
)

// needsFloat64 is true if float32 would round whole numbers, or erase the differences between the values.
func (e *elements) needsFloat64() bool {
	if e.Numbers == 0 && !e.Traits.has(storedInts|storedFloat64) {
		return false
	}
	all := e.numberRange()
	if max(-all.Least, all.Most) > exactFloat32 || float32Blurs(slices.Concat(e.Sample...), all) {
		return true
	}
	// Each place in a list may be a quantity of its own, as in [easting, floor].
	return slices.ContainsFunc(e.Sample, func(values []float64) bool {
		return len(values) > 0 && float32Blurs(values, span[float64]{slices.Min(values), slices.Max(values), true})
	})
}

// float32Blurs judges a sample of numbers that have this range.
func float32Blurs(sample []float64, all span[float64]) bool {
	if !slices.ContainsFunc(sample, func(v float64) bool { return float64(float32(v)) != v }) {
		return false
	}
	size := float32(max(-all.Least, all.Most))
	step := float64(math.Nextafter32(size, math.MaxFloat32) - size)
	if differ(all.Least, all.Most) && all.Most-all.Least < leastSteps*step {
		return true
	}
	return float32Merges(slices.Sorted(slices.Values(sample)))
}

func float32Merges(sorted []float64) bool {
	var distinct, merged int
	for i := 1; i < len(sorted); i++ {
		if !differ(sorted[i-1], sorted[i]) {
			continue
		}
		distinct++
		if float32(sorted[i-1]) == float32(sorted[i]) {
			merged++
		}
	}
	return merged*mergedShare > distinct
}

func differ(low, high float64) bool { return high-low > roundingNoise*max(-low, high) }

func isHuge(whole int64) bool {
	return (whole < -exactFloat64 || whole > exactFloat64) && (whole == math.MaxInt64 || int64(float64(whole)) != whole)
}
