package format

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/storage"
)

// sniffSize is enough of a file to tell what it is.
const sniffSize = 4096

// content is what a file's first bytes say it is.
type content struct {
	Match
	// format is nil for what cannot be read.
	format Format
	// remedy is the way to convert such a file, if there is a usual one.
	remedy string
}

func (c content) sure() bool { return c.Certainty >= Marked }

func (l *Library) identify(head []byte) content {
	var best content
	for _, f := range l.formats {
		if match := f.Recognize(head); match.Certainty > best.Certainty {
			best = content{Match: match, format: f}
		}
	}
	if best.sure() {
		return best
	}
	foreign := identifyForeign(head)
	if foreign.Certainty > No {
		return foreign
	}
	if best.format == nil {
		best.What = "binary data that starts with " + fault.Quote(head[:min(len(head), 16)])
	}
	return best
}

// IsText is true if few of the 8-bit or 16-bit units in head are control codes.
func IsText(head []byte) bool {
	for _, bom := range []string{"\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"} {
		if bytes.HasPrefix(head, []byte(bom)) {
			return true
		}
	}
	isControl := func(c uint16) bool { return c < '\t' || c > '\r' && c < 0x1a }
	isLetter := func(c uint16) bool { return c < 0x80 && !isControl(c) }
	var controls, little, big int
	for i, c := range head {
		if isControl(uint16(c)) {
			controls++
		}
		if i%2 == 1 {
			if isLetter(binary.LittleEndian.Uint16(head[i-1:])) {
				little++
			} else if isLetter(binary.BigEndian.Uint16(head[i-1:])) {
				big++
			}
		}
	}
	return controls <= len(head)/32 || len(head) >= 8 && max(little, big) > len(head)*2/5
}

// Peek returns the start of a file's content, inflated if need be, and its compression.
func (l *Library) Peek(ctx context.Context, blob storage.Blob) ([]byte, Compression, error) {
	head, err := ReadHead(ctx, blob, sniffSize)
	if err != nil {
		return nil, "", err
	}
	return l.PeekFrom(ctx, blob, head)
}

// PeekFrom is Peek for a caller that has read the file's first bytes.
func (l *Library) PeekFrom(ctx context.Context, blob storage.Blob, head []byte) ([]byte, Compression, error) {
	head = head[:min(len(head), sniffSize)]
	compression := compressionOf(head)
	if compression == "" || l.identify(head).Certainty == Verified {
		return head, "", nil
	}
	src, err := blob.Sequential(ctx)
	if err != nil {
		return nil, "", err
	}
	defer src.Close()
	head, err = io.ReadAll(io.LimitReader(compression.Inflate(src), sniffSize))
	if l.identify(head).Certainty == Verified {
		// Any damage is met again while inflating, and then its record is known.
		err = nil
	}
	return head, compression, err
}

// ReadHead reads up to n bytes from the start of a blob.
func ReadHead(ctx context.Context, blob storage.Blob, n int) ([]byte, error) {
	head := make([]byte, min(int64(n), blob.Size()))
	if len(head) == 0 {
		return nil, nil
	}
	return head, blob.Read(ctx, storage.Range{Dst: head})
}
