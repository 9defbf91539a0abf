package tfrecord

import (
	"slices"

	"batchwell/pipeline/example"
	"batchwell/pipeline/format"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/record"
	"batchwell/pipeline/rowfile"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

type exampleParser struct {
	parser *example.Parser
	// slots has each key's position among the distinct keys.
	slots []int
	bound limit.Limit
}

func newExampleParser(keys []spec.Key, bound limit.Limit) (rowfile.Parser, error) {
	names, err := format.NamesOf(keys, "TFRecord")
	if err != nil {
		return nil, err
	}
	distinct := slices.Compact(slices.Sorted(slices.Values(names)))
	slots := make([]int, len(names))
	for i, name := range names {
		slots[i], _ = slices.BinarySearch(distinct, name)
	}
	return &exampleParser{parser: example.NewParser(distinct, bound), slots: slots, bound: bound}, nil
}

func (p *exampleParser) Parse(rows []rowfile.Row, values []record.Value) error {
	data, err := Data(rows[0].Data)
	if err != nil {
		return err
	}
	features, err := p.parser.Parse(data)
	if err != nil {
		return err
	}
	for i, slot := range p.slots {
		setFeature(&values[i], &features[slot])
	}
	return nil
}

func (p *exampleParser) Entries(rows []rowfile.Row) ([]record.Entry, error) {
	data, err := Data(rows[0].Data)
	if err != nil {
		return nil, err
	}
	keys := example.Keys(data)
	features, err := example.NewParser(keys, p.bound).Parse(data)
	if err != nil {
		return nil, err
	}
	entries := make([]record.Entry, len(keys))
	for i, key := range keys {
		entries[i].Key = spec.Named(key)
		setFeature(&entries[i].Value, &features[i])
	}
	return entries, nil
}

func setFeature(v *record.Value, f *example.Feature) {
	switch f.Kind {
	case example.Ints:
		v.Kind = record.Numbers
		v.DType = tensor.Int64
		v.Data = tensor.BytesOf(f.Ints)
	case example.Floats:
		v.Kind = record.Numbers
		v.DType = tensor.Float32
		v.Data = tensor.BytesOf(f.Floats)
	case example.Bytes:
		v.Kind = record.Bytes
		v.Bytes = f.Bytes
	default:
		v.Kind = record.Missing
	}
	v.Offsets = v.Offsets[:0]
	if !f.Sequence {
		return
	}
	v.Offsets = slices.Grow(v.Offsets, 2)[:2]
	v.Offsets[0] = append(v.Offsets[0][:0], 0, len(f.Steps))
	steps := append(v.Offsets[1][:0], 0)
	for i, count := range f.Steps {
		steps = append(steps, steps[i]+count)
	}
	v.Offsets[1] = steps
}
