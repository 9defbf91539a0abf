package folder

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/storage"
)

const (
	// nameKey is the column that names each row's image.
	nameKey = "file_name"

	// Other columns of images are looked for in this many rows.
	headRows   = 16
	rowsAtOnce = 1024

	manifestStep = "the records of a folder with a metadata file are now that file's rows: start the epoch again, " +
		`or keep the records as they were with a pattern for the images alone in "files"`
)

var metadataNames = []string{"metadata.jsonl", "metadata.csv", "metadata.parquet"}

// openManifest gives nil unless the selection has metadata with the names of images.
func openManifest(ctx context.Context, r *format.Request) (record.Source, error) {
	var tables []storage.Row
	for row := range r.Selection.All() {
		if slices.Contains(metadataNames, r.Selection.Name(row)) && r.Selection.Size(row) > 0 {
			tables = append(tables, row)
		}
	}
	if tables == nil {
		return nil, nil
	}
	rows, err := r.OpenTables(ctx, tables)
	if err != nil {
		return nil, unlessUnrelated(ctx, r, tables[0], err)
	}
	m := &manifest{Source: rows, files: r.Selection, lister: r.Lister, columns: map[string]string{}}
	err = m.findColumns(ctx)
	if err == nil && len(m.columns) > 0 {
		err = m.describe(ctx, r, tables)
	}
	if err != nil || len(m.columns) == 0 {
		rows.Close()
		return nil, err
	}
	return m, nil
}

// unlessUnrelated passes over the error of a file that is no manifest anyway.
func unlessUnrelated(ctx context.Context, r *format.Request, table storage.Row, problem error) error {
	info, err := r.Selection.Stat(table)
	if err != nil {
		return err
	}
	head, _, err := r.Peek(ctx, r.Tree.Blob(info))
	unrelated := err == nil && format.IsText(head) && !bytes.Contains(head, []byte(nameKey))
	if unrelated && fault.From(problem).Kind == fault.BadData {
		return nil
	}
	return problem
}

// findColumns takes file_name as image, and beside it a column such as left_file_name as left if it names a file.
func (m *manifest) findColumns(ctx context.Context) error {
	reader, err := m.Source.NewReader(nil, nil)
	if err != nil {
		return err
	}
	count := min(m.Len(), headRows)
	if err := reader.Load(ctx, numbers(0, count), memory.Heap{}); err != nil {
		return err
	}
	for i := range int(count) {
		entries, _ := reader.Entries(i) // A bad row is reported when it is served.
		for _, entry := range entries {
			name, isOther := strings.CutSuffix(entry.Key.Name, "_"+nameKey)
			if entry.Key.Name == nameKey {
				m.columns["image"] = nameKey
			} else if isOther && name != "image" && m.namesFile(ctx, m.homeOf(reader, i, int64(i)), &entry.Value) {
				m.columns[name] = entry.Key.Name
			}
		}
	}
	if m.columns["image"] == "" {
		clear(m.columns)
	}
	return nil
}

func (m *manifest) namesFile(ctx context.Context, at *home, v *record.Value) bool {
	var image record.Value
	return at.find(ctx, &image, v) == nil && image.Kind == record.File
}

func numbers(from, to int64) (list []int64) {
	for n := from; n < to; n++ {
		list = append(list, n)
	}
	return list
}

// census is what one pass over the rows finds.
type census struct {
	// listed has a hash of each named image's path without its extension.
	listed  map[uint64]bool
	classes map[string]bool
	// own has those of pathKeys that are also columns.
	own map[string]bool
}

func stemHash(name string) uint64 {
	if listing.IsImageName(name) {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	return xxh3.HashString(name)
}

func (m *manifest) takeCensus(ctx context.Context, r *format.Request) (*census, error) {
	var keys []spec.Key
	for _, name := range slices.Concat(pathKeys, []string{nameKey}, slices.Sorted(maps.Values(m.columns))) {
		keys = append(keys, spec.Named(name))
	}
	if err := record.Prepare(ctx, m.Source, keys); err != nil {
		return nil, err
	}
	reader, err := m.Source.NewReader(keys, slices.Repeat([]bool{true}, len(keys)))
	if err != nil {
		return nil, err
	}
	c := &census{listed: map[uint64]bool{}, classes: map[string]bool{}, own: map[string]bool{}}
	for first := int64(0); first < m.Len(); first += rowsAtOnce {
		r.Build.Report(first, m.Len(), "records")
		records := numbers(first, min(first+rowsAtOnce, m.Len()))
		if err := reader.Load(ctx, records, memory.Heap{}); err != nil {
			return nil, err
		}
		for i, n := range records {
			values, err := reader.Parse(i)
			if err == nil {
				c.add(values, m.homeOf(reader, i, n))
			}
		}
	}
	return c, nil
}

func (c *census) add(values []record.Value, at *home) {
	for i, key := range pathKeys {
		c.own[key] = c.own[key] || values[i].Kind != record.Missing
	}
	for i, v := range values[len(pathKeys):] {
		name, ok := nameIn(&v)
		if !ok {
			continue
		}
		c.listed[stemHash(listing.Join(at.dir, name))] = true
		if i == 0 {
			c.classes[at.partOf(name, "label")] = true
		}
	}
}

// describe sets the schema and the description.
func (m *manifest) describe(ctx context.Context, r *format.Request, tables []storage.Row) error {
	if err := refuseSplitTables(m.files, tables); err != nil {
		return err
	}
	const entrySize = 32
	scratch := r.Keep.NewAccount()
	defer scratch.Close()
	if err := scratch.Charge("the names in the metadata", entrySize*m.Len()*int64(len(m.columns))); err != nil {
		return err
	}
	c, err := m.takeCensus(ctx, r)
	if err != nil {
		return err
	}
	m.own = c.own
	m.schema = m.schemaWith(slices.Sorted(maps.Keys(c.classes)))
	m.description = m.Source.Describe()
	m.description.Misread = manifestStep
	m.description.Repeated = m.files.FindRepeat(tables)
	var unlisted []storage.Row
	for row := range m.files.All() {
		if listing.IsImageName(m.files.Name(row)) && !c.listed[stemHash(m.files.Path(row))] {
			unlisted = append(unlisted, row)
		}
	}
	if unlisted != nil {
		m.description.Warnings = append(m.description.Warnings,
			fmt.Sprintf("images that the metadata does not name are no records: %s", m.files.Show(unlisted)))
	}
	return nil
}

// refuseSplitTables keeps a folder's test set out of its training set.
func refuseSplitTables(files *listing.Selection, tables []storage.Row) error {
	for _, run := range files.Runs() {
		if !run.AllChildren {
			continue
		}
		var children []string
		for _, table := range tables {
			below, ok := strings.CutPrefix(files.Path(table), listing.Join(run.Root, ""))
			child, _, nested := strings.Cut(below, "/")
			if ok && nested {
				children = append(children, child)
			}
		}
		children = sortedSet(children)
		if len(children) < 2 {
			return nil
		}
		return refuseSplitFolders(run.Root, children)
	}
	return nil
}
