package record

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	// numberSpace keeps the text of any usual number off the heap.
	numberSpace = 48
	// thousandsSpaces group digits whatever the decimal mark: the plain, no-break, figure,
	// thin and narrow no-break spaces, and the apostrophes of Swiss usage.
	thousandsSpaces = " \u00a0\u2007\u2009\u202f'\u2019"
	minusSign       = "\u2212"
)

var (
	notFinite = []string{"inf", "+inf", "-inf", "infinity", "+infinity", "-infinity", "nan"}

	statedPoint = NewNotation(StatedPoint, nil)
	statedComma = NewNotation(StatedComma, nil)
)

// Readings reports whether text is a number with a decimal point, and with a decimal comma.
func Readings(text []byte) (byPoint, byComma bool) {
	var space [numberSpace]byte
	_, byPoint = statedPoint.standardize(space[:0], text)
	_, byComma = statedComma.standardize(space[:0], text)
	return byPoint, byComma
}

// HasSpacedThousands reports whether text is a number such as 52 000 or 1'250.75.
func HasSpacedThousands(text []byte) bool {
	text = bytes.TrimSpace(text)
	if !bytes.ContainsAny(text, thousandsSpaces) {
		return false
	}
	byPoint, byComma := Readings(text)
	return byPoint || byComma
}

func (n Notation) anyInt(text []byte) (int64, bool) {
	var space [numberSpace]byte
	standard, ok := n.standardize(space[:0], text)
	if !ok {
		return 0, false
	}
	return wholeNumber(standard)
}

// anyFloat reads every form of number, whether or not it marks a missing one.
func (n Notation) anyFloat(text []byte) (float64, bool) {
	var space [numberSpace]byte
	standard, ok := n.standardize(space[:0], text)
	if !ok {
		standard = bytes.TrimSpace(text)
		if !IsAnyOf(standard, notFinite) {
			return 0, false
		}
	}
	number, err := strconv.ParseFloat(string(standard), 64)
	return number, err == nil
}

// standardize appends the number in text to dst as strconv reads it.
func (n Notation) standardize(dst, text []byte) ([]byte, bool) {
	text = bytes.TrimSpace(text)
	unsigned := trimSign(text)
	dst = append(dst, text[:len(text)-len(unsigned)]...)
	if bytes.HasPrefix(text, []byte(minusSign)) {
		unsigned = text[len(minusSign):]
		dst = append(dst, '-')
	}
	mark, ok := n.markIn(unsigned)
	if !ok {
		return nil, false
	}
	whole, rest := cutDigits(unsigned)
	dst = append(dst, whole...)
	if startsThousands(whole) {
		dst, rest = appendThousands(dst, rest, n.thousandsMark(rest))
	}
	var fraction []byte
	if len(rest) > 0 && rest[0] == mark {
		fraction, rest = cutDigits(rest[1:])
		dst = append(dst, '.')
		dst = append(dst, fraction...)
	}
	switch {
	case len(whole)+len(fraction) == 0:
		return nil, false
	case len(rest) == 0:
		return dst, true
	case rest[0]|0x20 != 'e' || !IsInteger(rest[1:]):
		return nil, false
	}
	dst = append(dst, 'e')
	return append(dst, rest[1:]...), true
}

// markIn returns the decimal mark of an unsigned number, unless it has two readings.
func (n Notation) markIn(number []byte) (mark byte, ok bool) {
	switch {
	case n.decimal != Either:
		return n.mark(), true
	case hasTwoReadings(number):
		return 0, false
	case bytes.IndexByte(number, ',') >= 0:
		return ',', true
	}
	return '.', true
}

// thousandsMark returns the first character of text if it may stand between thousands.
func (n Notation) thousandsMark(text []byte) []byte {
	first, size := utf8.DecodeRune(text)
	isOtherMark := n.decimal == StatedPoint && first == ',' || n.decimal == StatedComma && first == '.'
	if isOtherMark || strings.ContainsRune(thousandsSpaces, first) {
		return text[:size]
	}
	return nil
}

// appendThousands moves to dst each group of three digits that follows the mark.
func appendThousands(dst, text, mark []byte) (digits, rest []byte) {
	for len(mark) > 0 && bytes.HasPrefix(text, mark) {
		group, after := cutDigits(text[len(mark):])
		if len(group) != 3 {
			break
		}
		dst = append(dst, group...)
		text = after
	}
	return dst, text
}

// hasTwoReadings reports whether the mark in an unsigned number such as 1.234
// may as well group thousands as start a fraction.
func hasTwoReadings(number []byte) bool {
	whole, rest := cutDigits(number)
	if !startsThousands(whole) || len(rest) != 4 || rest[0] != '.' && rest[0] != ',' {
		return false
	}
	group, _ := cutDigits(rest[1:])
	return len(group) == 3
}

func startsThousands(digits []byte) bool {
	return len(digits) > 0 && len(digits) <= 3 && digits[0] != '0'
}
