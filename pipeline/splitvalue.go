package pipeline

import (
	"path"
	"strconv"
	"strings"

	"batchwell/pipeline/listing"
	"batchwell/pipeline/record"
)

// appendSplitValue writes what decides a record's side, so that one value has
// one side in every format and spelling. Users rely on sides: this must not change.
func appendSplitValue(dst []byte, v *record.Value) []byte {
	switch v.Kind {
	case record.File:
		return appendName(dst, v.File.Path)
	case record.Text:
		// The first row decides for a group, which may grow.
		return appendCell(dst, v.Notation, v.Bytes[0])
	}
	numbers := v.Tensor()
	for i := range v.Len() {
		if i > 0 {
			dst = append(dst, 0)
		}
		switch {
		case v.Kind != record.Numbers:
			dst = appendName(dst, string(v.Bytes[i]))
		case v.DType.IsInteger():
			dst = strconv.AppendInt(dst, numbers.Int(i), 10)
		default:
			dst = strconv.AppendFloat(dst, numbers.Float(i), 'f', -1, max(8*v.DType.Size(), 32))
		}
	}
	return dst
}

func appendCell(dst []byte, notation record.Notation, cell []byte) []byte {
	if record.HasSpacedThousands(cell) {
		return appendName(dst, string(cell))
	}
	if whole, ok := notation.Int(cell); ok {
		return strconv.AppendInt(dst, whole, 10)
	}
	if number, ok := notation.Float(cell); ok {
		return strconv.AppendFloat(dst, number, 'f', -1, 64)
	}
	return appendName(dst, string(cell))
}

// appendName writes the ways in which a manifest may name one image as one.
func appendName(dst []byte, name string) []byte {
	if listing.IsImageName(name) {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	name = strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "./")
	// Without its extension, 007.jpg is read as a number.
	if whole, err := strconv.ParseInt(name, 10, 64); err == nil {
		return strconv.AppendInt(dst, whole, 10)
	}
	return append(dst, name...)
}
