// Package record says what a record is, whatever its format: a Source is a
// numbered list of records, and a record has a Value under each of its keys.
package record

import (
	"image"

	"batchwell/pipeline/spec"
	"batchwell/pipeline/storage"
	"batchwell/pipeline/tensor"
)

// Kind says which fields of a Value hold its elements. The others may hold anything.
type Kind uint8

// The kinds.
const (
	// Missing is an absent key, or null.
	Missing Kind = iota
	// Numbers are in Data, as DType.
	Numbers
	// Bytes are strings that the format has typed as such, in Bytes.
	Bytes
	// Text is untyped, such as a table's cell, and is in Bytes. Notation reads numbers from it.
	Text
	// File is a file that has not been read yet.
	File
)

// Value is what a record holds under one key: elements, end to end, and how they nest.
// With neither Offsets nor Shape they are a flat run, which any shape of that count fits.
type Value struct {
	Kind Kind

	DType    tensor.DType
	Data     []byte
	Bytes    [][]byte
	Notation Notation
	File     storage.Info
	// Verbatim is Text with the spaces that the file has around each element. It is empty if Bytes says the same.
	Verbatim [][]byte

	// Offsets has a level for each axis of nested lists, outermost first. List i of a level
	// holds the items from level[i] to level[i+1] of the next, or of the elements.
	// So [[1], [2, 3]] has {{0, 2}, {0, 1, 3}}.
	Offsets [][]int
	// Shape stands in place of Offsets for an array whose format states its sizes.
	Shape tensor.Shape
	// Valid is false for each element that is null. It is empty if none is.
	Valid []bool
	// Frame is the size of the image that coordinates refer to, if the files state it. A row does not keep it.
	Frame image.Point
}

// Entry is one of a record's keys with its value.
type Entry struct {
	Key   spec.Key
	Value Value
	// Depth counts the keys on a path into documents, whose fields may differ from record to record. Else it is 0.
	Depth int
	// Problem is why a reader bound to this key, or to a path into it, would refuse the record.
	Problem error
}

// Len is the number of elements.
func (v *Value) Len() int {
	switch v.Kind {
	case Numbers:
		return len(v.Data) / v.DType.Size()
	case Bytes, Text:
		return len(v.Bytes)
	case File:
		return 1
	}
	return 0
}

// Tensor views the elements of a value of Numbers.
func (v *Value) Tensor() tensor.Tensor { return tensor.Tensor{DType: v.DType, Data: v.Data} }

// Nested is true for a list of lists.
func (v *Value) Nested() bool { return len(v.Offsets) > 1 }

// AppendCounts appends the number of items in each list of a level.
func (v *Value) AppendCounts(dst []int, level int) []int {
	offsets := v.Offsets[level]
	for i := 1; i < len(offsets); i++ {
		dst = append(dst, offsets[i]-offsets[i-1])
	}
	return dst
}
