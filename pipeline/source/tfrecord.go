package source

import (
	"context"
	"errors"
	"io"
	"math"
	"slices"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/record"
	"batchwell/pipeline/source/example"
	"batchwell/pipeline/source/tfrecord"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

// tfrecordFormat reads Examples and SequenceExamples. A row is a whole frame.
type tfrecordFormat struct{}

func (tfrecordFormat) index(ctx context.Context, job *indexJob) error {
	s, err := newScanner(ctx, job.content)
	if err != nil {
		return err
	}
	defer s.close()
	return eachFrame(s, job.limits.Record, job.add)
}

// scanFrames reads a stream to its end, and names the record at which it fails.
func scanFrames(stream io.Reader, bound limit.Limit) error {
	return eachFrame(streamScanner(stream), bound, func(_, _ int64) error { return nil })
}

func eachFrame(s *scanner, bound limit.Limit, visit func(offset, size int64) error) error {
	for record, offset := int64(0), int64(0); ; record++ {
		size, err := skipFrame(s, bound)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = visit(offset, size)
		}
		if err != nil {
			return atRow(err, record, offset)
		}
		offset += size
	}
}

// skipFrame returns the size of the next frame, or io.EOF at a clean end.
func skipFrame(s *scanner, bound limit.Limit) (int64, error) {
	header, err := s.Peek(tfrecord.HeaderSize)
	if err != nil {
		if errors.Is(err, io.EOF) && len(header) > 0 {
			return 0, cutShort("a record's header", tfrecord.HeaderSize, int64(len(header)))
		}
		return 0, err
	}
	length, ok := tfrecord.Length(header)
	if !ok {
		return 0, tfrecord.BadHeader()
	}
	size := int64(min(length, math.MaxInt64/2)) + tfrecord.Overhead
	if size > bound.Max {
		return 0, bound.Check(size)
	}
	found, err := s.skip(size)
	if err != nil && errors.Is(err, io.EOF) {
		return 0, cutShort("a record", size, found)
	}
	return size, err
}

func cutShort(what string, expected, found int64) error {
	return fault.New(fault.BadData, "truncated_file", "the file is cut short inside %s: expected %d bytes, found %d", what, expected, found).
		WithHint("if it is still being written or copied, wait; otherwise " + replaceFile)
}

// atRow places a fault at a row of its file, and passes other errors as they are.
func atRow(err error, row, offset int64) error {
	if e, ok := errors.AsType[*fault.Error](err); ok {
		return e.At(fault.Place{Record: new(row), Offset: new(offset)})
	}
	return err
}

func (tfrecordFormat) restore(context.Context, *file) error { return nil }

func (tfrecordFormat) assemble(_ context.Context, d *Dataset) (newParser, error) {
	return d.newExampleParser, nil
}

type exampleParser struct {
	placedByOffset
	parser *example.Parser
	// slots has each key's position among the distinct keys.
	slots []int
	bound limit.Limit
}

func (d *Dataset) newExampleParser(keys []spec.Key, _ []bool) (parser, error) {
	names, err := namesOf(keys, "TFRecord")
	if err != nil {
		return nil, err
	}
	distinct := slices.Compact(slices.Sorted(slices.Values(names)))
	slots := make([]int, len(names))
	for i, name := range names {
		slots[i], _ = slices.BinarySearch(distinct, name)
	}
	return &exampleParser{parser: example.NewParser(distinct, d.limits.Record), slots: slots, bound: d.limits.Record}, nil
}

func (p *exampleParser) parse(rows []row, values []record.Value) error {
	data, err := tfrecord.Data(rows[0].data)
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

func (p *exampleParser) entries(rows []row) ([]record.Entry, error) {
	data, err := tfrecord.Data(rows[0].data)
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
		v.Kind, v.DType, v.Data = record.Numbers, tensor.Int64, tensor.BytesOf(f.Ints)
	case example.Floats:
		v.Kind, v.DType, v.Data = record.Numbers, tensor.Float32, tensor.BytesOf(f.Floats)
	case example.Bytes:
		v.Kind, v.Bytes = record.Bytes, f.Bytes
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
