package record

import (
	"bytes"
	"slices"

	"batchwell/pipeline/tensor"
)

// blanks leaves out the no-break spaces, which join what stands around them.
const blanks = " \t\r\n\v\f"

// SplitList appends the items of the list that text spells, to be read as dtype. An empty item is a gap.
//
// A list in brackets needs no separator, and nor does one of numbers. The separator " " is any run of blanks.
func (n Notation) SplitList(items [][]byte, text []byte, separator string, dtype tensor.DType) [][]byte {
	text = bytes.TrimSpace(text)
	if len(text) == 0 {
		return items
	}
	anyItems := !dtype.IsText() || separator == "," && text[0] == '['
	if listed, ok := appendBracketed(items, text, anyItems); ok {
		return listed
	}
	if separator == "" && !dtype.IsText() {
		separator = n.separatorOfNumbers(text, dtype)
	}
	switch separator {
	case "":
		return append(items, text)
	case " ":
		return slices.AppendSeq(items, bytes.FieldsFuncSeq(text, isBlank))
	}
	for item := range bytes.SplitSeq(text, []byte(separator)) {
		items = append(items, bytes.TrimSpace(item))
	}
	return items
}

// IsList reports whether text is a list of strings or numbers as JSON, Python or NumPy writes it.
func IsList(text []byte) bool {
	_, ok := appendBracketed(nil, bytes.TrimSpace(text), false)
	return ok
}

// separatorOfNumbers takes a comma last, as it may be a decimal mark.
func (n Notation) separatorOfNumbers(text []byte, dtype tensor.DType) string {
	mayBeDecimal := n.decimal == StatedComma || dtype.IsFloat() && n.mark() != '.'
	switch {
	case bytes.Contains(text, []byte(", ")):
		return ","
	case bytes.Contains(text, []byte(";")):
		return ";"
	case bytes.Contains(text, []byte("|")):
		return "|"
	case mayBeDecimal || bytes.ContainsAny(text, blanks):
		return " "
	}
	return ","
}

func isBlank(r rune) bool { return r == ' ' || r >= '\t' && r <= '\r' }
