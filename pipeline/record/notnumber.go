package record

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/tensor"
)

const (
	listHint  = `for a list, use "shape": [-1]`
	plainHint = `save the column as plain numbers, or use "dtype": "string"`
)

var numberWithUnit = regexp.MustCompile(`^[-+(]?(\p{Sc}\p{Zs}?-?[\d.,\p{Zs}]+|[\d.,\p{Zs}]+[\p{Sc}%])\)?$`)

// WhyNot says why Int or Float refused text, and what to change.
func (n Notation) WhyNot(text []byte) *fault.Error { return n.WhyNotIn(true, text) }

// WhyNotIn is WhyNot for text that may not be a table's, and so has no options of one.
func (n Notation) WhyNotIn(table bool, text []byte) *fault.Error {
	text = bytes.TrimSpace(text)
	quoted := fault.Quote(text)
	if n.MissingNumber(text) {
		return fault.Content("missing_value", "expected a number, found the missing value %s", quoted).
			WithHint(`give the feature a "default"`)
	}
	if _, ok := n.Float(text); ok {
		return fault.Content("not_an_integer", "expected a whole number that fits in 64 bits, found %s", quoted).
			WithHint(`use a float "dtype", such as float32%s`, orAsList(text))
	}
	cause, hint := n.diagnose(text)
	if !table && strings.Contains(hint, "csv.") {
		hint = `use "dtype": "string", or a "vocabulary" to give each text an id`
	}
	return fault.Content("not_a_number", "expected a number, found %s%s", quoted, cause).WithHint("%s", hint)
}

func (n Notation) diagnose(text []byte) (cause, hint string) {
	_, byPoint := statedPoint.Float(text)
	_, byComma := statedComma.Float(text)
	_, isBool := n.Bool(text)
	_, wellFormed := n.standardize(nil, text)
	switch {
	case byPoint && byComma:
		return ", whose mark may start a fraction or group thousands",
			`set csv.decimal to the mark that starts fractions, "." or ","; the other then groups thousands` +
				orAsList(text)
	case byComma:
		return ", which is written with a decimal comma or with points between thousands",
			`set csv.decimal to "," if all numbers are written so, or correct the cell` + orAsList(text)
	case byPoint:
		return ", which is written with a decimal point or with commas between thousands",
			`set csv.decimal to "." if all numbers are written so, or correct the cell` + orAsList(text)
	case wellFormed:
		return ", which is too large for float64", "correct the cell, or list it in csv.missing"
	case numberWithUnit.Match(text):
		return ", which has a currency or percent sign", plainHint
	case hasWideDigits(text) && IsFormattedNumber(text):
		return ", which has full-width digits", plainHint
	case isBool:
		return "", `use "dtype": "bool"`
	case isListOfNumbers(text):
		return ", which is a list of numbers", listHint + withSeparator(text)
	case accountingNegative.Match(text):
		return ", which may be an accountant's negative number", plainHint
	}
	return "", `use "dtype": "string" or a "vocabulary" for text; if it marks a missing value, list it in csv.missing`
}

// orAsList is the end of a hint for text that may be one number or several integers.
func orAsList(text []byte) string {
	if bytes.Contains(text, []byte(".")) || !isListOfNumbers(text) {
		return ""
	}
	return "; " + listHint + withSeparator(text)
}

// withSeparator names the separator where a comma could be taken for a decimal mark.
func withSeparator(text []byte) string {
	if IsList(text) || !bytes.Contains(text, []byte(",")) || bytes.ContainsAny(text, " ;|") {
		return ""
	}
	return ` and "separator": ","`
}

func isListOfNumbers(text []byte) bool {
	// A message needs no proof for all of a long list.
	const enough = 1 << 10
	if len(text) > enough {
		text = bytes.TrimLeft(text[:enough], "[(")
		text = bytes.TrimRight(text, " ,;|+-.eE")
	}
	items := Plain.SplitList(nil, text, "", tensor.Float64)
	return len(items) > 1 && !slices.ContainsFunc(items, isNoNumber) && !HasSpacedThousands(text)
}

func isNoNumber(text []byte) bool {
	_, ok := Plain.Float(text)
	return !ok
}
