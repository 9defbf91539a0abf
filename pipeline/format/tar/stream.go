package tar

import (
	"errors"
	"io"

	"batchwell/pipeline/rowfile"
)

// tarStream counts and notes what archive/tar reads, and lets it skip members' data.
type tarStream struct {
	*rowfile.Scanner
	indexer *rowfile.Indexer
	offset  int64
}

func (s *tarStream) Read(p []byte) (int, error) {
	n, err := s.Scanner.Read(p)
	s.indexer.Note(p[:n])
	s.offset += int64(n)
	return n, err
}

// Seek goes forward from the current offset, which is all archive/tar asks for.
// It notes the data that is read in any case: small members, and all of a compressed shard.
func (s *tarStream) Seek(distance int64, _ int) (_ int64, err error) {
	var skipped int64
	if distance < rowfile.LongSkip || s.indexer.Compression != "" {
		skipped, err = s.Visit(distance, s.indexer.Note)
	} else {
		skipped, err = s.Skip(distance)
	}
	s.offset += skipped
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return s.offset, err
}
