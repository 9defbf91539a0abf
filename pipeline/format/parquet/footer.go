package parquet

import (
	"bytes"
	"context"
	"encoding/binary"

	meta "github.com/parquet-go/parquet-go/format"
	"github.com/zeebo/xxh3"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/keep"
	"batchwell/pipeline/storage"
)

const (
	// edgeSize is how much of each end of a file goes into its fingerprint. Most footers fit in it.
	edgeSize = 64 << 10
	// A footer is followed by its length and the magic number.
	trailerSize = 4 + len(magic)
	// structSize is about what one of a footer's structs takes once decoded.
	structSize = 256
)

// readFooter sets f.digest. What it gives is charged to scratch.
func (s *source) readFooter(ctx context.Context, f *shard, scratch *keep.Account) (*meta.FileMetaData, error) {
	size := f.info.Size
	head := make([]byte, min(size, edgeSize))
	tail := make([]byte, len(head))
	err := f.blob.Read(ctx, storage.Range{Dst: head}, storage.Range{Offset: size - int64(len(tail)), Dst: tail})
	if err != nil {
		return nil, err
	}
	if err := s.checkEnds(ctx, f, head, tail); err != nil {
		return nil, err
	}
	length := int64(binary.LittleEndian.Uint32(tail[len(tail)-trailerSize:]))
	whole := length + int64(trailerSize)
	if whole > size-int64(len(magic)) {
		return nil, damagef("it claims %d of the file's %d bytes", length, size)
	}
	if whole > int64(len(tail)) {
		tail, err = s.readTail(ctx, f, whole, scratch)
		if err != nil {
			return nil, err
		}
	}
	f.digest = xxh3.Hash128(append(head, tail...)).Bytes()
	f.dataEnd = size - whole
	return decodeFooter(tail[int64(len(tail))-whole:][:length], scratch)
}

func (s *source) checkEnds(ctx context.Context, f *shard, head, tail []byte) error {
	switch {
	case bytes.HasPrefix(head, []byte(encryptedMagic)) && bytes.HasSuffix(tail, []byte(encryptedMagic)):
		return encrypted()
	case !bytes.HasPrefix(head, []byte(magic)) && len(head) >= len(magic):
		return s.notParquet(ctx, f, head)
	case len(tail) < len(magic)+trailerSize || !bytes.HasSuffix(tail, []byte(magic)):
		return cut(f.info.Size)
	}
	return nil
}

func (s *source) notParquet(ctx context.Context, f *shard, head []byte) error {
	content, compression, err := s.PeekFrom(ctx, f.blob, head)
	if err != nil {
		return err
	}
	if err := s.CheckContent(f.info.Path, content); err != nil {
		return err
	}
	if compression != "" {
		return fault.New(fault.BadData, "wrong_format",
			"the Parquet file is compressed as a whole, with %s", compression).
			WithHint("unpack it; Parquet compresses its pages itself")
	}
	return fault.New(fault.BadData, "corrupt_file", "a Parquet file starts with %q, but this starts with %s",
		magic, fault.Quote(head[:len(magic)])).WithHint(format.ReplaceFile)
}

func (s *source) readTail(ctx context.Context, f *shard, size int64, scratch *keep.Account) ([]byte, error) {
	if err := s.Limits.Page.Check(size); err != nil {
		return nil, err
	}
	if err := scratch.Charge("a Parquet footer", 2*size); err != nil {
		return nil, err
	}
	tail := make([]byte, size)
	return tail, f.blob.Read(ctx, storage.Range{Offset: f.info.Size - size, Dst: tail})
}

func decodeFooter(data []byte, scratch *keep.Account) (*meta.FileMetaData, error) {
	message, err := measureThrift(data)
	if err != nil {
		return nil, err
	}
	if err := scratch.Charge("a Parquet footer", message.structs*structSize); err != nil {
		return nil, err
	}
	footer := &meta.FileMetaData{}
	return footer, message.decode(footer)
}
