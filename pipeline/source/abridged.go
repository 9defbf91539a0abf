package source

import (
	"context"
	"slices"
	"strconv"

	"batchwell/pipeline/example"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/format/tfrecord"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

// An abridged record is an Example that has a Reader's values under their
// positions, less the bytes of its images. While those images are cached, it
// stands in for a record that is hundreds of times its size.

// placeholder keeps an image's place. It is not empty, which could mean missing.
var placeholder = []byte{0}

// Abridge writes the values of the last Parse, leaving out the bytes of the keys marked in omit.
func (r *Reader) Abridge(omit []bool) []byte {
	context, lists := map[string]any{}, map[string][]any{}
	for i, v := range r.values {
		if omit[i] {
			v.Bytes = slices.Repeat([][]byte{placeholder}, len(v.Bytes))
		}
		switch name := strconv.Itoa(i); {
		case v.Kind == record.Missing:
		case v.Nested():
			from := 0
			for _, count := range v.AppendCounts(nil, 1) {
				lists[name], from = append(lists[name], sliceOf(&v, from, from+count)), from+count
			}
		default:
			context[name] = sliceOf(&v, 0, v.Len())
		}
	}
	return example.MarshalSequence(context, lists)
}

func sliceOf(v *record.Value, from, to int) any {
	switch {
	case v.Kind == record.Numbers && v.DType.IsInteger():
		return tensor.View[int64](v.Data)[from:to]
	case v.Kind == record.Numbers:
		return tensor.View[float32](v.Data)[from:to]
	}
	return v.Bytes[from:to]
}

type abridging struct{ record.Source }

// Reader can stand a cached row in for a record.
type Reader struct {
	record.Reader
	source   record.Source
	values   []record.Value
	abridged []byte
	names    []string
}

func (a abridging) NewReader(keys []spec.Key, optional []bool) (record.Reader, error) {
	inner, err := a.Source.NewReader(keys, optional)
	r := &Reader{Reader: inner, source: a.Source}
	for i := range keys {
		r.names = append(r.names, strconv.Itoa(i))
	}
	return r, err
}

// Load implements record.Reader.
func (r *Reader) Load(ctx context.Context, records []int64, alloc memory.Allocator) error {
	r.abridged = nil
	return r.Reader.Load(ctx, records, alloc)
}

// LoadAbridged takes what Abridge wrote.
func (r *Reader) LoadAbridged(ctx context.Context, number int64, abridged []byte) error {
	r.abridged = abridged
	return r.source.Verify(ctx, number)
}

// Parse implements record.Reader.
func (r *Reader) Parse(i int) (_ []record.Value, err error) {
	if r.abridged == nil {
		r.values, err = r.Reader.Parse(i)
		return r.values, err
	}
	features, err := example.NewParser(r.names, limit.Defaults().Record).Parse(r.abridged)
	values := make([]record.Value, len(features))
	for i := range features {
		tfrecord.SetFeature(&values[i], &features[i])
		if values[i].Kind == record.Bytes && r.source.Describe().Format == "tar" {
			values[i].Kind, values[i].Notation = record.Text, record.Plain
		}
	}
	return values, err
}

// PlaceOf implements record.Reader.
func (r *Reader) PlaceOf(i, key, element int) fault.Place {
	if r.abridged != nil {
		return fault.Place{}
	}
	return r.Reader.PlaceOf(i, key, element)
}

// Place implements record.Reader.
func (r *Reader) Place(i int) fault.Place { return r.PlaceOf(i, -1, 0) }

// Entries implements record.Reader.
func (r *Reader) Entries(i int) ([]record.Entry, error) {
	if r.abridged != nil {
		return nil, nil
	}
	return r.Reader.Entries(i)
}
