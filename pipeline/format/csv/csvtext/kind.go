package csvtext

import (
	"bytes"
	"unicode"

	"batchwell/pipeline/record"
)

// kind is what a cell looks like, as evidence of a table's layout.
type kind uint8

const (
	empty  kind = iota
	marker      // of a missing value, or punctuation alone
	number
	figures // digits and no letters: a date, a price
	fileName
	boolean
	coded // letters and digits
	words
	kindCount
)

var fileExtensions = []string{
	"jpg", "jpeg", "png", "gif", "bmp", "tif", "tiff", "webp", "ppm", "pgm",
	"wav", "flac", "mp3", "mp4", "npy", "dcm", "txt",
}

// nameWords are common in headers and rare as values.
var nameWords = []string{
	"id", "index", "key", "name", "names", "file", "filename", "filepath", "path", "url",
	"image", "images", "img", "imageid", "mask", "label", "labels", "class", "category", "target",
	"type", "tag", "tags", "split", "value", "text", "sentence", "title", "caption", "description",
	"comment", "review", "question", "answer", "prompt", "response", "input", "output", "source", "date",
	"country", "city", "col", "column", "feature",
}

func kindOf(cell []byte) kind {
	if len(cell) == 0 {
		return empty
	}
	if byPoint, byComma := record.Readings(cell); byPoint || byComma {
		return number
	}
	if record.Plain.MissingNumber(cell) {
		return marker
	}
	if _, isInfinite := record.Plain.Float(cell); isInfinite {
		return number
	}
	if dot := bytes.LastIndexByte(cell, '.'); dot > 0 && record.IsAnyOf(cell[dot+1:], fileExtensions) {
		return fileName
	}
	if _, ok := record.Plain.Bool(cell); ok {
		return boolean
	}
	hasLetters := bytes.ContainsFunc(cell, unicode.IsLetter)
	hasDigits := bytes.ContainsFunc(cell, unicode.IsDigit)
	switch {
	case hasLetters && hasDigits:
		return coded
	case hasLetters:
		return words
	case hasDigits:
		return figures
	}
	return marker
}

// kindIn also knows the spec's own markers of a missing value.
func kindIn(cell []byte, notation record.Notation) kind {
	if len(cell) > 0 && notation.MissingString(cell) {
		return marker
	}
	return kindOf(cell)
}

// isTyped is true for the kinds that no column's name has.
func (k kind) isTyped() bool { return k >= number && k <= boolean }

// isUsualName reports whether the cell is a name such as label or image_id, but not such as image_17.
func isUsualName(cell []byte) bool {
	parts := bytes.FieldsFunc(cell, func(r rune) bool { return r == '_' || r == ' ' || r == '-' })
	return len(parts) > 0 && len(parts) <= 2 && record.IsAnyOf(parts[len(parts)-1], nameWords)
}
