package record

import (
	"bytes"

	"batchwell/pipeline/tensor"
)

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
		return appendWords(items, text)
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

// The bits of byteClasses.
const (
	blankByte = 1 << iota
	commaByte
	semicolonByte
	barByte
)

// byteClasses has no blank beyond ASCII: no-break spaces join what stands around them.
var byteClasses = [256]uint8{
	' ': blankByte, '\t': blankByte, '\r': blankByte, '\n': blankByte, '\v': blankByte, '\f': blankByte,
	',': commaByte, ';': semicolonByte, '|': barByte,
}

// separatorOfNumbers takes a comma last, as it may be a decimal mark.
func (n Notation) separatorOfNumbers(text []byte, dtype tensor.DType) string {
	var seen uint8
	for _, b := range text {
		seen |= byteClasses[b]
	}
	mayBeDecimal := n.decimal == StatedComma || dtype.IsFloat() && n.mark() != '.'
	switch {
	case seen&commaByte != 0 && bytes.Contains(text, []byte(", ")):
		return ","
	case seen&semicolonByte != 0:
		return ";"
	case seen&barByte != 0:
		return "|"
	case seen&blankByte != 0 || mayBeDecimal:
		return " "
	}
	return ","
}

// appendWords splits trimmed text at runs of blanks.
func appendWords(items [][]byte, text []byte) [][]byte {
	start := 0
	for i, b := range text {
		if byteClasses[b] != blankByte {
			continue
		}
		if i > start {
			items = append(items, text[start:i])
		}
		start = i + 1
	}
	return append(items, text[start:])
}
