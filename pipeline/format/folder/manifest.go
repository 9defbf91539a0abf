package folder

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/finder"
	"batchwell/pipeline/format"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
)

// manifest is a folder whose records are the rows of its metadata files, each with the image that it names.
type manifest struct {
	record.Source
	files  *listing.Selection
	lister *listing.Lister
	// columns has, for each key whose value is an image, the column that names it.
	columns map[string]string
	// own has those of pathKeys that are columns, and so mean what the metadata says.
	own         map[string]bool
	schema      record.Schema
	description record.Description
	// homes has a *home for the Origin of each metadata file.
	homes sync.Map
}

// home is the folder of one metadata file, from which its names start.
type home struct {
	dir    string
	images *finder.Finder
}

func (m *manifest) homeOf(rows record.Reader, loaded int, number int64) *home {
	file, _ := m.Origin(number)
	known, ok := m.homes.Load(file)
	if !ok {
		table := rows.Place(loaded).File
		dir := strings.TrimSuffix(strings.TrimSuffix(table, listing.BaseName(table)), "/")
		known, _ = m.homes.LoadOrStore(file, &home{dir, finder.Beside(m.lister, table)})
	}
	return known.(*home)
}

// nameIn gives the one name that a value holds, as a path.
func nameIn(v *record.Value) (name string, ok bool) {
	if v.Kind != record.Text && v.Kind != record.Bytes || len(v.Bytes) == 0 || len(v.Offsets) > 0 {
		return "", false
	}
	return path.Clean(strings.ReplaceAll(string(v.Bytes[0]), `\`, "/")), len(v.Bytes[0]) > 0
}

// find sets image to the file that a value names.
func (h *home) find(ctx context.Context, image, name *record.Value) (err error) {
	_, ok := nameIn(name)
	switch {
	case ok:
		image.Kind = record.File
		image.File, err = h.images.Find(ctx, name.Bytes[0])
	case name.Size() == 0:
		image.Kind = record.Missing
	default:
		err = fault.Content("wrong_type",
			"expected the name of one image in the metadata, and found a number or a list").
			WithHint("write the image's path from the metadata's folder, as a string")
	}
	return err
}

// partOf gives the value of one of pathKeys for an image of this name.
func (h *home) partOf(name, key string) string {
	class, _, inClassFolder := strings.Cut(name, "/")
	if !inClassFolder {
		class = listing.BaseName(h.dir)
	}
	whole := listing.Join(h.dir, name)
	base := listing.BaseName(whole)
	return partOfPath(key, strings.TrimSuffix(strings.TrimSuffix(whole, base), "/"), base, class)
}

// served gives the key under which a column is listed, or false if an image has taken its name.
func (m *manifest) served(column spec.Key) (key spec.Key, listed bool) {
	for image, name := range m.columns {
		if column == spec.Named(name) {
			return spec.Named(image), true
		}
	}
	return column, column.ByNumber || m.columns[column.Name] == ""
}

func (m *manifest) schemaWith(classes []string) record.Schema {
	schema := m.Source.Schema()
	columns := schema.Fields
	schema.Fields = nil
	schema.HasFiles = true
	schema.NamesFiles = true
	for _, field := range columns {
		key, listed := m.served(field.Key)
		if key != field.Key {
			field = record.Field{Key: key}
		}
		if listed {
			schema.Fields = append(schema.Fields, field)
		}
	}
	schema.Unlisted = []record.Field{{Key: spec.Named(nameKey), Name: true}}
	if !m.own["label"] {
		schema.Unlisted = append(schema.Unlisted, record.Field{Key: spec.Named("label"), Classes: classes, Name: true})
	}
	return schema
}

func (m *manifest) Schema() record.Schema        { return m.schema }
func (m *manifest) Describe() record.Description { return m.description }

// Parts has the images' versions too.
func (m *manifest) Parts() []record.Part {
	parts := slices.Clone(m.Source.Parts())
	for i, part := range parts {
		hasher := format.NewHasher().Add("manifest 1", 0).Add(string(part.Version[:]), 0)
		parts[i].Version = hasher.Add(m.files.Key(), 0).Sum()
	}
	return parts
}

// Prepare implements record.Preparer.
func (m *manifest) Prepare(ctx context.Context, keys []spec.Key) error {
	return record.Prepare(ctx, m.Source, m.columnsOf(keys))
}

func (m *manifest) isFromPath(key spec.Key) bool {
	return slices.Contains(pathKeys, key.Name) && !m.own[key.Name]
}

// columnsOf gives the column from which each key's value comes.
func (m *manifest) columnsOf(keys []spec.Key) []spec.Key {
	columns := slices.Clone(keys)
	for i, key := range keys {
		if m.columns[key.Name] != "" {
			columns[i] = spec.Named(m.columns[key.Name])
		} else if m.isFromPath(key) {
			columns[i] = spec.Named(nameKey)
		}
	}
	return columns
}

func (m *manifest) NewReader(keys []spec.Key, optional []bool) (record.Reader, error) {
	rows, err := m.Source.NewReader(m.columnsOf(keys), optional)
	if err != nil {
		return nil, err
	}
	return &manifestReader{Reader: rows, manifest: m, keys: keys, values: make([]record.Value, len(keys))}, nil
}

type manifestReader struct {
	record.Reader
	manifest *manifest
	keys     []spec.Key
	values   []record.Value
	ctx      context.Context
	records  []int64
}

func (r *manifestReader) Load(ctx context.Context, records []int64, alloc memory.Allocator) error {
	r.ctx = ctx
	r.records = append(r.records[:0], records...)
	return r.Reader.Load(ctx, records, alloc)
}

func (r *manifestReader) Parse(i int) ([]record.Value, error) {
	cells, err := r.Reader.Parse(i)
	if err != nil {
		return nil, err
	}
	for k, key := range r.keys {
		r.values[k], err = r.valueOf(i, key, &cells[k])
		if err != nil {
			return nil, err
		}
	}
	return r.values, nil
}

func (r *manifestReader) valueOf(i int, key spec.Key, cell *record.Value) (v record.Value, err error) {
	m := r.manifest
	switch {
	case m.columns[key.Name] != "":
		err = m.homeOf(r.Reader, i, r.records[i]).find(r.ctx, &v, cell)
	case m.isFromPath(key):
		if name, ok := nameIn(cell); ok {
			setText(&v, m.homeOf(r.Reader, i, r.records[i]).partOf(name, key.Name))
		}
	default:
		v = *cell
	}
	return v, err
}

func (r *manifestReader) Entries(i int) (entries []record.Entry, err error) {
	columns, err := r.Reader.Entries(i)
	for _, entry := range columns {
		key, listed := r.manifest.served(entry.Key)
		if key != entry.Key {
			entry.Key = key
			entry.Value, err = r.valueOf(i, key, &entry.Value)
		}
		if err != nil {
			return nil, err
		}
		if listed {
			entries = append(entries, entry)
		}
	}
	return entries, err
}
