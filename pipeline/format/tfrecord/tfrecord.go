// Package tfrecord reads TFRecord files of Examples and SequenceExamples.
package tfrecord

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/record"
	"batchwell/pipeline/rowfile"
	"batchwell/pipeline/spec"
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
func (Format) Version() int { return 2 }

// Index implements rowfile.Format.
func (Format) Index(ctx context.Context, x *rowfile.Indexer) error {
	s, err := rowfile.NewScanner(ctx, x.Content)
	if err != nil {
		return err
	}
	defer s.Close()
	return eachFrame(s, x.Limits.Record, x.Note, x.Add)
}

// Follow implements rowfile.Follower.
func (Format) Follow(stream io.Reader, limits limit.Set) error {
	return eachFrame(rowfile.StreamScanner(stream), limits.Record,
		func([]byte) {}, func(_, _ int64) error { return nil })
}

// eachFrame gives note the checksum of each record's data.
func eachFrame(s *rowfile.Scanner, bound limit.Limit, note func([]byte), visit func(offset, size int64) error) error {
	for number, offset := int64(0), int64(0); ; number++ {
		size, err := skipFrame(s, bound, note)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = visit(offset, size)
		}
		if err != nil {
			return rowfile.AtRow(err, number, offset)
		}
		offset += size
	}
}

// skipFrame returns the size of the next frame, or io.EOF at a clean end.
func skipFrame(s *rowfile.Scanner, bound limit.Limit, note func([]byte)) (int64, error) {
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
	found, err := s.Skip(size - checksumSize)
	if err == nil {
		var noted int64
		noted, err = s.Visit(checksumSize, note)
		found += noted
	}
	if err != nil && errors.Is(err, io.EOF) {
		return 0, cutShort("a record", size, found)
	}
	return size, err
}

func cutShort(what string, expected, found int64) error {
	return fault.New(fault.BadData, "truncated_file",
		"the file is cut short inside %s: expected %d bytes, found %d", what, expected, found).
		WithHint("if it is still being written or copied, wait; otherwise " + format.ReplaceFile)
}

// Assemble implements rowfile.Format.
func (Format) Assemble(_ context.Context, d *rowfile.Dataset) (rowfile.Assembly, error) {
	return rowfile.Assembly{NewParser: func(keys []spec.Key, _ []bool) (rowfile.Parser, error) {
		return newExampleParser(keys, d.Limits.Record)
	}}, nil
}
