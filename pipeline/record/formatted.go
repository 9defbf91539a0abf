package record

import (
	"bytes"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

var accountingNegative = regexp.MustCompile(`^(\(\d+([.,]\d+)*\)|\d+([.,]\d+)*-)$`)

// IsFormattedNumber reports whether text is a number as it is shown to people: with either decimal mark, a currency
// or percent sign, full-width digits, or an accountant's brackets or trailing minus.
func IsFormattedNumber(text []byte) bool {
	if bytes.ContainsFunc(text, unicode.IsLetter) {
		return false
	}
	if hasWideDigits(text) {
		text = width.Fold.Bytes(text)
	}
	bare := bytes.TrimFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.Is(unicode.Sc, r) || strings.ContainsRune("()-%", r)
	})
	byPoint, byComma := Readings(bare)
	// Python writes a tuple of one as (1,).
	return (byPoint || byComma) && isDigit(bare[len(bare)-1])
}

func hasWideDigits(text []byte) bool {
	return bytes.ContainsFunc(text, func(r rune) bool { return r >= '０' && r <= '９' })
}
