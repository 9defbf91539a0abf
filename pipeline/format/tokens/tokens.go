// Package tokens reads flat files of ids as windows of one length.
package tokens

import (
	"context"
	"fmt"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/record"
	"batchwell/pipeline/rowfile"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

var key = spec.Named("tokens")

// Format makes a row of each window. No window spans two files.
type Format struct{}

// Name implements format.Format.
func (Format) Name() string { return "tokens" }

// Recognize implements format.Format. Ids may be any bytes.
func (Format) Recognize([]byte) format.Match { return format.Match{} }

// Unmarked implements rowfile.Unmarked.
func (Format) Unmarked() {}

// Locate implements format.Locator.
func (Format) Locate(_ context.Context, r *format.Request) (bool, error) {
	return r.Options.Tokens != nil, nil
}

// Open implements format.Format.
func (f Format) Open(ctx context.Context, r *format.Request) (record.Source, error) {
	if r.Options.Tokens == nil {
		return nil, fault.New(fault.Invalid, "invalid_spec", "tokens is required for the format tokens").
			WithHint(`say how the ids were written and how many make a record: ` +
				`"tokens": {"dtype": "uint16", "length": 1025}`)
	}
	if err := r.PickLikeLargest(); err != nil {
		return nil, err
	}
	return rowfile.Open(ctx, r, f)
}

// Version implements rowfile.Format.
func (Format) Version() int { return 1 }

// Index implements rowfile.Format. It reads nothing.
func (Format) Index(_ context.Context, x *rowfile.Indexer) error {
	options := x.Options.Tokens
	width := idTypes[options.DType].size
	size := x.Content.Size()
	if size%width != 0 {
		return fault.New(fault.BadData, "truncated_file", "the file's %d bytes are no whole number of %s ids",
			size, options.DType).WithHint("set tokens.dtype to the type that was written, or " + format.ReplaceFile)
	}
	return x.AddWindows(int64(options.Length)*width, int64(*options.Stride)*width)
}

// Assemble implements rowfile.Format.
func (Format) Assemble(_ context.Context, d *rowfile.Dataset) (assembly rowfile.Assembly, err error) {
	options := d.Options.Tokens
	stored := idTypes[options.DType]
	var left, longest int64
	for _, f := range d.Files {
		longest = max(longest, f.Content.Size()/stored.size)
		left += (f.Content.Size() - max(f.Rows-1, 0)*f.Stride - f.Largest) / stored.size
	}
	if d.Rows() == 0 {
		return assembly, fault.New(fault.BadData, "no_records",
			"tokens.length is %d, but no file has more than %d ids", options.Length, longest).
			WithHint("set a shorter tokens.length, or join the files").At(fault.Place{File: d.Files[0].Info.Path})
	}
	if left > 0 {
		assembly.Warnings = []string{fmt.Sprintf("%d ids at the ends of files fill no window, and are left out", left)}
	}
	window := &spec.Feature{DType: tensor.Int64, Shape: tensor.Shape{options.Length}}
	assembly.Schema.Fields = []record.Field{{Key: key, Feature: window}}
	assembly.NewParser = func(keys []spec.Key, optional []bool) (rowfile.Parser, error) {
		for i, other := range keys {
			if other != key && !optional[i] {
				return nil, format.UnknownKey(other, []string{key.Name}, "a file of ids")
			}
		}
		return &parser{keys: keys, stored: stored}, nil
	}
	return assembly, nil
}
