package tensor

import "math"

// JSON has no number for these floats, so specs and responses hold their names as strings.
const (
	NaNName              = "NaN"
	InfinityName         = "Infinity"
	NegativeInfinityName = "-Infinity"
)

// NonFiniteName gives the name of NaN or an infinity, and "" for any other value.
func NonFiniteName(value float64) string {
	switch {
	case math.IsNaN(value):
		return NaNName
	case value > math.MaxFloat64:
		return InfinityName
	case value < -math.MaxFloat64:
		return NegativeInfinityName
	}
	return ""
}

// ParseNonFinite is the inverse of NonFiniteName.
func ParseNonFinite(name string) (value float64, ok bool) {
	switch name {
	case NaNName:
		return math.NaN(), true
	case InfinityName:
		return math.Inf(1), true
	case NegativeInfinityName:
		return math.Inf(-1), true
	}
	return 0, false
}
