package parquet

import (
	meta "github.com/parquet-go/parquet-go/format"
)

const (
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

// keeps is true if a string of this size stays in the file. s may be nil.
func (s *site) keeps(size int) bool {
	switch {
	case s == nil || size < smallestInPlace:
		return false
	case s.codec == meta.Uncompressed:
		return true
	case size < smallestSnappyInPlace:
		return false
	case s.stored != nil:
		s.blocks = snappyBlocks(s.stored)
		s.stored = nil
	}
	return s.blocks != nil
}

// locate finds a string that s keeps, from its place in the content.
func (s *site) locate(start, size int) reference {
	s.used = true
	if s.codec == meta.Uncompressed {
		return reference{offset: int(s.offset) + start, stored: size, size: size}
	}
	first := start / snappyBlock
	end := (start + size + snappyBlock - 1) / snappyBlock
	return reference{
		offset:   int(s.offset) + s.blocks[first],
		stored:   s.blocks[end] - s.blocks[first],
		inflated: min(end*snappyBlock, s.size) - first*snappyBlock,
		skip:     start - first*snappyBlock,
		size:     size,
	}
}
