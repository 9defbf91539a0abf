// Package csv reads tables of delimited text. It matches the columns of a
// dataset's files and groups their rows; package csvtext reads the text of one.
package csv

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"

	"batchwell/pipeline/format"
	"batchwell/pipeline/format/csv/csvtext"
	"batchwell/pipeline/record"
	"batchwell/pipeline/rowfile"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/storage"
)

// aheadSize keeps the requests few when an object store is read ahead of the scan.
const aheadSize = 1 << 20

// Format reads delimited text. A file's Meta is its csvtext.Table.
type Format struct{}

// Name implements format.Format.
func (Format) Name() string { return "csv" }

// Recognize implements format.Format.
func (Format) Recognize(head []byte) format.Match {
	if format.IsText(head) {
		return format.Match{Certainty: format.Likely, What: "text"}
	}
	return format.Match{}
}

// TakesAnyText implements format.Fallback.
func (Format) TakesAnyText() {}

// Open implements format.Format.
func (f Format) Open(ctx context.Context, r *format.Request) (record.Source, error) {
	return rowfile.Open(ctx, r, f)
}

// Version implements rowfile.Format.
func (Format) Version() int { return 3 }

// Index implements rowfile.Format.
func (Format) Index(ctx context.Context, x *rowfile.Indexer) error {
	encoding, err := recode(ctx, x.File, x.Options.CSV)
	if err != nil {
		return err
	}
	text, err := x.Content.Sequential(ctx)
	if err != nil {
		return err
	}
	defer text.Close()
	options := csvtext.Options{
		CSV: x.Options.CSV, Recoded: encoding.Name, Field: x.Limits.CSVField, Record: x.Limits.Record,
		Ahead: func(offset int64) io.Reader {
			return bufio.NewReaderSize(&blobReader{ctx, x.Content, offset}, aheadSize)
		},
	}
	table, err := csvtext.Scan(x.Noting(text), options, x.Add)
	if err != nil {
		return err
	}
	x.Warnings = append(x.Warnings, table.Warnings...)
	x.Meta, err = json.Marshal(table)
	return err
}

// Restore implements rowfile.Restorer.
func (Format) Restore(ctx context.Context, f *rowfile.File, options *format.Options) error {
	if _, err := recode(ctx, f, options.CSV); err != nil {
		return err
	}
	table := new(csvtext.Table)
	f.Parsed = table
	return json.Unmarshal(f.Meta, table)
}

// Assemble implements rowfile.Format.
func (Format) Assemble(ctx context.Context, d *rowfile.Dataset) (rowfile.Assembly, error) {
	s, err := newSchema(d)
	if err != nil {
		return rowfile.Assembly{}, err
	}
	assembly := rowfile.Assembly{
		Schema:    record.Schema{Table: true, Fields: make([]record.Field, len(s.keys)), GroupBy: s.options.GroupBy},
		NewParser: s.newParser,
		Warnings:  s.warnings,
		Misread:   s.misread(),
		Reading:   fmt.Sprintf("%q", s.names.list),
	}
	for i, key := range s.keys {
		assembly.Schema.Fields[i].Key = key
	}
	if s.options.GroupBy != nil {
		assembly.Groups, err = s.group(ctx, d)
	}
	return assembly, err
}

// recode makes f's content UTF-8.
func recode(ctx context.Context, f *rowfile.File, options spec.CSV) (csvtext.Encoding, error) {
	head, err := format.ReadHead(ctx, f.Content, 3)
	if err != nil {
		return csvtext.Encoding{}, err
	}
	encoding, err := csvtext.FindEncoding(options.Encoding, head)
	if err != nil || encoding.IsUTF8() {
		return encoding, err
	}
	return encoding, f.Derive(ctx, fmt.Sprint("recoded ", encoding), encoding.Recode)
}

// blobReader reads a blob from an offset on.
type blobReader struct {
	ctx    context.Context
	blob   storage.Blob
	offset int64
}

func (r *blobReader) Read(dst []byte) (int, error) {
	size := min(int64(len(dst)), r.blob.Size()-r.offset)
	if size == 0 {
		return 0, io.EOF
	}
	if err := r.blob.Read(r.ctx, storage.Range{Offset: r.offset, Dst: dst[:size]}); err != nil {
		return 0, err
	}
	r.offset += size
	return int(size), nil
}
