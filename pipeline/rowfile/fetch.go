package rowfile

import (
	"cmp"
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/storage"
)

// Blocks and copies hold the version of a file that was indexed, so a late
// check never serves wrong bytes. Each load checks one local file; the others
// it touches are checked when their last check is this old.
const (
	localCheckEvery  = 250 * time.Millisecond
	remoteCheckEvery = 5 * time.Second
	// Among many files, checks come no more often than this for each, which leaves them a small share of a core.
	checkSpacing = 100 * time.Microsecond
)

// fetcher does a load's I/O. Storage merges the ranges that lie near one another.
type fetcher struct {
	reads  []fileRead
	ranges []storage.Range
	// uses[i] says what ranges[i] is for.
	uses []rangeUse
}

// fileRead is one call of a blob's Read: ranges[from:to], or only its check.
type fileRead struct {
	file     *File
	blob     storage.Blob
	from, to int
}

// rangeUse is the rows that a range holds, which lie end to end unless it is a new block.
type rangeUse struct {
	rows  []absentRow
	size  int64
	block bool
}

func (t *fetcher) fetch(ctx context.Context, l *loader, alloc memory.Allocator) error {
	now := clock()
	t.planChecks(l, now)
	err := t.allocate(t.planRanges(l), alloc)
	if err == nil {
		err = t.read(ctx, now)
	}
	for i, use := range t.uses {
		read := t.ranges[i]
		if use.block {
			l.dataset.settleBlock(&l.dataset.Files[use.rows[0].file].blocks, read, err == nil)
		}
		if err != nil {
			continue
		}
		for _, r := range use.rows {
			start := r.offset - read.Offset
			l.rows[r.at].Data = read.Dst[start : start+r.size : start+r.size]
		}
	}
	clear(t.ranges)
	return err
}

// planChecks sees to it that files read from blocks or copies are unchanged.
func (t *fetcher) planChecks(l *loader, now int64) {
	t.reads = t.reads[:0]
	localEvery := max(localCheckEvery, checkSpacing*time.Duration(len(l.dataset.Files)))
	for i, at := range l.visited {
		f := l.dataset.Files[at]
		if f.blocks.slots == nil && f.copies == nil {
			continue
		}
		age := time.Duration(now - f.checked.Load())
		if age > remoteCheckEvery || (i == 0 || age > localEvery) && !f.original.Remote() {
			t.reads = append(t.reads, fileRead{file: f, blob: f.original})
		}
	}
}

// planRanges covers the absent rows with ranges, and returns the size of those that are not blocks.
func (t *fetcher) planRanges(l *loader) (size int64) {
	t.ranges = t.ranges[:0]
	t.uses = t.uses[:0]
	lastFile := -1
	for absent := l.absent; len(absent) > 0; {
		first := absent[0]
		f := l.dataset.Files[first.file]
		if first.file != lastFile {
			t.reads = append(t.reads, fileRead{file: f, blob: f.Content, from: len(t.ranges)})
			lastFile = first.file
		}
		var wanted storage.Range
		var use rangeUse
		if l.wantsBlocks() {
			wanted, use.block = l.dataset.reserveBlock(&f.blocks, first.offset, first.size)
		}
		if use.block {
			use.rows = within(absent, wanted.Offset+int64(len(wanted.Dst)))
		} else {
			wanted.Offset = first.offset
			use.rows, use.size = adjoining(absent)
			size += use.size
		}
		t.ranges = append(t.ranges, wanted)
		t.uses = append(t.uses, use)
		t.reads[len(t.reads)-1].to = len(t.ranges)
		absent = absent[len(use.rows):]
	}
	return size
}

// within gives the leading rows of one file that end by end.
func within(rows []absentRow, end int64) []absentRow {
	n := 1
	for n < len(rows) && rows[n].file == rows[0].file && rows[n].offset+rows[n].size <= end {
		n++
	}
	return rows[:n]
}

// adjoining gives the leading rows that lie end to end, and their size.
func adjoining(rows []absentRow) ([]absentRow, int64) {
	n, size := 1, rows[0].size
	for n < len(rows) && rows[n].file == rows[0].file && rows[n].offset == rows[0].offset+size {
		size += rows[n].size
		n++
	}
	return rows[:n], size
}

func (t *fetcher) allocate(size int64, alloc memory.Allocator) error {
	if size == 0 {
		return nil
	}
	buffer, err := alloc.Alloc(int(size))
	if err != nil {
		return err
	}
	for i, use := range t.uses {
		if !use.block {
			t.ranges[i].Dst = buffer[:use.size]
			buffer = buffer[use.size:]
		}
	}
	return nil
}

// read goes through local files in turn, and remote ones at once.
func (t *fetcher) read(ctx context.Context, now int64) error {
	var remote *errgroup.Group
	var err error
	for _, r := range t.reads {
		if len(t.reads) == 1 || !r.blob.Remote() {
			err = r.run(ctx, t.ranges, now)
			if err != nil {
				break
			}
			continue
		}
		if remote == nil {
			remote = &errgroup.Group{}
			remote.SetLimit(format.RemoteConcurrency)
		}
		remote.Go(func() (err error) {
			defer fault.Recover(&err)
			return r.run(ctx, t.ranges, now)
		})
	}
	if remote != nil {
		return cmp.Or(remote.Wait(), err)
	}
	return err
}

func (r fileRead) run(ctx context.Context, ranges []storage.Range, now int64) error {
	if err := r.blob.Read(ctx, ranges[r.from:r.to]...); err != nil {
		return format.InFile(err, *r.file.Info)
	}
	if r.blob == r.file.original {
		r.file.checked.Store(now)
	}
	return nil
}
