package feature

import (
	"fmt"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
)

// opened gives as Bytes a File's content, and an empty list of numbers. Any other value stays as it is.
func (x *Extractor) opened(v *record.Value) (*record.Value, error) {
	if v.Kind == record.Numbers && len(v.Data) == 0 {
		return &record.Value{Kind: record.Bytes, Offsets: v.Offsets, Shape: v.Shape}, nil
	}
	if v.Kind != record.File {
		return v, nil
	}
	content, err := x.images.Read(x.ctx, v.File)
	return &record.Value{Kind: record.Bytes, Bytes: [][]byte{content}}, err
}

// join puts pieces end to end.
func (x *Extractor) join(pieces [][]byte) ([]byte, error) {
	if len(pieces) == 1 {
		return pieces[0], nil
	}
	total := 0
	for _, piece := range pieces {
		total += len(piece)
	}
	joined, err := x.buffers.Alloc(total)
	if err != nil {
		return nil, err
	}
	joined = joined[:0]
	for _, piece := range pieces {
		joined = append(joined, piece...)
	}
	return joined, nil
}

// wantedBy names what the kinds read that do not read their own dtype.
var wantedBy = map[spec.Kind]string{
	spec.KindImage:  "an image",
	spec.KindMask:   "an image",
	spec.KindLabels: "strings or integers to give ids to",
}

func (f *feature) wrongKind(source int, v *record.Value) error {
	wanted := wantedBy[f.Kind()]
	switch {
	case wanted != "":
	case f.Raw != nil, f.Serialized:
		wanted = "bytes"
	default:
		wanted = f.DType.String()
	}
	holds := func(found string) *fault.Error {
		return fault.Content("wrong_type", "expected %s, but %v holds %s", wanted, f.From[source], found)
	}
	switch {
	case v.Kind != record.Numbers:
		return holds("bytes").WithHint(`read them with "dtype": "string" or "bytes", "vocabulary", "image": {}, ` +
			`"raw": {"dtype": ...} or "serialized": true`)
	case v.DType.IsInteger():
		return holds("integers").WithHint(`read it with "dtype": "int64" alone`)
	}
	return holds("floats").WithHint(`read it with "dtype": "float32" alone`)
}

// explain puts a lead before an error's detail.
func explain(err error, lead string, args ...any) *fault.Error {
	problem := *fault.From(err)
	problem.Detail = fmt.Sprintf(lead, args...) + ": " + problem.Detail
	return &problem
}
