package source

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"batchwell/pipeline/limit"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/storage"
)

// Dataset is a numbered list of records. It is safe for concurrent use.
type Dataset struct {
	library *Library
	key     hash
	format  string
	options spec.CSV
	limits  limit.Set
	infos   []storage.Info
	// files is nil for an image folder, whose records are its infos.
	files []*file
	// starts has the number of each file's first row, then the count of rows.
	starts    []int64
	groups    *groups
	newParser newParser

	columns     []spec.Key
	warnings    []string
	bytes       int64
	remote      bool
	fingerprint hash

	reserved atomic.Int64
	closing  sync.Once
}

// Len is the number of records.
func (d *Dataset) Len() int64 {
	if d.groups != nil {
		return int64(max(len(d.groups.starts)-1, 0))
	}
	return d.rowCount()
}

// Describe implements record.Source.
func (d *Dataset) Describe() record.Description {
	description := record.Description{Format: d.format, Files: len(d.infos), Bytes: d.bytes, Remote: d.remote, Warnings: d.warnings}
	if len(d.infos) > 0 {
		description.FirstFile = d.infos[0].Path
	}
	return description
}

// Schema implements record.Source.
func (d *Dataset) Schema() record.Schema {
	schema := record.Schema{Table: d.format == spec.FormatCSV, HasFiles: d.format == spec.FormatFolder}
	if schema.Table {
		schema.Fields, schema.GroupBy = []record.Field{}, d.options.GroupBy
	}
	for _, key := range d.columns {
		schema.Fields = append(schema.Fields, record.Field{Key: key})
	}
	if schema.HasFiles {
		for _, name := range folderKeys {
			schema.Fields = append(schema.Fields, record.Field{Key: spec.Named(name)})
		}
	}
	return schema
}

// Parts implements record.Source.
func (d *Dataset) Parts() []record.Part { return []record.Part{{Version: d.key, Records: d.Len()}} }

// Fingerprint implements record.Source.
func (d *Dataset) Fingerprint() record.Digest { return d.fingerprint }

// Checksum implements record.Source.
func (d *Dataset) Checksum() record.Digest { return d.fingerprint }

// Close gives up the dataset's copies and memory. Its Readers must be idle.
func (d *Dataset) Close() {
	d.closing.Do(func() {
		for _, f := range d.files {
			if f != nil {
				d.library.release(f)
			}
		}
		d.release(d.reserved.Load())
	})
}

func (d *Dataset) measure() {
	for i, info := range d.infos {
		d.remote = d.remote || d.library.config.Tree.Blob(info).Remote()
		if d.files == nil {
			d.bytes += info.Size
		} else {
			d.bytes += d.files[i].Bytes
		}
	}
}

func (d *Dataset) takeFingerprint() {
	h := newHasher().add("", d.Len())
	for _, info := range d.infos {
		h.add(info.Path, info.Size)
	}
	for _, f := range d.files {
		h.add(string(f.Edges[:]), 0)
	}
	d.fingerprint = h.sum()
}

func (d *Dataset) rowCount() int64 {
	if d.files == nil {
		return int64(len(d.infos))
	}
	return d.starts[len(d.starts)-1]
}

// fileOf returns the position of the file that holds a row.
func (d *Dataset) fileOf(row int64) int {
	after, _ := slices.BinarySearch(d.starts, row+1)
	return after - 1
}

// reserve charges memory to the dataset until release or Close.
func (d *Dataset) reserve(bytes int64) error {
	budget := d.library.config.IndexMemory
	if !budget.TryTake(bytes) {
		return noIndexMemory(budget)
	}
	d.reserved.Add(bytes)
	return nil
}

func (d *Dataset) release(bytes int64) {
	d.reserved.Add(-bytes)
	d.library.config.IndexMemory.Give(bytes)
}

// eachRow visits all rows in order. A row's data is valid during its visit.
func (d *Dataset) eachRow(ctx context.Context, visit func(number int64, r row) error) error {
	const bytesAtOnce = 4 << 20
	rows, buffer := loader{dataset: d}, &reusedBuffer{}
	var numbers []int64
	for i, f := range d.files {
		atOnce := min(max(bytesAtOnce/max(f.Largest, 1), 1), 1<<14)
		for first, end := d.starts[i], d.starts[i+1]; first < end; first += atOnce {
			numbers = numbers[:0]
			for n := first; n < min(first+atOnce, end); n++ {
				numbers = append(numbers, n)
			}
			if err := rows.load(ctx, numbers, buffer); err != nil {
				return err
			}
			for k, r := range rows.rows {
				if err := visit(numbers[k], r); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// reusedBuffer is an Allocator whose each buffer replaces the last.
type reusedBuffer []byte

func (b *reusedBuffer) Alloc(n int) ([]byte, error) {
	*b = slices.Grow((*b)[:0], n)[:n]
	return *b, nil
}
