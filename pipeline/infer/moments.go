package infer

import (
	"math"
	"strconv"
)

// A mean and a deviation are given to this many digits of the deviation. Later ones depend on the order of summing.
const reportedDigits = 9

// moments sums numbers' distances from the first of them, so that large ones that lie close keep their deviation.
type moments struct{ Count, Origin, Sum, Squares float64 }

func (m *moments) add(value float64) {
	if m.Count == 0 {
		m.Origin = value
	}
	distance := value - m.Origin
	m.Count++
	m.Sum += distance
	m.Squares += distance * distance
}

func (m *moments) merge(other moments) {
	if other.Count == 0 {
		return
	}
	if m.Count == 0 {
		m.Origin = other.Origin
	}
	shift := other.Origin - m.Origin
	m.Count += other.Count
	m.Sum += other.Sum + other.Count*shift
	m.Squares += other.Squares + shift*(2*other.Sum+other.Count*shift)
}

// describe gives the mean and the population's deviation, or nil if there are no numbers or their squares overflow.
func (m *moments) describe() (mean, deviation *float64) {
	offset := m.Sum / m.Count
	spread := math.Sqrt(max(m.Squares/m.Count-offset*offset, 0))
	if math.IsNaN(spread) || math.IsInf(spread, 0) {
		return nil, nil
	}
	if spread == 0 {
		return new(m.Origin), &spread
	}
	return new(rounded(m.Origin+offset, spread)), new(rounded(spread, spread))
}

func rounded(value, spread float64) float64 {
	digits := reportedDigits + math.Floor(math.Log10(math.Abs(value))) - math.Floor(math.Log10(spread))
	if digits < 1 {
		return 0
	}
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', int(digits), 64), 64) // It is a number's own text.
	return value
}
