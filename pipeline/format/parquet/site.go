package parquet

import (
	"encoding/binary"

	meta "github.com/parquet-go/parquet-go/format"
)

const (
	// Google's Snappy, and so Arrow's, compresses each snappyBlock bytes alone, though the format does not promise it.
	snappyBlock = 64 << 10
	// Strings shorter than these cost less to copy than to read in place.
	smallestInPlace       = 8 << 10
	smallestSnappyInPlace = snappyBlock / 2
)

// reference says where in a file a string is.
type reference struct {
	// offset and stored give the bytes to read.
	offset, stored int
	// inflated is their size after Snappy, or 0 if they are the string itself.
	inflated int
	// skip and size give the string's place in what is inflated.
	skip, size int
}

// site is where a page's content lies in its file.
type site struct {
	offset int64
	size   int
	codec  meta.CompressionCodec
	// stored is Snappy's stream until it has been divided into blocks.
	stored []byte
	// blocks has the start of each in the stream, and then its end. It is nil if they depend on one another.
	blocks []int
	// used is true once a cell refers to the page.
	used bool
}

// locate finds the size bytes that start fromEnd before the content's end. It is false if they are to be copied.
func (s *site) locate(fromEnd, size int) (reference, bool) {
	start := s.size - fromEnd
	if s.codec == meta.Uncompressed {
		return reference{offset: int(s.offset) + start, stored: size, size: size}, true
	}
	if size < smallestSnappyInPlace {
		return reference{}, false
	}
	if s.stored != nil {
		s.blocks = snappyBlocks(s.stored)
		s.stored = nil
	}
	if s.blocks == nil {
		return reference{}, false
	}
	first := start / snappyBlock
	end := (start + size + snappyBlock - 1) / snappyBlock
	return reference{
		offset:   int(s.offset) + s.blocks[first],
		stored:   s.blocks[end] - s.blocks[first],
		inflated: min(end*snappyBlock, s.size) - first*snappyBlock,
		skip:     start - first*snappyBlock,
		size:     size,
	}, true
}

// snappyBlocks divides a stream that has been inflated without error.
func snappyBlocks(stream []byte) []int {
	_, at := binary.Uvarint(stream)
	var blocks []int
	for at < len(stream) {
		blocks = append(blocks, at)
		for filled := 0; filled < snappyBlock && at < len(stream); {
			stored, length, distance := snappyElement(stream[at:])
			if distance > filled || filled+length > snappyBlock {
				return nil
			}
			at += stored
			filled += length
		}
	}
	return append(blocks, at)
}

// snappyElement gives the next element's size, the length that it adds, and how far back it copies that from.
func snappyElement(stream []byte) (stored, length, distance int) {
	const literal, nearCopy, copy16, longestInTag = 0, 1, 2, 60
	tag := int(stream[0])
	length = tag>>2 + 1
	switch tag & 3 {
	case literal:
		extra := max(length-longestInTag, 0)
		if extra > 0 {
			var stated [4]byte
			copy(stated[:], stream[1:][:extra])
			length = int(binary.LittleEndian.Uint32(stated[:])) + 1
		}
		return 1 + extra + length, length, 0
	case nearCopy:
		return 2, tag>>2&7 + 4, tag>>5<<8 | int(stream[1])
	case copy16:
		return 3, length, int(binary.LittleEndian.Uint16(stream[1:]))
	}
	return 5, length, int(binary.LittleEndian.Uint32(stream[1:]))
}
