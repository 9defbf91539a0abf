package parquet

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/zstd"
	meta "github.com/parquet-go/parquet-go/format"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
)

const (
	// Larger pages of plain strings are read as a stream. pyarrow puts 1,024 photos in one.
	maxWholePage = 4 << 20
	// maxStreamedLevels and maxZstdWindow bound what a stream holds.
	maxStreamedLevels = 1 << 20
	maxZstdWindow     = 8 << 20
)

// errNoStream means that the column must be copied again from whole pages, which also explain any damage.
// If it comes of mending a copy, the next try succeeds.
var errNoStream = fault.New(fault.Unavailable, "indexing", "a Parquet column is being copied again").
	WithHint("ask again shortly")

// streams is true for a page that is to be read as a stream.
func (r *pageReader) streams(header *meta.PageHeader) bool {
	// A page has only one of these headers, and the others read as plain.
	encoding := header.DataPageHeader.V.Encoding | header.DataPageHeaderV2.V.Encoding
	codec := r.codecOf(header)
	return r.mayStream && header.UncompressedPageSize > maxWholePage && encoding == meta.Plain &&
		(codec == meta.Uncompressed || codec == meta.Snappy || codec == meta.Zstd)
}

// storedBody is the bytes of a page as they are in the file.
type storedBody struct {
	ctx      context.Context
	pages    *pageReader
	left     int
	checksum uint32
	// err is the file's own, as opposed to damage.
	err error
}

func (b *storedBody) Read(dst []byte) (int, error) {
	if b.left == 0 {
		return 0, io.EOF
	}
	if len(b.pages.ahead) == 0 && b.err == nil {
		b.err = b.pages.readAhead(b.ctx)
	}
	if b.err != nil {
		return 0, b.err
	}
	n := copy(dst[:min(len(dst), b.left)], b.pages.ahead)
	b.checksum = crc32.Update(b.checksum, crc32.IEEETable, dst[:n])
	b.pages.advance(n)
	b.left -= n
	return n, nil
}

// stream is visit for a page whose header has been read. The page has only its levels, and then a stream.
func (r *pageReader) stream(ctx context.Context, p *page, use func(*page) error) error {
	body := &storedBody{ctx: ctx, pages: r, left: int(p.header.CompressedPageSize)}
	err := r.streamBody(body, p, use)
	if body.err != nil || errors.Is(err, errNoStream) {
		return cmp.Or(body.err, err)
	}
	if _, err := io.Copy(io.Discard, body); err != nil {
		return err
	}
	return cmp.Or(checkSum(&p.header, body.checksum), err)
}

func (r *pageReader) streamBody(body *storedBody, p *page, use func(*page) error) error {
	levels, err := levelsSize(&p.header)
	if err != nil || levels > maxStreamedLevels {
		return errNoStream
	}
	p.levels = make([]byte, levels)
	if _, err := io.ReadFull(body, p.levels); err != nil {
		return errNoStream
	}
	p.size = int(p.header.UncompressedPageSize) - levels
	codec := r.codecOf(&p.header)
	p.site = &site{offset: r.offset, size: p.size, codec: codec}
	var content io.Reader = body
	switch codec {
	case meta.Snappy:
		content = &snappyReader{stored: bufio.NewReaderSize(body, 4*snappyBlock), site: p.site}
	case meta.Zstd:
		decoder, err := zstd.NewReader(body, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
		if err != nil {
			return err
		}
		defer decoder.Close()
		content = decoder
		p.site = nil
	}
	p.strings = &streamedStrings{content: bufio.NewReaderSize(content, snappyBlock), page: p, record: r.limits.Record}
	if p.header.Type == meta.DataPage {
		for range r.levelKinds {
			if p.content, err = p.strings.appendLevels(p.content); err != nil {
				return err
			}
		}
	}
	return use(p)
}

// streamedStrings are plain strings that are read one after another.
type streamedStrings struct {
	content *bufio.Reader
	page    *page
	record  limit.Limit
	// position counts the bytes of content that have been read.
	position int
}

// nextSize reads a length, and moves position past what follows it.
func (s *streamedStrings) nextSize() (int, error) {
	var stated [4]byte
	_, err := io.ReadFull(s.content, stated[:])
	size := int(binary.LittleEndian.Uint32(stated[:]))
	s.position += len(stated) + size
	if err != nil || s.position > s.page.size {
		return 0, errNoStream
	}
	return size, nil
}

func (s *streamedStrings) appendContent(dst []byte, size int) ([]byte, error) {
	dst = extend(dst, size)
	if _, err := io.ReadFull(s.content, dst[len(dst)-size:]); err != nil {
		return dst, errNoStream
	}
	return dst, nil
}

// appendLevels takes one kind of a V1 page's levels, with their length.
func (s *streamedStrings) appendLevels(dst []byte) ([]byte, error) {
	size, err := s.nextSize()
	if err != nil || size > maxStreamedLevels {
		return dst, errNoStream
	}
	return s.appendContent(binary.LittleEndian.AppendUint32(dst, uint32(size)), size)
}

func (s *streamedStrings) appendNext(dst []byte, n int) (_ []byte, err error) {
	start := len(dst)
	for i := 0; i < n && err == nil; i++ {
		dst, err = s.appendOne(dst, len(dst)-start)
	}
	return dst, err
}

func (s *streamedStrings) appendOne(dst []byte, before int) ([]byte, error) {
	size, err := s.nextSize()
	if err != nil {
		return dst, err
	}
	if err := s.record.Check(int64(before + size)); err != nil {
		return dst, err
	}
	if !s.page.site.keeps(size) {
		return s.appendContent(appendStringSize(dst, size), size)
	}
	if _, err := s.content.Discard(size); err != nil {
		return dst, errNoStream
	}
	return appendReference(dst, s.page.site.locate(s.position-size, size)), nil
}
