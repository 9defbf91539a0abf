package record

import (
	"encoding/binary"
)

// A row is a record's values as bytes: the version, their count, and for each its kind,
// its elements and how they nest. Counts and sizes are varints.

// rowVersion must rise when the bytes of a row change their meaning.
const rowVersion = 1

// Size is the number of bytes in the elements.
func (v *Value) Size() int {
	size := 0
	switch v.Kind {
	case Numbers:
		size = len(v.Data)
	case Bytes, Text:
		for _, element := range v.Bytes {
			size += len(element)
		}
	}
	return size
}

// AppendRow appends values, none of which may be a File, as ParseRow reads them.
func AppendRow(row []byte, values []Value) []byte {
	row = append(row, rowVersion)
	row = appendCount(row, len(values))
	for i := range values {
		row = appendValue(row, &values[i])
	}
	return row
}

func appendValue(row []byte, v *Value) []byte {
	row = append(row, byte(v.Kind))
	switch v.Kind {
	case Missing:
		return row
	case Numbers:
		row = append(row, byte(v.DType))
		row = appendBytes(row, v.Data)
	case Bytes:
		row = appendList(row, v.Bytes, appendBytes)
	case Text:
		row = appendList(row, v.Bytes, appendBytes)
		row = appendList(row, v.Verbatim, appendBytes)
		row = appendNotation(row, v.Notation)
	case File:
		panic("a row cannot hold a file")
	}
	row = appendList(row, v.Offsets, appendCounts)
	row = appendCounts(row, v.Shape)
	return appendList(row, v.Valid, appendFlag)
}

func appendNotation(row []byte, notation Notation) []byte {
	decimal, missing := notation.Settings()
	row = append(row, byte(decimal))
	row = appendFlag(row, missing != nil)
	return appendList(row, missing, func(row []byte, marker string) []byte { return appendBytes(row, []byte(marker)) })
}

func appendList[T any](row []byte, list []T, appendOne func([]byte, T) []byte) []byte {
	row = appendCount(row, len(list))
	for _, element := range list {
		row = appendOne(row, element)
	}
	return row
}

func appendCount(row []byte, count int) []byte { return binary.AppendUvarint(row, uint64(count)) }

func appendCounts(row []byte, counts []int) []byte { return appendList(row, counts, appendCount) }

func appendBytes(row, data []byte) []byte { return append(appendCount(row, len(data)), data...) }

func appendFlag(row []byte, flag bool) []byte {
	if flag {
		return append(row, 1)
	}
	return append(row, 0)
}
