package storage

import (
	"encoding/binary"
	"unsafe"

	"github.com/zeebo/xxh3"

	"batchwell/pipeline/fault"
)

// Row is a file or folder of a Table: its chunk, and where it starts there.
type Row uint32

const (
	chunkBits = 16
	chunkSize = 1 << chunkBits
	maxChunks = 1 << (32 - chunkBits)

	// rowOverhead covers the lists that hold a Row while files are sorted and chosen.
	rowOverhead    = 12
	parentOverhead = 64
	leastCharge    = 4 << 10
)

const (
	dirFlag = 1 << iota
	linkedFlag
)

var errTableFull = fault.New(fault.TooLarge, "limit_exceeded", "the names of the files take more than 4 GiB").
	WithHint("name fewer files, or pack them into tar or TFRecord shards")

// rowFields is a row unpacked. Its strings point into the table.
type rowFields struct {
	parent      int
	name        string
	dir, linked bool
	size        int64
	tag         string
	// target is set if linked is.
	target uint64
}

// add stores an entry of the folder with the number parent.
func (t *Table) add(parent int, e *entry) (Row, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var buffer [128]byte
	packed := pack(buffer[:0], parent, e)
	if err := t.spend(len(packed) + rowOverhead); err != nil {
		return 0, err
	}
	last := len(t.chunks) - 1
	switch {
	case last >= 0 && len(t.chunks[last])+len(packed) <= chunkSize:
	case last+1 == maxChunks:
		return 0, errTableFull
	default:
		last++
		// The first chunk grows as needed, since most tables are small.
		t.chunks = append(t.chunks, make([]byte, 0, min(last, 1)*chunkSize))
	}
	row := Row(last<<chunkBits | len(t.chunks[last]))
	t.chunks[last] = append(t.chunks[last], packed...)
	return row, nil
}

// addParent numbers a folder, whose path is from the top of the tree.
func (t *Table) addParent(parent parentFolder) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	last := len(t.parents) - 1
	if last >= 0 && t.parents[last] == parent {
		return last, nil
	}
	t.parents = append(t.parents, parent)
	return last + 1, t.spend(len(parent.path) + len(parent.location) + parentOverhead)
}

// spend charges in steps that grow with the table.
func (t *Table) spend(bytes int) error {
	t.credit -= int64(bytes)
	if t.credit >= 0 {
		return nil
	}
	step := max(leastCharge, t.charged/64) - t.credit
	if err := t.meter.Charge("the list of files", step); err != nil {
		return err
	}
	t.credit += step
	t.charged += step
	return nil
}

func pack(dst []byte, parent int, e *entry) []byte {
	dst = binary.AppendUvarint(dst, uint64(parent))
	dst = appendText(dst, e.name)
	if e.Dir {
		return append(dst, dirFlag)
	}
	if e.linked {
		dst = append(dst, linkedFlag)
		dst = binary.LittleEndian.AppendUint64(dst, xxh3.HashString(e.location))
	} else {
		dst = append(dst, 0)
	}
	dst = binary.AppendUvarint(dst, uint64(e.Size))
	return appendText(dst, e.store.tag(e.Info))
}

func (t *Table) readName(r Row) (parent int, name string, rest []byte) {
	packed := t.chunks[r>>chunkBits][r%chunkSize:]
	number, n := binary.Uvarint(packed)
	name, rest = cutText(packed[n:])
	return int(number), name, rest
}

func (t *Table) read(r Row) rowFields {
	parent, name, rest := t.readName(r)
	fields := rowFields{parent: parent, name: name, dir: rest[0] == dirFlag, linked: rest[0] == linkedFlag}
	rest = rest[1:]
	if fields.dir {
		return fields
	}
	if fields.linked {
		fields.target = binary.LittleEndian.Uint64(rest)
		rest = rest[8:]
	}
	size, n := binary.Uvarint(rest)
	fields.size = int64(size)
	fields.tag, _ = cutText(rest[n:])
	return fields
}

func appendText(dst []byte, text string) []byte {
	dst = binary.AppendUvarint(dst, uint64(len(text)))
	return append(dst, text...)
}

// cutText does not copy: a row's bytes never change.
func cutText(packed []byte) (text string, rest []byte) {
	length, n := binary.Uvarint(packed)
	packed = packed[n:]
	return unsafe.String(unsafe.SliceData(packed), length), packed[length:]
}
