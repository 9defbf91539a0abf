package rowfile

import (
	"context"
	"slices"
	"sync/atomic"

	"batchwell/pipeline/format"
	"batchwell/pipeline/keep"
	"batchwell/pipeline/record"
	"batchwell/pipeline/storage"
)

// Dataset is the record.Source of some files of rows.
type Dataset struct {
	*format.Request
	Files []*File
	// Memory is refunded by Close.
	Memory *keep.Account

	infos  []storage.Info
	format Format
	// reading is all but a file itself that decides its rows and values.
	reading  string
	indexes  []*index
	meter    *meter
	assembly Assembly
	// starts has the number of each file's first row, then the count of rows.
	starts []int64
	bytes  int64
	remote bool

	fingerprint, checksum, version record.Digest
	// refused is when there was last no room for a block.
	refused atomic.Int64
}

// Len implements record.Source.
func (d *Dataset) Len() int64 {
	if groups := d.assembly.Groups; groups != nil {
		return int64(max(len(groups.Starts)-1, 0))
	}
	return d.Rows()
}

// Rows counts the rows of all files.
func (d *Dataset) Rows() int64 { return d.starts[len(d.starts)-1] }

// Schema implements record.Source.
func (d *Dataset) Schema() record.Schema { return d.assembly.Schema }

// Describe implements record.Source.
func (d *Dataset) Describe() record.Description {
	return record.Description{
		Files: len(d.infos), FirstFile: d.infos[0].Path, Bytes: d.bytes, Remote: d.remote,
		Warnings: append(d.fileWarnings(), d.assembly.Warnings...), Misread: d.assembly.Misread,
	}
}

func (d *Dataset) identify() {
	fingerprint := format.NewHasher().Add("", d.Len())
	for _, info := range d.infos {
		fingerprint.Add(info.Path, info.Size)
	}
	checksum := format.NewHasher()
	version := format.NewHasher()
	for _, f := range d.Files {
		fingerprint.Add(string(f.Edges[:]), 0)
		checksum.Add(string(f.Edges[:]), f.Info.Size).Add(string(f.Checksum[:]), f.Rows)
		version.Add(string(f.origin[:]), 0)
	}
	d.fingerprint = fingerprint.Sum()
	d.checksum = checksum.Sum()
	d.version = version.Sum()
}

// Fingerprint implements record.Source.
func (d *Dataset) Fingerprint() record.Digest { return d.fingerprint }

// Checksum implements record.Source.
func (d *Dataset) Checksum() record.Digest { return d.checksum }

// Parts implements record.Source. A group's rows may come from any of the files.
func (d *Dataset) Parts() []record.Part {
	if d.assembly.Groups != nil {
		return []record.Part{{Version: d.version, Records: d.Len()}}
	}
	reading := format.NewHasher().Add(d.assembly.Reading, 0).Sum()
	parts := make([]record.Part, len(d.Files))
	for i, f := range d.Files {
		version := format.NewHasher().Add(string(f.origin[:]), 0).Add(string(reading[:]), 0).Sum()
		parts[i] = record.Part{Version: version, Records: f.Rows}
	}
	return parts
}

// Origin implements record.Source.
func (d *Dataset) Origin(n int64) (file record.Digest, position int64) {
	if d.assembly.Groups != nil {
		return d.version, n
	}
	at := d.fileOf(n)
	return d.Files[at].origin, n - d.starts[at]
}

// Verify implements record.Source. It asks an object store only now and then.
func (d *Dataset) Verify(ctx context.Context, n int64) error {
	if groups := d.assembly.Groups; groups != nil {
		n = groups.appendRows(nil, n)[0]
	}
	f := d.Files[d.fileOf(n)]
	now := clock()
	if f.original.Remote() && now-f.checked.Load() < int64(remoteCheckEvery) {
		return nil
	}
	return fileRead{file: f, blob: f.original}.run(ctx, nil, now)
}

// Close implements record.Source.
func (d *Dataset) Close() {
	for _, f := range d.Files {
		if f != nil {
			f.close()
		}
	}
	for _, x := range d.indexes {
		if x != nil {
			x.stored.Release()
		}
	}
	d.Memory.Close()
}

// fileOf returns the position of the file that holds a row.
func (d *Dataset) fileOf(row int64) int {
	after, _ := slices.BinarySearch(d.starts, row+1)
	return after - 1
}

// EachRow visits all rows in order. A row's data is valid during its visit.
func (d *Dataset) EachRow(ctx context.Context, visit func(number int64, r Row) error) error {
	const bytesAtOnce = 4 << 20
	rows := loader{dataset: d}
	buffer := &reusedBuffer{}
	var numbers []int64
	for i, f := range d.Files {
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
