package rowfile

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"unsafe"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/record"
	"batchwell/pipeline/storage"
)

const (
	// Opening a stored index costs as much as indexing a small local file.
	// So in a dataset of many files, about filesPerIndex such files share one.
	manyFiles     = 64
	smallFile     = 1 << 20
	filesPerIndex = 128

	// blobSize is about what a file's guarded storage.Blob and its first block's slot take.
	blobSize    = 480
	maxWarnings = 20
)

// span is a range of positions in a dataset's files.
type span struct{ from, to int }

// Open indexes the request's files in parallel, or opens their stored indexes.
func Open(ctx context.Context, r *format.Request, f Format) (record.Source, error) {
	d := &Dataset{
		Request: r, Files: make([]*File, len(r.Files)), Memory: r.Keep.NewAccount(),
		infos: r.Files, format: f, meter: newMeter(r.Build, r.Files),
		reading: fmt.Sprint(r.Format.Name(), " ", f.Version(), " ", r.Options.Text()),
	}
	if err := d.open(ctx); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func (d *Dataset) open(ctx context.Context) (err error) {
	if err := d.Memory.Charge("the dataset's list of files", d.tableSize()); err != nil {
		return err
	}
	errs := d.openFiles(ctx)
	d.starts = make([]int64, 1, len(d.Files)+1)
	var summaries int64
	for at, f := range d.Files {
		if errs[at] != nil {
			return renumbered(errs[at], d.Rows())
		}
		d.starts = append(d.starts, d.Rows()+f.Rows)
		d.bytes += f.Bytes
		d.remote = d.remote || f.original.Remote()
		// Parsed is taken to be as large as the Meta that it comes from.
		summaries += 2 * int64(len(f.Meta))
	}
	if err := d.Memory.Charge("the dataset's index", summaries); err != nil {
		return err
	}
	d.assembly, err = d.format.Assemble(ctx, d)
	if err != nil {
		return err
	}
	d.identify()
	return nil
}

func (d *Dataset) tableSize() (size int64) {
	const each = unsafe.Sizeof(storage.Info{}) + unsafe.Sizeof(File{}) + unsafe.Sizeof(fileProgress{}) + blobSize
	for _, info := range d.infos {
		size += int64(each) + int64(2*len(info.Path)+len(info.Version))
	}
	return size
}

// spans divides the files among indexes. Names decide where a span ends, so a new file changes only its own.
func (d *Dataset) spans() []span {
	var spans []span
	joinable := false
	for at, info := range d.infos {
		small := len(d.infos) > manyFiles && info.Size <= smallFile && !info.Remote()
		if small && joinable {
			spans[len(spans)-1].to++
		} else {
			spans = append(spans, span{at, at + 1})
		}
		joinable = small && xxh3.HashString(info.Path)%filesPerIndex != 0
	}
	return spans
}

// openFiles gives each span's error at its first file. It starts no span after one has
// failed, but finishes those begun, so that the first bad file is always the one reported.
func (d *Dataset) openFiles(ctx context.Context) []error {
	errs := make([]error, len(d.infos))
	var failed atomic.Bool
	var group errgroup.Group
	group.SetLimit(d.Workers + format.RemoteConcurrency)
	spans := d.spans()
	d.indexes = make([]*index, len(spans))
	for i, files := range spans {
		if failed.Load() {
			break
		}
		group.Go(func() error {
			errs[files.from] = fault.Contain(func() error { return d.openSpan(ctx, i, files) })
			if errs[files.from] != nil {
				failed.Store(true)
			}
			return nil
		})
	}
	_ = group.Wait() // the errors are in errs
	return errs
}

func (d *Dataset) openSpan(ctx context.Context, number int, files span) error {
	x, summaries, err := d.openIndex(ctx, files)
	if err != nil {
		return err
	}
	d.indexes[number] = x
	var rows int64
	for i, summary := range summaries {
		at := files.from + i
		f := d.newFile(&d.infos[at])
		d.Files[at] = f
		f.Summary = summary
		f.guard()
		f.index = x
		f.indexOffset = rows * entrySize
		f.origin = format.NewHasher().Add(f.Info.Identity(), 0).Add(d.reading, 0).Sum()
		if err := f.restore(ctx, d.meter.of(at)); err != nil {
			return renumbered(format.InFile(err, *f.Info), rows)
		}
		d.meter.of(at).reach(f.Info.Size)
		rows += f.Rows
	}
	return nil
}

// renumbered counts a fault's record from an earlier row.
func renumbered(err error, rowsBefore int64) error {
	e, ok := errors.AsType[*fault.Error](err)
	if !ok || e.Record == nil {
		return err
	}
	moved := *e
	moved.Record = new(rowsBefore + *e.Record)
	return &moved
}

func (d *Dataset) fileWarnings() (warnings []string) {
	count := 0
	for _, f := range d.Files {
		for _, warning := range f.Warnings {
			count++
			if count <= maxWarnings {
				warnings = append(warnings, fmt.Sprintf("%s: %s", f.Info.Path, warning))
			}
		}
	}
	if count > maxWarnings {
		warnings = append(warnings, fmt.Sprintf("and %d more warnings about files", count-maxWarnings))
	}
	return warnings
}
