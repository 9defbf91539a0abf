package parquet

import (
	"context"
	"slices"
	"time"

	"batchwell/pipeline/format"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/storage"
)

const (
	// Above this size, a read for each cell of a block costs little beside the copying.
	maxHeldBlock = blockRows * (4 << 10)
	// Blocks of this size are worth huge pages.
	hugeBlock = 64 << 10
	// Runs of this many rows are read as cheaply as they are found in memory.
	longRun = 32
)

// loader reads the cells of some records.
type loader struct {
	source  *source
	records []int64
	rows    []rowAt
	// runs divides the records into those that follow one another in a block.
	runs    []rowRange
	strings inPlace

	alloc memory.Allocator
	// spare is the unused end of the last buffer from alloc.
	spare []byte
	// table takes part of a block's table.
	table []byte
	// checks counts the loads, and seen has the last in which each section was met.
	checks int
	seen   []int
}

// rowAt is a row of a section.
type rowAt struct {
	section int
	row     int64
}

// rowRange is the records from up to end of a load.
type rowRange struct{ from, end int }

// cells is one leaf's cells of the loaded records.
type cells struct {
	// columns has the leaf's column in each section, or nil.
	columns []*column
	data    [][]byte
	// firstString has, for each cell, the position of its first reference among the load's.
	// It is empty if there are none.
	firstString []int
	// widened has the integers of the cell that was parsed last.
	widened []byte
}

func (l *loader) begin(ctx context.Context, records []int64, alloc memory.Allocator) error {
	s := l.source
	if err := format.CheckRecords(records, s.Len()); err != nil {
		return err
	}
	l.records = append(l.records[:0], records...)
	l.rows = l.rows[:0]
	l.runs = l.runs[:0]
	l.strings.reset()
	l.alloc = alloc
	l.spare = nil
	for i, n := range records {
		if i > 0 && n == records[i-1]+1 {
			last := l.rows[i-1]
			if next := last.row + 1; next%blockRows != 0 && n < s.starts[last.section+1] {
				l.rows = append(l.rows, rowAt{last.section, next})
				l.runs[len(l.runs)-1].end++
				continue
			}
		}
		section := s.sectionOf(n)
		l.rows = append(l.rows, rowAt{section, n - s.starts[section]})
		l.runs = append(l.runs, rowRange{i, i + 1})
	}
	return l.checkFiles(ctx)
}

// checkFiles checks the first file of the load, and the others now and then.
func (l *loader) checkFiles(ctx context.Context) error {
	// Among many files, checks come no more often than this for each.
	const spacing = 100 * time.Microsecond
	s := l.source
	l.seen = slices.Grow(l.seen[:0], len(s.sections))[:len(s.sections)]
	l.checks++
	now := time.Now()
	var age time.Duration
	for _, r := range l.runs {
		section := l.rows[r.from].section
		if l.seen[section] == l.checks {
			continue
		}
		l.seen[section] = l.checks
		if err := s.sections[section].shard.verify(ctx, now, age); err != nil {
			return err
		}
		age = max(localCheckEvery, spacing*time.Duration(len(s.files)))
	}
	return ctx.Err()
}

// openCopies gives all the flags of the copies that hold the wanted cells.
func (l *loader) openCopies(ctx context.Context, wanted *cells) (flags byte, err error) {
	for _, r := range l.runs {
		at := l.rows[r.from]
		c := wanted.columns[at.section]
		if c == nil {
			continue
		}
		copied := c.copied.Load()
		if copied == nil {
			copied, err = l.source.copyOf(ctx, c, func(int64) {})
			if err != nil {
				return 0, err
			}
		}
		flags |= copied.flags
		copied.blocks[at.row/blockRows].prefetchEntry(at.row % blockRows)
	}
	return flags, nil
}

func (l *loader) loadCells(ctx context.Context, wanted *cells) error {
	flags, err := l.openCopies(ctx, wanted)
	if err != nil {
		return err
	}
	wanted.data = slices.Grow(wanted.data[:0], len(l.rows))[:len(l.rows)]
	for _, r := range l.runs {
		at := l.rows[r.from]
		dst := wanted.data[r.from:r.end]
		c := wanted.columns[at.section]
		if c == nil {
			clear(dst)
		} else if err := l.loadRun(ctx, c.copied.Load(), at.row, dst); err != nil {
			return format.InFile(err, c.section.shard.info)
		}
	}
	wanted.firstString = wanted.firstString[:0]
	if flags&withReferences != 0 {
		l.findReferences(wanted)
	}
	return nil
}

// scattered is false for long runs of records in file order.
func (l *loader) scattered() bool { return len(l.rows) < longRun*len(l.runs) }

// lookAhead fetches a later cell into the processor's cache while the i-th is parsed.
func (l *loader) lookAhead(from *cells, i int) {
	const cellsAhead, maxBytes = 4, 1 << 10
	if i+cellsAhead < len(from.data) && l.scattered() {
		if data := from.data[i+cellsAhead]; len(data) > 0 {
			memory.Prefetch(data[:min(len(data), maxBytes)])
		}
	}
}

func (l *loader) loadRun(ctx context.Context, copied *columnCopy, row int64, dst [][]byte) error {
	b := &copied.blocks[row/blockRows]
	first := row % blockRows
	if b.held.Load() == nil && l.scattered() {
		if err := l.source.holdBlock(ctx, copied, b); err != nil {
			return err
		}
	}
	data := b.held.Load()
	if data == nil {
		return l.readRun(ctx, copied, b, first, dst)
	}
	for i := range dst {
		dst[i] = b.cell(data, first+int64(i))
	}
	return nil
}

// holdBlock keeps a block of small cells in memory until the source closes, if there is room.
// Under a shuffle every block is as likely to be needed next.
func (s *source) holdBlock(ctx context.Context, copied *columnCopy, b *block) error {
	if b.size == 0 || b.size > maxHeldBlock || !s.memory.ChargeSpare(b.size) {
		return nil
	}
	data := make([]byte, b.size)
	if b.size >= hugeBlock {
		memory.AdviseHugePages(data)
	}
	err := copied.stored.Read(ctx, storage.Range{Offset: b.offset, Dst: data})
	if err != nil || !b.held.CompareAndSwap(nil, &data[0]) {
		s.memory.RefundSpare(b.size)
	}
	return err
}

// readRun reads cells of a block, from the first-th on.
func (l *loader) readRun(ctx context.Context, copied *columnCopy, b *block, first int64, dst [][]byte) error {
	l.table = l.table[:0]
	if b.stride == noStride {
		l.table = extend(l.table, (len(dst)+1)*entrySize)
		entries := storage.Range{Offset: b.offset + b.table + first*entrySize, Dst: l.table}
		if err := copied.stored.Read(ctx, entries); err != nil {
			return err
		}
	} else {
		for i := range int64(len(dst) + 1) {
			l.table = appendEntry(l.table, (first+i)*b.stride)
		}
	}
	start := entryAt(l.table, 0)
	data, err := l.take(int(entryAt(l.table, len(dst)) - start))
	if err != nil {
		return err
	}
	for i := range dst {
		dst[i] = data[entryAt(l.table, i)-start : entryAt(l.table, i+1)-start]
	}
	return copied.stored.Read(ctx, storage.Range{Offset: b.offset + start, Dst: data})
}

// take gives n bytes that last as long as the load. Small pieces share an allocation.
func (l *loader) take(n int) (piece []byte, err error) {
	const alignment, piecesAtOnce, largestShared = 8, 64, 64 << 10
	aligned := (n + alignment - 1) / alignment * alignment
	if aligned > len(l.spare) {
		if aligned > largestShared/4 {
			return l.alloc.Alloc(n)
		}
		l.spare, err = l.alloc.Alloc(min(aligned*min(len(l.rows), piecesAtOnce), largestShared))
		if err != nil {
			return nil, err
		}
	}
	piece = l.spare[:n:n]
	l.spare = l.spare[aligned:]
	return piece, nil
}
