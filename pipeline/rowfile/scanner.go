package rowfile

import (
	"bufio"
	"context"
	"io"

	"batchwell/pipeline/storage"
)

const (
	scanBuffer = 128 << 10
	// LongSkip is the length of a skip after which reading on would fetch mostly bytes to skip next.
	LongSkip = 16 << 10
	hopSize  = 2 << 10
)

// Scanner reads the headers in a file and skips what lies between them. In a
// local file it hops over long stretches. A stream it reads through.
type Scanner struct {
	*bufio.Reader
	// local is nil for a stream.
	local  *blobReader
	closer io.Closer
}

// NewScanner starts at the beginning of a blob.
func NewScanner(ctx context.Context, blob storage.Blob) (*Scanner, error) {
	size := int(min(blob.Size(), scanBuffer))
	if !blob.Remote() {
		local := &blobReader{ctx: ctx, blob: blob}
		return &Scanner{Reader: bufio.NewReaderSize(local, size), local: local}, nil
	}
	stream, err := blob.Sequential(ctx)
	if err != nil {
		return nil, err
	}
	return &Scanner{Reader: bufio.NewReaderSize(stream, size), closer: stream}, nil
}

// StreamScanner scans a stream.
func StreamScanner(stream io.Reader) *Scanner {
	return &Scanner{Reader: bufio.NewReaderSize(stream, scanBuffer)}
}

// Skip passes n bytes. If the file ends first it returns how many there were, and io.EOF.
func (s *Scanner) Skip(n int64) (int64, error) {
	buffered := int64(s.Buffered())
	if s.local == nil || n <= buffered || n < LongSkip {
		skipped, err := s.Discard(int(n))
		return int64(skipped), err
	}
	s.Reset(s.local)
	hop := min(n-buffered, s.local.blob.Size()-s.local.offset)
	s.local.offset += hop
	s.local.hopped = true
	if buffered+hop < n {
		return buffered + hop, io.EOF
	}
	return n, nil
}

// Visit is Skip that shows the bytes, a piece at a time.
func (s *Scanner) Visit(n int64, visit func([]byte)) (passed int64, err error) {
	for passed < n && err == nil {
		var piece []byte
		piece, err = s.Peek(int(min(n-passed, int64(max(s.Buffered(), 1)))))
		visit(piece)
		_, _ = s.Discard(len(piece)) // they are in the buffer
		passed += int64(len(piece))
	}
	return passed, err
}

// Close ends any request.
func (s *Scanner) Close() {
	if s.closer != nil {
		s.closer.Close()
	}
}

// blobReader reads a blob onward from an offset, and only a little after a hop.
type blobReader struct {
	ctx    context.Context
	blob   storage.Blob
	offset int64
	hopped bool
}

func (r *blobReader) Read(p []byte) (int, error) {
	n := min(int64(len(p)), r.blob.Size()-r.offset)
	if n == 0 {
		return 0, io.EOF
	}
	if r.hopped {
		n = min(n, hopSize)
		r.hopped = false
	}
	if err := r.blob.Read(r.ctx, storage.Range{Offset: r.offset, Dst: p[:n]}); err != nil {
		return 0, err
	}
	r.offset += n
	return int(n), nil
}
