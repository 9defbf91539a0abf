package parquet

import (
	"bytes"
	"encoding/binary"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	meta "github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// codecs each fill dst, and are false unless src holds exactly that much.
// The Parquet library's own grow their output as far as the input says.
var codecs = map[meta.CompressionCodec]func(dst, src []byte) bool{
	meta.Snappy: inflateSnappy,
	meta.Gzip:   inflateGzip,
	meta.Brotli: func(dst, src []byte) bool { return fills(dst, brotli.NewReader(bytes.NewReader(src))) },
	meta.Zstd:   inflateZstd,
	meta.Lz4Raw: inflateLZ4,
	// Writers disagreed on whether this one has Hadoop's frames.
	meta.Lz4: func(dst, src []byte) bool { return inflateHadoopLZ4(dst, src) || inflateLZ4(dst, src) },
}

var (
	gzipReaders = sync.Pool{New: func() any { return new(gzip.Reader) }}
	zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
		return zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderConcurrency(0))
	})
)

func inflateSnappy(dst, src []byte) bool {
	size, err := snappy.DecodedLen(src)
	if err != nil || size != len(dst) {
		return false
	}
	_, err = snappy.DecodeStrict(dst, src)
	return err == nil
}

func inflateGzip(dst, src []byte) bool {
	reader := gzipReaders.Get().(*gzip.Reader)
	defer gzipReaders.Put(reader)
	return reader.Reset(bytes.NewReader(src)) == nil && fills(dst, reader)
}

func fills(dst []byte, content io.Reader) bool {
	if _, err := io.ReadFull(content, dst); err != nil {
		return false
	}
	_, err := io.ReadFull(content, make([]byte, 1))
	return err == io.EOF
}

func inflateZstd(dst, src []byte) bool {
	decoder, err := zstdDecoder()
	if err != nil {
		return false
	}
	content, err := decoder.DecodeAll(src, dst[:0])
	if err != nil || len(content) != len(dst) {
		return false
	}
	// It has moved if the decoder wanted room to spare.
	if &content[0] != &dst[0] {
		copy(dst, content)
	}
	return true
}

func inflateLZ4(dst, src []byte) bool {
	size, err := lz4.UncompressBlock(src, dst)
	return err == nil && size == len(dst)
}

// inflateHadoopLZ4 reads blocks that each start with their sizes, inflated and stored.
func inflateHadoopLZ4(dst, src []byte) bool {
	for len(src) >= 8 {
		inflated := int(binary.BigEndian.Uint32(src))
		stored := int(binary.BigEndian.Uint32(src[4:]))
		src = src[8:]
		if inflated > len(dst) || stored > len(src) || !inflateLZ4(dst[:inflated], src[:stored]) {
			return false
		}
		dst = dst[inflated:]
		src = src[stored:]
	}
	return len(dst) == 0 && len(src) == 0
}
