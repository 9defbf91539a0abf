package format

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"batchwell/pipeline/fault"
)

// Compression is that of a whole file, or "".
type Compression string

const (
	gzipped   Compression = "gzip"
	zlibbed   Compression = "zlib"
	zstandard Compression = "zstd"

	gzipMagic = "\x1f\x8b\x08"
	zstdMagic = "\x28\xb5\x2f\xfd"
	// zstdSkipMagic starts the frame that pzstd writes before each of data.
	zstdSkipMagic = "\x50\x2a\x4d\x18"
	// maxWindow is the memory that a zstd frame may ask for, as in the zstd command.
	maxWindow = 128 << 20
)

func compressionOf(head []byte) Compression {
	if len(head) < 3 {
		return ""
	}
	if bytes.HasPrefix(head, []byte(gzipMagic)) {
		return gzipped
	}
	if bytes.HasPrefix(head, []byte(zstdMagic)) || bytes.HasPrefix(head, []byte(zstdSkipMagic)) {
		return zstandard
	}
	// zlib's header is weak: "x^" and "80" pass as one, and are also text.
	const deflate, presetDictionary = 8, 0x20
	if head[0]&0x8f == deflate && head[1]&presetDictionary == 0 && (int(head[0])<<8|int(head[1]))%31 == 0 {
		if head[0] == 'x' && head[1] != '^' || inflatesAsZlib(head) {
			return zlibbed
		}
	}
	return ""
}

func inflatesAsZlib(head []byte) bool {
	inflater, err := zlib.NewReader(bytes.NewReader(head))
	if err != nil {
		return false
	}
	_, err = io.Copy(io.Discard, inflater)
	return err == nil || errors.Is(err, io.ErrUnexpectedEOF) && !IsText(head)
}

// Inflate reads compressed streams that lie end to end, perhaps padded with
// zeros. Its errors say where they are cut or corrupt.
func (c Compression) Inflate(src io.Reader) io.Reader {
	return &inflater{compression: c, src: bufio.NewReaderSize(src, 32<<10)}
}

type inflater struct {
	compression Compression
	src         *bufio.Reader
	gzip        gzip.Reader
	// stream is nil between streams.
	stream io.Reader
	offset int64
}

func (r *inflater) Read(p []byte) (n int, err error) {
	for n == 0 && err == nil && len(p) > 0 {
		if r.stream == nil {
			err = r.nextStream()
			continue
		}
		n, err = r.stream.Read(p)
		if errors.Is(err, io.EOF) {
			r.stream = nil
			err = nil
		}
	}
	r.offset += int64(n)
	return n, r.explain(err)
}

func (r *inflater) nextStream() (err error) {
	if _, err := SkipZeros(r.src); err != nil {
		return err
	}
	var stream io.Reader = &r.gzip
	switch r.compression {
	case zlibbed:
		stream, err = zlib.NewReader(r.src)
	case zstandard:
		// With no goroutines of its own, the decoder need not be closed.
		stream, err = zstd.NewReader(r.src, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	default:
		err = r.gzip.Reset(r.src)
		r.gzip.Multistream(false)
	}
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	if err == nil {
		r.stream = stream
	}
	return err
}

func (r *inflater) explain(err error) error {
	_, worded := errors.AsType[*fault.Error](err)
	ended := errors.Is(err, io.EOF) || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
	if err == nil || worded || ended {
		return err
	}
	if errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		return fault.New(fault.BadData, "unknown_format", "the zstd data needs a window of over %d MiB", maxWindow>>20).
			WithHint("compress it again without --long, or unpack it with zstd -d --long=31").WithCause(err)
	}
	code, cause := "corrupt_file", "corrupt"
	if errors.Is(err, io.ErrUnexpectedEOF) {
		code, cause = "truncated_file", "cut short"
	}
	return fault.New(fault.BadData, code, "the %s data is %s after %d inflated bytes", r.compression, cause, r.offset).
		WithHint(ReplaceFile).WithCause(err).At(fault.Place{Offset: new(r.offset)})
}

// SkipZeros passes padding. It returns io.EOF if nothing else follows.
func SkipZeros(r *bufio.Reader) (count int64, err error) {
	for ; ; count++ {
		c, err := r.ReadByte()
		if err != nil {
			return count, err
		}
		if c != 0 {
			return count, r.UnreadByte()
		}
	}
}
