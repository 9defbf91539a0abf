// Package batch puts the values of several records together as fixed, padded,
// ragged or packed tensors.
package batch

import (
	"batchwell/pipeline/fault"
	"batchwell/pipeline/tensor"
)

// Batch is what a trainer gets at one step.
type Batch struct {
	Epoch, Index int64
	// Cursor continues the stream after this batch.
	Cursor string
	// Records numbers each served record in file order. If Packed is set, it numbers each piece, padded with -1.
	Records []int64
	// Parts says which part of a mix each of Records belongs to. It is nil outside a mix.
	Parts []int64
	// Packed is nil unless the batch is packed.
	Packed *Packed
	// Filler marks the records or packed rows that only repeat others to fill the batch. It is nil unless the
	// remainder is "pad".
	Filler []bool
	// Features is sorted by name.
	Features []Feature
	// Skipped says why each record that on_error left out is bad.
	Skipped []*fault.Error
}

// Packed says how the rows of a packed batch divide into pieces.
type Packed struct {
	// Pieces is the most that any row has.
	Rows, Pieces int
	// Begun counts the pieces with which a record begins.
	Begun int
	// Segments has each row's piece lengths, padded with 0.
	Segments []int64
}

// Count is the size of the batch's first axis: its records, or its packed rows.
func (b *Batch) Count() int {
	if b.Packed != nil {
		return b.Packed.Rows
	}
	return len(b.Records)
}

// Served counts the batch's records. One that is cut into pieces counts where it begins.
func (b *Batch) Served() int {
	if b.Packed != nil {
		return b.Packed.Begun
	}
	return len(b.Records)
}

// RecordsShape is the shape of Records, Parts and Segments.
func (b *Batch) RecordsShape() tensor.Shape {
	if b.Packed != nil {
		return tensor.Shape{b.Packed.Rows, b.Packed.Pieces}
	}
	return tensor.Shape{len(b.Records)}
}

// Feature is one feature's values for a whole batch. Of text, Data has a View for each element: read it with TextAt.
type Feature struct {
	Name string
	tensor.Tensor
	// Lengths holds each record's true sizes, if the feature has a varying axis.
	Lengths *tensor.Tensor
	// ItemLengths holds each item's true sizes, for lists of lists or of images.
	ItemLengths *tensor.Tensor
	// long has the texts that do not fit their views.
	long [][][]byte
}

// Output describes one record's value of a feature, or one packed row's.
type Output struct {
	DType tensor.DType `json:"dtype"`
	// Shape has -1 for each axis that Lengths reports, and for the axis of a packed row's pieces.
	Shape tensor.Shape `json:"shape"`
	// PadSide is PadLeft if padding comes before the data.
	PadSide string `json:"pad_side,omitempty"`
	// Packed is PackedValues or PackedPieces in a packed batch: what the first axis of Shape counts.
	Packed string `json:"packed,omitempty"`
}

// The values of Output.PadSide and Output.Packed.
const (
	PadLeft      = "left"
	PackedValues = "values"
	PackedPieces = "pieces"
)
