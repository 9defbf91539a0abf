package column

import (
	"slices"
	"strconv"

	"batchwell/pipeline/derived"
	"batchwell/pipeline/record"
)

const (
	formatVersion = 1
	// segmentRecords bounds the memory that filling a column takes.
	segmentRecords = 1 << 20
	// Beyond so many files, neighbours share their segments, so that few need opening.
	manyParts = 1024
)

// segment is the records whose values are stored together.
type segment struct {
	// version is that of the segment's files, and offset counts their records before it.
	version record.Digest
	offset  int64
	// first and end number its records in the source.
	first, end int64
}

func (s segment) key(c *Column) derived.Key {
	return derived.NewKey("column", formatVersion, c.Key, string(s.version[:]), strconv.FormatInt(s.offset, 10))
}

func segmentsOf(parts []record.Part) []segment {
	var segments []segment
	var first int64
	for group := range slices.Chunk(parts, len(parts)/manyParts+1) {
		version := record.JoinVersions(group)
		end := first
		for _, part := range group {
			end += part.Records
		}
		for from := first; from < end; from += segmentRecords {
			segments = append(segments, segment{version, from - first, from, min(from+segmentRecords, end)})
		}
		first = end
	}
	return segments
}
