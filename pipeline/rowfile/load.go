package rowfile

import (
	"cmp"
	"context"
	"slices"

	"batchwell/pipeline/memory"
	"batchwell/pipeline/storage"
)

// loader finds rows in the index and in blocks, and fetches the rest.
type loader struct {
	dataset *Dataset
	rows    []Row
	// runs divides the load into rows that follow one another in a file.
	runs []rowRun
	// entries holds those read from stored indexes, and those of windows.
	entries []byte
	// absent lists the rows that are not in memory.
	absent []absentRow
	// visited lists the files of this load; marks has the same as a set.
	visited   []int
	marks     []uint64
	fetcher   fetcher
	scattered bool
}

type rowRun struct {
	file    int
	entries []byte
}

// absentRow is a row that must be read. at is its position in the load.
type absentRow struct {
	file, at     int
	offset, size int64
}

// load sets l.rows to the rows with these numbers. It finds all their entries before it reads any,
// so that the processor waits for many at once.
func (l *loader) load(ctx context.Context, numbers []int64, alloc memory.Allocator) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	l.reset(len(numbers))
	l.scattered = isScattered(numbers)
	for len(numbers) > 0 {
		run, err := l.findRun(ctx, numbers)
		if err != nil {
			return err
		}
		l.runs = append(l.runs, run)
		numbers = numbers[len(run.entries)/entrySize:]
	}
	l.findRows()
	slices.SortFunc(l.absent, func(a, b absentRow) int {
		return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.offset, b.offset))
	})
	return l.fetcher.fetch(ctx, l, alloc)
}

func (l *loader) reset(count int) {
	clear(l.rows[min(count, len(l.rows)):])
	l.rows = slices.Grow(l.rows[:0], count)[:count]
	l.runs = l.runs[:0]
	l.entries = l.entries[:0]
	l.absent = l.absent[:0]
	if l.marks == nil {
		l.marks = make([]uint64, len(l.dataset.Files)/64+1)
	}
	for _, file := range l.visited {
		l.marks[file/64] = 0
	}
	l.visited = l.visited[:0]
}

// findRun gives the entries of the leading numbers that follow one another in one file and one block of its index.
func (l *loader) findRun(ctx context.Context, numbers []int64) (run rowRun, err error) {
	d := l.dataset
	run.file = d.fileOf(numbers[0])
	if bit := uint64(1) << (run.file % 64); l.marks[run.file/64]&bit == 0 {
		l.marks[run.file/64] |= bit
		l.visited = append(l.visited, run.file)
	}
	f := d.Files[run.file]
	if f.Stride > 0 {
		start := len(l.entries)
		l.entries = appendEntry(l.entries, (numbers[0]-d.starts[run.file])*f.Stride, f.Largest)
		run.entries = l.entries[start:]
		return run, nil
	}
	offset := f.indexOffset + (numbers[0]-d.starts[run.file])*entrySize
	inBlock := (blockSize - offset&(blockSize-1) + entrySize - 1) / entrySize
	size := entrySize * runLength(numbers, min(d.starts[run.file+1]-numbers[0], inBlock))
	run.entries = f.index.blocks.find(offset, size)
	if run.entries == nil {
		run.entries, err = l.readEntries(ctx, f.index, offset, size)
	} else if l.scattered {
		memory.Prefetch(run.entries[:entrySize])
	}
	return run, err
}

func (l *loader) readEntries(ctx context.Context, x *index, offset, size int64) ([]byte, error) {
	if block, ok := l.dataset.reserveBlock(&x.blocks, offset, size); ok {
		err := x.stored.Read(ctx, block)
		l.dataset.settleBlock(&x.blocks, block, err == nil)
		return block.Dst[offset-block.Offset:][:size], err
	}
	start := len(l.entries)
	l.entries = slices.Grow(l.entries, int(size))[:start+int(size)]
	return l.entries[start:], x.stored.Read(ctx, storage.Range{Offset: offset, Dst: l.entries[start:]})
}

func (l *loader) findRows() {
	at := 0
	for _, run := range l.runs {
		held := &l.dataset.Files[run.file].blocks
		for entries := run.entries; len(entries) > 0; entries = entries[entrySize:] {
			offset, size := decodeEntry(entries)
			data := held.find(offset, size)
			l.rows[at] = Row{Data: data, Offset: offset, File: run.file}
			if data == nil {
				l.absent = append(l.absent, absentRow{run.file, at, offset, size})
			}
			at++
		}
	}
}

// isScattered is false for rows in file order, even with some left out.
func isScattered(numbers []int64) bool {
	const sparsest = 16
	n := len(numbers)
	return n > 1 && (numbers[1] < numbers[0] || uint64(numbers[n-1]-numbers[0]) > uint64(sparsest*n))
}

// wantsBlocks is false for a pass in order over much local data, which gains
// too little from blocks of it to be worth their memory.
func (l *loader) wantsBlocks() bool {
	return l.scattered || l.dataset.remote || l.dataset.bytes <= smallDataset
}

// runLength counts the leading numbers that follow one another, up to most.
func runLength(numbers []int64, most int64) int64 {
	n := int64(1)
	for n < min(int64(len(numbers)), most) && numbers[n] == numbers[n-1]+1 {
		n++
	}
	return n
}

// lookAhead fetches a later row into the processor's cache while the i-th is
// parsed. The processor sees to rows that follow one another by itself.
func (l *loader) lookAhead(i int) {
	const rowsAhead, maxBytes = 4, 1 << 10
	if l.scattered && i+rowsAhead < len(l.rows) {
		data := l.rows[i+rowsAhead].Data
		memory.Prefetch(data[:min(len(data), maxBytes)])
	}
}
