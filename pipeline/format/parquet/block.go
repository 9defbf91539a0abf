package parquet

import (
	"encoding/binary"
	"io"
)

// A copy is blocks of cells, a directory that has each block's end and stride, and a byte of flags.
// A block's cells are followed by a table of their starts and their end, unless all have one size, its stride.
const (
	blockRows = 512
	// entrySize is that of a number in a table or the directory.
	entrySize = 8
	// noStride marks a block that has a table.
	noStride = -1
	// withReferences is the flag of a copy that leaves some strings in the file.
	withReferences = 1
	// flushSize is how much is gathered for each write.
	flushSize = 64 << 10
)

// blockWriter writes a copy.
type blockWriter struct {
	dst io.Writer
	// pending is what follows the written bytes. The caller appends a cell to it, and then calls endCell.
	pending []byte
	written int64
	// start is where the open block starts, and ends has where each of its cells ends within it.
	start     int64
	ends      []int64
	directory []byte
	flags     byte
}

func (w *blockWriter) size() int64 { return w.written + int64(len(w.pending)) }

func (w *blockWriter) endCell() error {
	w.ends = append(w.ends, w.size()-w.start)
	if len(w.ends) == blockRows {
		w.endBlock()
	}
	return w.flushIfFull()
}

// addEqual adds cells of one size.
func (w *blockWriter) addEqual(cells []byte, size int) error {
	for len(cells) > 0 {
		count := min(len(cells)/size, blockRows-len(w.ends))
		start := w.size() - w.start
		w.pending = append(w.pending, cells[:count*size]...)
		cells = cells[count*size:]
		if count == blockRows {
			w.addEntry(int64(size))
			continue
		}
		for i := range count {
			w.ends = append(w.ends, start+int64((i+1)*size))
		}
		if len(w.ends) == blockRows {
			w.endBlock()
		}
	}
	return w.flushIfFull()
}

func (w *blockWriter) endBlock() {
	stride := w.ends[0]
	for i, end := range w.ends {
		if end != int64(i+1)*w.ends[0] {
			stride = noStride
			break
		}
	}
	if stride == noStride {
		w.pending = appendEntry(w.pending, 0)
		for _, end := range w.ends {
			w.pending = appendEntry(w.pending, end)
		}
	}
	w.addEntry(stride)
}

func (w *blockWriter) addEntry(stride int64) {
	w.start = w.size()
	w.ends = w.ends[:0]
	w.directory = appendEntry(appendEntry(w.directory, w.start), stride)
}

func (w *blockWriter) flushIfFull() error {
	if len(w.pending) < flushSize {
		return nil
	}
	_, err := w.dst.Write(w.pending)
	w.written = w.size()
	w.pending = w.pending[:0]
	return err
}

func (w *blockWriter) finish() error {
	if len(w.ends) > 0 {
		w.endBlock()
	}
	_, err := w.dst.Write(append(append(w.pending, w.directory...), w.flags))
	return err
}

func appendEntry(dst []byte, n int64) []byte { return binary.LittleEndian.AppendUint64(dst, uint64(n)) }

func entryAt(entries []byte, i int) int64 {
	return int64(binary.LittleEndian.Uint64(entries[i*entrySize:]))
}
