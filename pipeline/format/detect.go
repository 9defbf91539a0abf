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
}

func (c content) sure() bool { return c.Certainty >= Marked }

// signature tells a kind of file that no format reads.
type signature struct{ magic, what string }

var foreignFiles = []signature{
	{"PAR1\x15", "a Parquet file"},
	{"ARROW1\x00", "an Arrow file"},
	{"\xff\xff\xff\xff", "an Arrow stream"},
	{"Obj\x01", "an Avro file"},
	{"PK\x03\x04", "a zip archive (as .npz, .xlsx and .pt files are)"},
	{"\x93NUMPY", "a NumPy .npy file"},
	{"\x89HDF\r\n", "an HDF5 file"},
	{"SQLite format 3\x00", "an SQLite database"},
	{"\xd0\xcf\x11\xe0", "an Excel .xls or other Office file"},
	{"\x28\xb5\x2f\xfd", "compressed with zstd"},
	{"\xfd7zXZ\x00", "compressed with xz"},
	{"BZh91AY&SY", "compressed with bzip2"},
	{"\x04\x22\x4d\x18", "compressed with LZ4"},
	{"\x1f\x8b\x08", "compressed twice"},
	{"7z\xbc\xaf", "a 7-Zip archive"},
	{"Rar!\x1a", "a RAR archive"},
	{"%PDF-", "a PDF document"},
	{"\x80\x04\x95", "a Python pickle"},
	{"\x80\x05\x95", "a Python pickle"},
	{"version https://git-lfs", "a Git LFS pointer, whose data has not been pulled"},
}

// foreignTexts are matched in lower case and without spaces.
var foreignTexts = []signature{
	{`{"`, "JSON"},
	{`[{"`, "JSON"},
	{"<?xml", "XML"},
	{"<!doctypehtml", "a web page"},
	{"<html", "a web page"},
}

func find(signatures []signature, head []byte) (what string) {
	for _, s := range signatures {
		if bytes.HasPrefix(head, []byte(s.magic)) {
			return s.what
		}
	}
	return ""
}

func (l *Library) identify(head []byte) content {
	var best content
	for _, f := range l.formats {
		if match := f.Recognize(head); match.Certainty > best.Certainty {
			best = content{match, f}
		}
	}
	if best.sure() {
		return best
	}
	if what := find(foreignFiles, head); what != "" {
		return content{Match: Match{Marked, what}}
	}
	start := bytes.ToLower(bytes.Join(bytes.Fields(head[:min(len(head), 64)]), nil))
	if what := find(foreignTexts, start); what != "" && IsText(head) {
		return content{Match: Match{Possible, what}}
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
