package folder

import (
	"context"
	"path"
	"slices"
	"strings"
	"unsafe"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
)

// pathKeys are those whose values come from an image's path.
var pathKeys = []string{"label", "path", "parent", "stem"}

func (s *source) NewReader(keys []spec.Key, optional []bool) (record.Reader, error) {
	keyNames := append([]string{"image"}, pathKeys...)
	if s.masks != nil {
		keyNames = append(keyNames, "mask")
	}
	for i, key := range keys {
		if !slices.Contains(keyNames, key.Name) && (optional == nil || !optional[i]) {
			return nil, format.UnknownKey(key, keyNames, "an image folder")
		}
	}
	return &reader{source: s, keys: keys, values: make([]record.Value, len(keys))}, nil
}

type reader struct {
	source  *source
	keys    []spec.Key
	values  []record.Value
	records []int64
}

func (r *reader) Load(_ context.Context, records []int64, _ memory.Allocator) error {
	r.records = append(r.records[:0], records...)
	return format.CheckRecords(records, r.source.Len())
}

func (r *reader) Parse(i int) ([]record.Value, error) {
	for k, key := range r.keys {
		if err := r.source.read(&r.values[k], key.Name, r.records[i]); err != nil {
			return nil, err
		}
	}
	return r.values, nil
}

func (r *reader) Entries(i int) ([]record.Entry, error) {
	keys := r.source.Schema().Keys()
	entries := make([]record.Entry, len(keys))
	for k, key := range keys {
		entries[k].Key = key
		if err := r.source.read(&entries[k].Value, key.Name, r.records[i]); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

func (r *reader) Place(i int) fault.Place {
	n := r.records[i]
	return fault.Place{File: r.source.files.Path(r.source.images.rows[n]), Record: &n}
}

func (r *reader) PlaceOf(i, _, _ int) fault.Place { return r.Place(i) }

// read looks at an image's file each time, so that not even the cache serves one that has been rewritten.
func (s *source) read(v *record.Value, key string, n int64) (err error) {
	row := s.images.rows[n]
	v.Kind = record.Missing
	switch {
	case key == "image":
		v.Kind = record.File
		v.File, err = s.files.Current(row)
	case key == "mask" && s.masks != nil:
		if mask, ok := s.masks.of[row]; ok {
			v.Kind = record.File
			v.File, err = s.masks.files.Current(mask)
		}
	case slices.Contains(pathKeys, key):
		dir, name := s.files.Split(row)
		setText(v, partOfPath(key, dir, name, s.images.labelOf(n)))
	}
	return err
}

// partOfPath gives the value of one of pathKeys.
func partOfPath(key, dir, name, label string) string {
	switch key {
	case "path":
		return listing.Join(dir, name)
	case "parent":
		return listing.BaseName(dir)
	case "stem":
		return strings.TrimSuffix(name, path.Ext(name))
	}
	return label
}

// setText does not copy: a value's bytes are read-only.
func setText(v *record.Value, text string) {
	v.Kind = record.Text
	v.Notation = record.Plain
	v.Bytes = append(v.Bytes[:0], unsafe.Slice(unsafe.StringData(text), len(text)))
}
