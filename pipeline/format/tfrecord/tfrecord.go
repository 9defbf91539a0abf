package tfrecord

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"slices"

	"batchwell/pipeline/example"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/record"
	"batchwell/pipeline/rowfile"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

// Format reads Examples and SequenceExamples. A row is a whole frame.
type Format struct{}

// Name implements format.Format.
func (Format) Name() string { return "tfrecord" }

// Recognize implements format.Format.
func (Format) Recognize(head []byte) format.Match {
	if _, ok := Length(head); ok {
		return format.Match{Certainty: format.Verified, What: "a TFRecord file"}
	}
	// The high half of a record's length is zero.
	if len(head) > 4 && len(bytes.Trim(head[4:min(8, len(head))], "\x00")) == 0 {
		return format.Match{Certainty: format.Possible, What: "a damaged TFRecord file"}
	}
	return format.Match{}
}

// Open implements format.Format.
func (f Format) Open(ctx context.Context, r *format.Request) (record.Source, error) {
	return rowfile.Open(ctx, r, f)
}

// Version implements rowfile.Format.
func (Format) Version() int { return 1 }

// Index implements rowfile.Format.
func (Format) Index(ctx context.Context, job *rowfile.Indexer) error {
	s, err := rowfile.NewScanner(ctx, job.Content)
	if err != nil {
		return err
	}
	defer s.Close()
	return eachFrame(s, job.Limits.Record, job.Add)
}

// Follow implements rowfile.Follower.
func (Format) Follow(stream io.Reader, limits limit.Set) error {
	return eachFrame(rowfile.StreamScanner(stream), limits.Record, func(_, _ int64) error { return nil })
}

func eachFrame(s *rowfile.Scanner, bound limit.Limit, visit func(offset, size int64) error) error {
	for record, offset := int64(0), int64(0); ; record++ {
		size, err := skipFrame(s, bound)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = visit(offset, size)
		}
		if err != nil {
			return rowfile.AtRow(err, record, offset)
		}
		offset += size
	}
}

// skipFrame returns the size of the next frame, or io.EOF at a clean end.
func skipFrame(s *rowfile.Scanner, bound limit.Limit) (int64, error) {
	header, err := s.Peek(HeaderSize)
	if err != nil {
		if errors.Is(err, io.EOF) && len(header) > 0 {
			return 0, cutShort("a record's header", HeaderSize, int64(len(header)))
		}
		return 0, err
	}
	length, ok := Length(header)
	if !ok {
		return 0, BadHeader()
	}
	size := int64(min(length, math.MaxInt64/2)) + Overhead
	if size > bound.Max {
		return 0, bound.Check(size)
	}
	found, err := s.Skip(size)
	if err != nil && errors.Is(err, io.EOF) {
		return 0, cutShort("a record", size, found)
	}
	return size, err
}

func cutShort(what string, expected, found int64) error {
	return fault.New(fault.BadData, "truncated_file", "the file is cut short inside %s: expected %d bytes, found %d", what, expected, found).
		WithHint("if it is still being written or copied, wait; otherwise " + format.ReplaceFile)
}

// Assemble implements rowfile.Format.
func (Format) Assemble(_ context.Context, d *rowfile.Dataset) (rowfile.Assembly, error) {
	return rowfile.Assembly{NewParser: func(keys []spec.Key, _ []bool) (rowfile.Parser, error) {
		return newExampleParser(keys, d.Limits.Record)
	}}, nil
}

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
		SetFeature(&values[i], &features[slot])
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
		SetFeature(&entries[i].Value, &features[i])
	}
	return entries, nil
}

func SetFeature(v *record.Value, f *example.Feature) {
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
