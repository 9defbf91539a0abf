package parquet

import (
	"bufio"
	"encoding/binary"
	"io"
)

// Google's Snappy, and so Arrow's, compresses each snappyBlock bytes alone, though the format does not promise it.
const snappyBlock = 64 << 10

// snappyBlocks gives the start of each block of a stream, and then its end. It is nil if they depend on one another.
func snappyBlocks(stream []byte) []int {
	_, at := binary.Uvarint(stream)
	blocks := []int{at}
	for at < len(stream) {
		size, alone := snappyBlockSize(stream[at:])
		if !alone {
			return nil
		}
		at += size
		blocks = append(blocks, at)
	}
	return blocks
}

// snappyBlockSize measures the block that elements start with, and says whether it inflates alone.
func snappyBlockSize(elements []byte) (size int, alone bool) {
	for filled := 0; filled < snappyBlock && size < len(elements); {
		var start [5]byte
		copy(start[:], elements[size:])
		stored, length, distance := snappyElement(start)
		if distance > filled || filled+length > snappyBlock {
			return 0, false
		}
		size += stored
		filled += length
	}
	return size, size <= len(elements)
}

// snappyElement gives an element's size, the length that it adds, and how far back it copies that from.
func snappyElement(start [5]byte) (stored, length, distance int) {
	const literal, nearCopy, copy16, longestInTag = 0, 1, 2, 60
	tag := int(start[0])
	following := int(binary.LittleEndian.Uint32(start[1:]))
	length = tag>>2 + 1
	switch tag & 3 {
	case literal:
		extra := max(length-longestInTag, 0)
		if extra > 0 {
			length = following&(1<<(8*extra)-1) + 1
		}
		return 1 + extra + length, length, 0
	case nearCopy:
		return 2, tag>>2&7 + 4, tag>>5<<8 | following&0xff
	case copy16:
		return 3, length, following & 0xffff
	}
	return 5, length, following
}

// snappyReader inflates a stream of independent blocks, and lists them in its site.
type snappyReader struct {
	stored *bufio.Reader
	site   *site
	// unread is the end of inflated.
	alone, inflated, unread []byte
}

func (r *snappyReader) Read(dst []byte) (int, error) {
	if len(r.unread) == 0 {
		if err := r.nextBlock(); err != nil {
			return 0, err
		}
	}
	n := copy(dst, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func (r *snappyReader) nextBlock() error {
	s := r.site
	// Fewer bytes are left at the end, and a block that is cut short does not inflate.
	elements, _ := r.stored.Peek(2 * snappyBlock)
	header := 0
	if s.blocks == nil {
		var size uint64
		size, header = binary.Uvarint(elements)
		if header <= 0 || size != uint64(s.size) {
			return errNoStream
		}
		s.blocks = []int{header}
	}
	length := min(s.size-(len(s.blocks)-1)*snappyBlock, snappyBlock)
	if length <= 0 {
		return io.EOF
	}
	size, alone := snappyBlockSize(elements[header:])
	if !alone {
		return errNoStream
	}
	r.alone = append(binary.AppendUvarint(r.alone[:0], uint64(length)), elements[header:][:size]...)
	r.inflated = extend(r.inflated[:0], length)
	if !inflateSnappy(r.inflated, r.alone) {
		return errNoStream
	}
	s.blocks = append(s.blocks, s.blocks[len(s.blocks)-1]+size)
	r.unread = r.inflated
	_, err := r.stored.Discard(header + size)
	return err
}
