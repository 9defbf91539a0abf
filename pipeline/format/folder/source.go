package folder

import (
	"context"
	"slices"
	"strings"
	"unsafe"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/storage"
)

var folderKeys = []string{"image", "label", "path"}

type source struct {
	tree                 *storage.Tree
	infos                []storage.Info
	description          record.Description
	fingerprint, version record.Digest
}

func (s *source) identify() {
	fingerprint, version := format.NewHasher().Add("", s.Len()), format.NewHasher()
	for _, info := range s.infos {
		fingerprint.Add(info.Path, info.Size)
		version.Add(info.Path, 0).Add(info.Identity(), 0)
		s.description.Bytes += info.Size
		s.description.Remote = s.description.Remote || s.tree.Blob(info).Remote()
	}
	s.description.Files, s.description.FirstFile = len(s.infos), s.infos[0].Path
	s.fingerprint, s.version = fingerprint.Sum(), version.Sum()
}

func (s *source) Len() int64                   { return int64(len(s.infos)) }
func (s *source) Describe() record.Description { return s.description }
func (s *source) Parts() []record.Part         { return []record.Part{{Version: s.version, Records: s.Len()}} }
func (s *source) Fingerprint() record.Digest   { return s.fingerprint }
func (s *source) Checksum() record.Digest      { return s.fingerprint }
func (s *source) Close()                       {}

func (s *source) Schema() record.Schema {
	schema := record.Schema{HasFiles: true}
	for _, name := range folderKeys {
		schema.Fields = append(schema.Fields, record.Field{Key: spec.Named(name)})
	}
	return schema
}

func (s *source) Origin(n int64) (record.Digest, int64) {
	return format.NewHasher().Add(s.infos[n].Identity(), 0).Sum(), 0
}

func (s *source) Verify(ctx context.Context, n int64) error { return s.tree.Blob(s.infos[n]).Read(ctx) }

func (s *source) NewReader(keys []spec.Key, optional []bool) (record.Reader, error) {
	for i, key := range keys {
		if !slices.Contains(folderKeys, key.Name) && (optional == nil || !optional[i]) {
			return nil, format.UnknownKey(key, folderKeys, "an image folder")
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
		r.set(&r.values[k], key.Name, i)
	}
	return r.values, nil
}

func (r *reader) set(v *record.Value, key string, i int) {
	info := &r.source.infos[r.records[i]]
	switch key {
	case "image":
		v.Kind, v.File = record.File, *info
	case "path":
		setPlainText(v, readOnlyBytes(info.Path))
	case "label":
		folder := info.Path[:max(strings.LastIndexByte(info.Path, '/'), 0)]
		setPlainText(v, readOnlyBytes(folder[strings.LastIndexByte(folder, '/')+1:]))
	default:
		v.Kind = record.Missing
	}
}

func (r *reader) Entries(i int) ([]record.Entry, error) {
	entries := make([]record.Entry, len(folderKeys))
	for k, key := range folderKeys {
		entries[k].Key = spec.Named(key)
		r.set(&entries[k].Value, key, i)
	}
	return entries, nil
}

func (r *reader) Place(i int) fault.Place {
	return fault.Place{File: r.source.infos[r.records[i]].Path, Record: new(r.records[i])}
}

func (r *reader) PlaceOf(i, _, _ int) fault.Place { return r.Place(i) }

// readOnlyBytes views text without copying it.
func readOnlyBytes(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

func setPlainText(v *record.Value, text []byte) {
	v.Kind = record.Text
	v.Notation = record.Plain
	v.Bytes = append(v.Bytes[:0], text)
}
