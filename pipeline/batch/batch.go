// Package batch puts the values of several records together as fixed, padded
// or ragged tensors.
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
	// Records numbers each served record in file order.
	Records []int64
	// Filler marks the records that only repeat others to fill the batch. It is nil unless the remainder is "pad".
	Filler []bool
	// Features is sorted by name.
	Features []Feature
	// Skipped says why each record that on_error left out is bad.
	Skipped []*fault.Error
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

// Output describes one record's value of a feature.
type Output struct {
	DType tensor.DType `json:"dtype"`
	// Shape has -1 for each axis that Lengths reports.
	Shape tensor.Shape `json:"shape"`
}
