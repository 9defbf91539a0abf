package source

import (
	"context"
	"slices"
	"strconv"
	"time"

	"batchwell/pipeline/record"
	"batchwell/pipeline/source/csvtext"
	"batchwell/pipeline/source/example"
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

// LoadAbridged takes what Abridge wrote for a record, by a Reader with the same
// keys, in place of reading it. Place and Entries then know too little: meet any
// error by loading the record itself.
func (r *Reader) LoadAbridged(ctx context.Context, number int64, abridged []byte) error {
	d := r.dataset
	at := d.fileOf(number)
	r.records, r.rows, r.scattered, r.abridged = append(r.records[:0], number), append(r.rows[:0], row{file: at}), false, abridged
	return d.Verify(ctx, number)
}

// Verify implements record.Source.
func (d *Dataset) Verify(ctx context.Context, n int64) error {
	if d.files == nil {
		return d.library.config.Tree.Blob(d.infos[n]).Read(ctx)
	}
	if d.groups != nil {
		n = d.groups.rows[d.groups.starts[n]]
	}
	f, now := d.files[d.fileOf(n)], int64(d.library.clock())
	if f.original.Remote() && time.Duration(now-f.checked.Load()) < remoteCheckEvery {
		return nil
	}
	f.checked.Store(now)
	return f.original.Read(ctx)
}

func (r *Reader) parseAbridged() ([]record.Value, error) {
	if r.abridgedParser == nil {
		names := make([]string, len(r.values))
		for i := range names {
			names[i] = strconv.Itoa(i)
		}
		r.abridgedParser = example.NewParser(names, r.dataset.limits.Record)
	}
	features, err := r.abridgedParser.Parse(r.abridged)
	values := slices.Grow(r.abridgedValues[:0], len(features))[:len(features)]
	for i := range features {
		if setFeature(&values[i], &features[i]); values[i].Kind == record.Bytes && r.dataset.format == spec.FormatTar {
			values[i].Kind, values[i].Notation = record.Text, csvtext.Plain
		}
	}
	r.abridgedValues = values
	return values, err
}
