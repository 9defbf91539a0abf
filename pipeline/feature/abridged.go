package feature

import (
	"context"
	"errors"
	"slices"

	"batchwell/pipeline/batch"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/picture"
	"batchwell/pipeline/record"
)

// An abridged record is a row of the extractor's values, less the bytes of its images.
// While those images are cached, it stands in for a record hundreds of times its size.

// Recalls is true if the records contain their images, so that abridging them saves reading.
func (x *Extractor) Recalls() bool {
	schema := x.data.Schema()
	return slices.Contains(x.set.inlineImage, true) && !schema.Table && !schema.HasFiles
}

// Abridge returns the record that was extracted last, without its images' bytes.
// It gives nil if the rest is larger than about most bytes.
func (x *Extractor) Abridge(most int) []byte {
	values := slices.Clone(x.fields)
	size := 0
	for i := range values {
		v := &values[i]
		if x.set.inlineImage[i] && v.Size() > 0 && !holdsOutlines(v) {
			v.Kind = record.Bytes
			v.Bytes = make([][]byte, len(v.Bytes))
		}
		size += v.Size() + v.Len()
	}
	if size > most {
		return nil
	}
	return record.AppendRow(nil, values)
}

// Recall is Extract for what Abridge returned. If it reports neither a hit nor an error, read the record.
func (x *Extractor) Recall(
	ctx context.Context, row []byte, number int64, columns []batch.Column, slot int,
) (hit bool, err error) {
	x.abridged, err = record.ParseRow(x.abridged, row)
	if errors.Is(err, record.ErrBadRow) || len(x.abridged) != len(x.set.Keys) {
		return false, nil
	}
	if err := x.data.Verify(ctx, number); err != nil {
		return false, err
	}
	x.ctx = ctx
	x.number = number
	x.recalled = true
	x.fields = x.abridged
	err = x.fill(columns, slot)
	if err == nil {
		return true, nil
	}
	// Only the record's reader can say where a fault of its content lies.
	problem := fault.From(err)
	if errors.Is(err, picture.ErrNotCached) || problem.Kind == fault.BadData || problem.Skippable {
		return false, nil
	}
	return false, err
}
