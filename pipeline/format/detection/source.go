// Package detection has what the formats coco, yolo and voc share: a record is an image file and its objects.
package detection

import (
	"context"
	"slices"
	"strings"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
)

const misreadStep = "these files are now read as images and their boxes: " +
	`start the epoch again, or read them as before with "format": "folder" ("csv" for a list)`

// Parser is a format's part of a record.Reader.
type Parser interface {
	Load(ctx context.Context, records []int64, alloc memory.Allocator) error
	// Parse checks the loaded record at index i, and makes it the one that Read gives values of.
	Parse(i int) error
	// Read sets v, which it may have set before for the same key.
	Read(ctx context.Context, key string, v *record.Value) error
	// Place says where a record is, by its number.
	Place(record int64) fault.Place
}

// Dataset is what a format found.
type Dataset struct {
	Records     int64
	Description record.Description
	Fields      []record.Field
	// Fingerprint, Checksum and Version are as in record.Source and record.Part.
	Fingerprint, Checksum, Version record.Digest
	NewParser                      func() Parser
}

type source struct {
	dataset *Dataset
	names   []string
}

// NewSource serves a dataset.
func NewSource(d *Dataset) record.Source {
	d.Description.Misread = misreadStep
	s := &source{dataset: d}
	for _, field := range d.Fields {
		s.names = append(s.names, field.Key.Name)
	}
	return s
}

func (s *source) Len() int64                   { return s.dataset.Records }
func (s *source) Describe() record.Description { return s.dataset.Description }
func (s *source) Fingerprint() record.Digest   { return s.dataset.Fingerprint }
func (s *source) Checksum() record.Digest      { return s.dataset.Checksum }
func (s *source) Close()                       {}

func (s *source) Parts() []record.Part {
	return []record.Part{{Version: s.dataset.Version, Records: s.Len()}}
}

func (s *source) Origin(n int64) (record.Digest, int64) { return s.dataset.Version, n }

// Verify has nothing to check: no record is served without reading its files.
func (s *source) Verify(context.Context, int64) error { return nil }

func (s *source) Schema() record.Schema {
	schema := record.Schema{Fields: s.dataset.Fields, HasFiles: true}
	if !slices.Contains(s.names, Boxes) {
		return schema
	}
	schema.Features = map[string]*spec.Feature{}
	for _, name := range []string{Image, Boxes, Labels} {
		schema.Features[name] = s.dataset.Fields[slices.Index(s.names, name)].Feature
	}
	return schema
}

// has is also true for a path into a field.
func (s *source) has(key spec.Key) bool {
	first, _, _ := strings.Cut(key.Name, ".")
	return slices.Contains(s.names, key.Name) || slices.Contains(s.names, first)
}

func (s *source) NewReader(keys []spec.Key, optional []bool) (record.Reader, error) {
	for i, key := range keys {
		if !s.has(key) && (optional == nil || !optional[i]) {
			return nil, format.UnknownKey(key, s.names, "a record")
		}
	}
	return &reader{source: s, parser: s.dataset.NewParser(), keys: keys, values: make([]record.Value, len(keys))}, nil
}

type reader struct {
	source  *source
	parser  Parser
	keys    []spec.Key
	values  []record.Value
	ctx     context.Context
	records []int64
}

func (r *reader) Load(ctx context.Context, records []int64, alloc memory.Allocator) error {
	if err := format.CheckRecords(records, r.source.Len()); err != nil {
		return err
	}
	r.ctx = ctx
	r.records = append(r.records[:0], records...)
	return r.parser.Load(ctx, r.records, alloc)
}

func (r *reader) Parse(i int) ([]record.Value, error) {
	if err := r.parser.Parse(i); err != nil {
		return nil, err
	}
	for k, key := range r.keys {
		if !r.source.has(key) {
			continue
		}
		if err := r.parser.Read(r.ctx, key.Name, &r.values[k]); err != nil {
			return nil, err
		}
	}
	return r.values, nil
}

func (r *reader) Entries(i int) ([]record.Entry, error) {
	if err := r.parser.Parse(i); err != nil {
		return nil, err
	}
	entries := make([]record.Entry, len(r.source.names))
	for k, name := range r.source.names {
		entry := &entries[k]
		entry.Key = spec.Named(name)
		entry.Problem = r.parser.Read(r.ctx, name, &entry.Value)
		if entry.Problem != nil {
			entry.Value = record.Value{}
		}
	}
	return entries, nil
}

func (r *reader) Place(i int) fault.Place {
	place := r.parser.Place(r.records[i])
	place.Record = new(r.records[i])
	return place
}

func (r *reader) PlaceOf(i, _, _ int) fault.Place { return r.Place(i) }
