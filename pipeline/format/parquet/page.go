package parquet

import (
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"

	meta "github.com/parquet-go/parquet-go/format"

	"batchwell/pipeline/limit"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/storage"
)

const (
	// Old writers put a page's least and greatest values in its header, however long.
	maxHeaderSize = 64 << 20
	// inflateSlack lets decoders write in whole vectors.
	inflateSlack = 64
)

// page is a checked and inflated page.
type page struct {
	header meta.PageHeader
	// offset is where its header starts in the file.
	offset int64
	// levels is those of a V2 page. Other pages have them at the start of content.
	levels, content []byte
	// site is set if content's strings can be read in place.
	site *site
	// strings stands for all of content after the levels, in a page that is read as a stream.
	strings *streamedStrings
	// size is that of all the content.
	size int
}

// pageReader gives the pages of a column chunk.
type pageReader struct {
	blob   storage.Blob
	codec  meta.CompressionCodec
	limits *limit.Set
	room   *room
	// inPlace is true for a column whose large values may stay in the file.
	inPlace, mayStream bool
	// levelKinds counts the kinds of levels that the column has.
	levelKinds int
	// windowSize is how far it reads ahead.
	windowSize int

	// ahead is the part of window that holds the bytes from offset on.
	offset, end   int64
	window, ahead []byte
}

// visit gives the next page to use, which must keep no part of it.
func (r *pageReader) visit(ctx context.Context, use func(*page) error) error {
	p := page{offset: r.offset}
	if err := r.readHeader(ctx, &p.header); err != nil {
		return err
	}
	stored := int(p.header.CompressedPageSize)
	inflated := int(p.header.UncompressedPageSize)
	if stored < 0 || inflated < 0 || int64(stored) > r.end-r.offset {
		return damagef("its header gives it %d bytes, where its column has %d left", stored, r.end-r.offset)
	}
	if err := r.limits.Page.Check(int64(max(stored, inflated))); err != nil {
		return err
	}
	if r.streams(&p.header) {
		return r.stream(ctx, &p, use)
	}
	if r.codec == meta.Uncompressed {
		inflated = 0
	}
	buffer, err := r.room.take(ctx, stored+inflated+inflateSlack)
	if err != nil {
		return err
	}
	defer r.room.give(buffer)
	offset := r.offset
	body, err := r.readBody(ctx, buffer[:stored])
	if err != nil {
		return err
	}
	if err := checkSum(&p.header, crc32.ChecksumIEEE(body)); err != nil {
		return err
	}
	if err := r.inflate(&p, body, offset, buffer[stored:][:inflated]); err != nil {
		return err
	}
	return use(&p)
}

func (r *pageReader) readHeader(ctx context.Context, header *meta.PageHeader) error {
	for {
		message, err := measureThrift(r.ahead)
		more := int64(len(r.ahead)) < min(r.end-r.offset, maxHeaderSize)
		if errors.Is(err, errCutThrift) && more {
			if err := r.readAhead(ctx); err != nil {
				return err
			}
			continue
		}
		if err == nil {
			err = message.decode(header)
		}
		if err != nil {
			return damagef("its header cannot be read: %v", err)
		}
		r.advance(len(message.data))
		return nil
	}
}

func (r *pageReader) readAhead(ctx context.Context) error {
	size := int(min(int64(max(r.windowSize, 2*len(r.ahead))), r.end-r.offset))
	if size > len(r.window) {
		r.close()
		r.window = memory.Get(size)
	}
	r.ahead = r.window[:size]
	return r.blob.Read(ctx, storage.Range{Offset: r.offset, Dst: r.ahead})
}

// readBody gives the next len(buffer) bytes: in buffer, unless they have been read already.
func (r *pageReader) readBody(ctx context.Context, buffer []byte) ([]byte, error) {
	defer r.advance(len(buffer))
	if len(buffer) <= len(r.ahead) {
		return r.ahead[:len(buffer)], nil
	}
	known := copy(buffer, r.ahead)
	return buffer, r.blob.Read(ctx, storage.Range{Offset: r.offset + int64(known), Dst: buffer[known:]})
}

func (r *pageReader) advance(n int) {
	r.offset += int64(n)
	r.ahead = r.ahead[min(n, len(r.ahead)):]
}

// inflate sets the page's content from its body, which lies at offset.
func (r *pageReader) inflate(p *page, body []byte, offset int64, buffer []byte) error {
	codec := r.codecOf(&p.header)
	levels, err := levelsSize(&p.header)
	if err != nil {
		return err
	}
	p.levels = body[:levels]
	p.content = body[levels:]
	stored := p.content
	if codec != meta.Uncompressed {
		inflate, known := codecs[codec]
		if !known {
			return unsupported("its codec is %v", codec)
		}
		p.content = buffer[levels:]
		if len(p.content) > 0 && !inflate(p.content, stored) {
			return damagef("it is not %d bytes compressed with %v", len(p.content), codec)
		}
	}
	p.size = len(p.content)
	if r.inPlace && (codec == meta.Uncompressed || codec == meta.Snappy) {
		p.site = &site{offset: offset + int64(levels), size: p.size, stored: stored, codec: codec}
	}
	return nil
}

func (r *pageReader) codecOf(header *meta.PageHeader) meta.CompressionCodec {
	if compressed := header.DataPageHeaderV2.V.IsCompressed; compressed.Valid && !compressed.V {
		return meta.Uncompressed
	}
	return r.codec
}

// levelsSize is that of a V2 page's levels, which are never compressed.
func levelsSize(header *meta.PageHeader) (int, error) {
	repetition := int(header.DataPageHeaderV2.V.RepetitionLevelsByteLength)
	definitions := int(header.DataPageHeaderV2.V.DefinitionLevelsByteLength)
	size := repetition + definitions
	if min(repetition, definitions) < 0 || size > int(min(header.CompressedPageSize, header.UncompressedPageSize)) {
		return 0, damage("its levels are longer than it is")
	}
	return size, nil
}

// checkSum passes a page that has none.
func checkSum(header *meta.PageHeader, sum uint32) error {
	if header.CRC != 0 && uint32(header.CRC) != sum {
		return damage("its checksum does not match")
	}
	return nil
}

func (r *pageReader) close() {
	if r.window != nil {
		memory.Put(r.window)
	}
}

// cutSized splits off bytes that follow their length.
func cutSized(data []byte) (sized, rest []byte, err error) {
	if len(data) < 4 || int(binary.LittleEndian.Uint32(data)) > len(data)-4 {
		return nil, nil, errShortPage
	}
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return data[4:end], data[end:], nil
}
