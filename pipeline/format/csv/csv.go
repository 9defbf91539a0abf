// Package csv reads tables of delimited text.
package csv

import (
	"context"
	"encoding/json"
	"fmt"

	"batchwell/pipeline/format"
	"batchwell/pipeline/record"
	"batchwell/pipeline/rowfile"
	"batchwell/pipeline/source/csvtext"
	"batchwell/pipeline/spec"
)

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

// Open implements format.Format.
func (f Format) Open(ctx context.Context, r *format.Request) (record.Source, error) {
	return rowfile.Open(ctx, r, f)
}

// Version implements rowfile.Format.
func (Format) Version() int { return 1 }

// Index implements rowfile.Format.
func (Format) Index(ctx context.Context, job *rowfile.Indexer) error {
	encoding, err := recodeCSV(ctx, job.File, job.Options.CSV)
	if err != nil {
		return err
	}
	text, err := job.Content.Sequential(ctx)
	if err != nil {
		return err
	}
	defer text.Close()
	options := csvtext.Options{CSV: job.Options.CSV, Recoded: encoding.Name, Field: job.Limits.CSVField, Record: job.Limits.Record}
	table, err := csvtext.Scan(job.Noting(text), options, job.Add)
	if err != nil {
		return err
	}
	job.Warnings = append(job.Warnings, table.Warnings...)
	job.Meta, err = json.Marshal(table)
	return err
}

// Restore implements rowfile.Restorer.
func (Format) Restore(ctx context.Context, f *rowfile.File, options *format.Options) error {
	if _, err := recodeCSV(ctx, f, options.CSV); err != nil {
		return err
	}
	table := new(csvtext.Table)
	f.Parsed = table
	return json.Unmarshal(f.Meta, table)
}

// recodeCSV makes f's content UTF-8.
func recodeCSV(ctx context.Context, f *rowfile.File, options spec.CSV) (csvtext.Encoding, error) {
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

// Assemble implements rowfile.Format.
func (Format) Assemble(ctx context.Context, d *rowfile.Dataset) (rowfile.Assembly, error) {
	schema, err := newCSVSchema(d)
	if err != nil {
		return rowfile.Assembly{}, err
	}
	assembly := &schema.assembly
	assembly.Schema = record.Schema{Table: true, Fields: []record.Field{}, GroupBy: d.Options.CSV.GroupBy}
	for _, key := range schema.keys() {
		assembly.Schema.Fields = append(assembly.Schema.Fields, record.Field{Key: key})
	}
	assembly.NewParser = schema.newParser
	assembly.Reading = fmt.Sprintf("%q", schema.names.list)
	if d.Options.CSV.GroupBy != nil {
		err = schema.group(ctx)
	}
	return *assembly, err
}
