package record

import (
	"bytes"
	"math"
	"slices"
	"strings"
)

// Decimal says how text writes fractions.
type Decimal uint8

// The decimal conventions. Indexes store their numbers.
const (
	// Point and Comma were told from the text, and do not take the other mark between thousands.
	Point Decimal = iota
	Comma
	// Either takes both marks, but no number such as 1.234 that has two readings.
	Either
	// StatedPoint and StatedComma come from the spec, so the other mark can only group thousands.
	StatedPoint
	StatedComma
)

var usualMissing = []string{"na", "n/a", "#n/a", "#na", "<na>", "nan", "-nan", "null", "none", "?", `\n`}

// decimalMarks has the mark that needs no second look, or a digit if none is.
var decimalMarks = [...]byte{Point: '.', Comma: ',', Either: '0', StatedPoint: '.', StatedComma: ','}

// Notation says how Text writes numbers, missing values and lists.
type Notation struct {
	decimal Decimal
	// missing is nil for the usual markers.
	missing *markers
}

// markers is the spec's own list of missing values, and the numbers among them.
type markers struct {
	texts   []string
	numbers []float64
}

// Plain reads text that is not from a table. It is the zero value.
var Plain Notation

// NewNotation takes the spec's markers of a missing value, or nil for the usual ones.
func NewNotation(decimal Decimal, missing []string) Notation {
	n := Notation{decimal: decimal}
	if missing == nil {
		return n
	}
	n.missing = &markers{texts: make([]string, len(missing))}
	for i, marker := range missing {
		n.missing.texts[i] = strings.TrimSpace(marker)
		if number, ok := n.anyFloat([]byte(marker)); ok {
			n.missing.numbers = append(n.missing.numbers, number)
		}
	}
	return n
}

// Settings returns the arguments of NewNotation that give n. The caller must not change them.
func (n Notation) Settings() (decimal Decimal, missing []string) {
	if n.missing == nil {
		return n.decimal, nil
	}
	return n.decimal, n.missing.texts
}

func (n Notation) mark() byte { return decimalMarks[n.decimal] }

// MissingNumber reports whether text is empty or marks a missing number.
func (n Notation) MissingNumber(text []byte) bool {
	if len(text) > 0 && n.missing == nil && isDigit(text[0]) {
		return false
	}
	text = bytes.TrimSpace(text)
	switch {
	case len(text) == 0:
		return true
	case n.missing == nil:
		return IsAnyOf(text, usualMissing)
	case n.MissingString(text):
		return true
	case len(n.missing.numbers) == 0:
		return false
	}
	number, ok := n.anyFloat(text)
	return ok && slices.Contains(n.missing.numbers, number)
}

// MissingString reports whether text is one of the spec's own markers.
func (n Notation) MissingString(text []byte) bool {
	return n.missing != nil && slices.ContainsFunc(n.missing.texts, func(marker string) bool {
		return marker == string(text)
	})
}

// Int reads a whole number exactly, also one written as 3.0 or 1e3.
func (n Notation) Int(text []byte) (int64, bool) {
	if n.missing != nil && n.MissingNumber(text) {
		return 0, false
	}
	digits, scale, sign, ok := shortDecimal(text, n.mark())
	if !ok || digits > math.MaxInt64 {
		return n.anyInt(text)
	}
	if scale > 0 {
		if digits%powersOfTen[scale] != 0 {
			return 0, false
		}
		digits /= powersOfTen[scale]
	}
	return int64(digits^-sign) + int64(sign), true
}

// Float reads a number, rounded as strconv rounds it.
func (n Notation) Float(text []byte) (float64, bool) {
	if n.missing != nil && n.MissingNumber(text) {
		return 0, false
	}
	digits, scale, sign, ok := shortDecimal(text, n.mark())
	var magnitude float64
	switch {
	case !ok && n.MissingNumber(text):
		return 0, false
	case !ok:
		return n.anyFloat(text)
	case digits >= 1<<53:
		magnitude = longQuotient(digits, powersOfTen[scale])
	case scale > 0:
		// Both operands are exact, so the division rounds once, correctly.
		magnitude = float64(int64(digits)) / floatPowersOfTen[scale]
	default:
		magnitude = float64(int64(digits))
	}
	return math.Float64frombits(math.Float64bits(magnitude) | sign<<63), true
}

// Bool reads true or false, in any case.
func (n Notation) Bool(text []byte) (value, ok bool) {
	text = bytes.TrimSpace(text)
	value = bytes.EqualFold(text, []byte("true"))
	return value, value || bytes.EqualFold(text, []byte("false"))
}

// IsAnyOf reports whether text is one of these ASCII words, in any case.
func IsAnyOf(text []byte, words []string) bool {
	for _, word := range words {
		if len(word) == len(text) && strings.EqualFold(word, string(text)) {
			return true
		}
	}
	return false
}
