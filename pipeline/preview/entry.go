package preview

import (
	"fmt"
	"slices"

	"batchwell/pipeline/batch"
	"batchwell/pipeline/tensor"
)

// entry is one record of a batch, or one piece of a packed row.
type entry struct {
	// at is its place in the batch's Records.
	at int
	// row is its place on the batch's first axis. A piece has length values there, from start on.
	row, start, length int
}

func entriesOf(b *batch.Batch) []entry {
	var entries []entry
	start := 0
	for at := range b.Records {
		if b.Packed == nil {
			entries = append(entries, entry{at: at, row: at})
			continue
		}
		if at%b.Packed.Pieces == 0 {
			start = 0
		}
		length := int(b.Packed.Segments[at])
		if length > 0 {
			entries = append(entries, entry{at, at / b.Packed.Pieces, start, length})
		}
		start += length
	}
	return entries
}

// name gives the record's number, after its part's in a mix.
func (e entry) name(b *batch.Batch) string {
	if b.Parts != nil {
		return fmt.Sprintf("part %d #%d", b.Parts[e.at], b.Records[e.at])
	}
	return fmt.Sprint("#", b.Records[e.at])
}

// valuesOf gives each entry's value of a feature.
func (v *Viewer) valuesOf(f *feature, b *batch.Batch, entries []entry) []array {
	if len(entries) == 0 {
		return nil
	}
	served := &b.Features[f.column]
	values := make([]array, len(entries))
	if f.output.Packed == batch.PackedValues {
		strides := stridesOf(served.Shape)
		for i, e := range entries {
			shape := slices.Concat(tensor.Shape{e.length}, served.Shape[2:])
			offset := e.row*strides[0] + e.start*strides[1]
			values[i] = array{data: served, offset: offset, shape: shape, padded: shape, strides: strides[1:]}
		}
		return values
	}
	all := v.split(f, served, entries[len(entries)-1].at+1)
	for i, e := range entries {
		values[i] = all[e.at]
	}
	return values
}

// ofEntry turns the description of a packed row into that of one piece.
func ofEntry(output batch.Output) batch.Output {
	switch output.Packed {
	case batch.PackedValues:
		output.Shape = slices.Concat(tensor.Shape{tensor.Varying}, output.Shape[1:])
	case batch.PackedPieces:
		output.Shape = output.Shape[1:]
	}
	return output
}
