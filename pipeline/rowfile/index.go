package rowfile

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/vmihailenco/msgpack/v5"

	"batchwell/pipeline/derived"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/storage"
)

// An index covers one file, or several small ones. It is an entry for each row, then the files'
// summaries, then the size of those. An entry is the row's offset (8 bytes) and size (4).
const (
	indexVersion = 2
	entrySize    = 12
	footerSize   = 8
)

// index gives the position of each row of some neighbouring files.
type index struct {
	stored storedIndex
	blocks blocks
}

// storedIndex is a file in the state folder, or memory in its place.
type storedIndex interface {
	Size() int64
	Read(ctx context.Context, ranges ...storage.Range) error
	Release()
}

func appendEntry(entries []byte, offset, size int64) []byte {
	entries = binary.LittleEndian.AppendUint64(entries, uint64(offset))
	return binary.LittleEndian.AppendUint32(entries, uint32(size))
}

func decodeEntry(entry []byte) (offset, size int64) {
	return int64(binary.LittleEndian.Uint64(entry)), int64(binary.LittleEndian.Uint32(entry[8:]))
}

// openIndex opens the index of some files, which it builds if need be.
func (d *Dataset) openIndex(ctx context.Context, files span) (*index, []Summary, error) {
	parts := []string{d.reading, fmt.Sprint(d.Limits.Record.Max, d.Limits.CSVField.Max, d.Limits.Nesting.Max)}
	for _, info := range d.infos[files.from:files.to] {
		parts = append(parts, info.Identity(), info.Path)
	}
	write := func(ctx context.Context, dst io.Writer) error { return d.writeIndex(ctx, files, dst) }
	stored, err := d.Derived.Index(ctx, derived.NewKey("index", indexVersion, parts...), write)
	x := &index{stored: stored}
	inMemory := isStateFault(err)
	if inMemory {
		held := &memoryIndex{dataset: d}
		x.stored = held
		err = write(ctx, held)
	}
	if err != nil {
		return nil, nil, err
	}
	summaries, size, err := x.readSummaries(ctx)
	if err != nil {
		x.stored.Release()
		return nil, nil, err
	}
	if !inMemory {
		x.blocks = newBlocks(size, entrySize)
	}
	return x, summaries, nil
}

// isStateFault is true if the state folder failed to take an index, and not a file's copy.
func isStateFault(err error) bool {
	if err == nil {
		return false
	}
	e := fault.From(err)
	return e.File == "" && (e.Kind == fault.NoSpace || e.Kind == fault.Unavailable)
}

func (d *Dataset) writeIndex(ctx context.Context, files span, dst io.Writer) error {
	done, err := d.TakeTurn(ctx, d.infos[files.from].Remote())
	if err != nil {
		return err
	}
	defer done()
	var summaries []Summary
	var rows int64
	for at := files.from; at < files.to; at++ {
		summary, err := d.indexFile(ctx, &d.infos[at], dst, d.meter.of(at))
		if err != nil {
			return renumbered(err, rows)
		}
		summaries = append(summaries, summary)
		rows += summary.Rows
	}
	encoded, err := msgpack.Marshal(summaries)
	if err != nil {
		return err
	}
	_, err = dst.Write(binary.LittleEndian.AppendUint64(encoded, uint64(len(encoded))))
	return err
}

// readSummaries also returns the size of the entries.
func (x *index) readSummaries(ctx context.Context) (summaries []Summary, size int64, err error) {
	var footer [footerSize]byte
	end := x.stored.Size() - footerSize
	if err := x.stored.Read(ctx, storage.Range{Offset: end, Dst: footer[:]}); err != nil {
		return nil, 0, err
	}
	encoded := make([]byte, binary.LittleEndian.Uint64(footer[:]))
	size = end - int64(len(encoded))
	if err := x.stored.Read(ctx, storage.Range{Offset: size, Dst: encoded}); err != nil {
		return nil, 0, err
	}
	err = msgpack.Unmarshal(encoded, &summaries)
	return summaries, size, err
}

// memoryIndex stands in for a state folder that cannot be written.
type memoryIndex struct {
	dataset *Dataset
	data    []byte
}

func (m *memoryIndex) Write(p []byte) (int, error) {
	if needed := len(m.data) + len(p); needed > cap(m.data) {
		size := needed + needed/4
		if err := m.dataset.Memory.Charge("the dataset's index", int64(size)); err != nil {
			return 0, fault.From(err).WithHint("make sure that the server's --state-dir can be written, " +
				"or start it with a higher --memory-limit")
		}
		old := m.data
		m.data = append(make([]byte, 0, size), old...)
		m.dataset.Memory.Refund(int64(cap(old)))
	}
	m.data = append(m.data, p...)
	return len(p), nil
}

func (m *memoryIndex) Size() int64 { return int64(len(m.data)) }

func (m *memoryIndex) Read(_ context.Context, ranges ...storage.Range) error {
	for _, r := range ranges {
		copy(r.Dst, m.data[r.Offset:])
	}
	return nil
}

func (m *memoryIndex) Release() {}
