package format

import (
	"bytes"
	"slices"

	"batchwell/pipeline/fault"
)

const (
	npyMagic = "\x93NUMPY"

	convertArrow = `write it as Parquet, with Dataset.to_parquet("train.parquet") in datasets, ` +
		`or pyarrow.parquet.write_table(table, "train.parquet")`
)

// signature tells a kind of file that no format reads.
type signature struct {
	magic, what string
	// offset is where magic lies.
	offset int
	// remedy is set for files that people take for a dataset.
	remedy string
}

var foreignFiles = []signature{
	{magic: "ARROW1\x00", what: "an Arrow file", remedy: convertArrow},
	{magic: "\xff\xff\xff\xff", what: "an Arrow stream", remedy: convertArrow},
	{magic: "FEA1\x00", what: "an Arrow (Feather) file", remedy: convertArrow},
	{magic: "Obj\x01", what: "an Avro file"},
	{magic: "PK\x03\x04", what: "a zip archive (as .npz, .xlsx and .pt files are)"},
	{magic: npyMagic, what: "a NumPy .npy file"},
	{magic: "\x89HDF\r\n", what: "an HDF5 file"},
	{magic: "SQLite format 3\x00", what: "an SQLite database"},
	{magic: "\xd0\xcf\x11\xe0", what: "an Excel .xls or other Office file"},
	{magic: "\xfd7zXZ\x00", what: "compressed with xz"},
	{magic: "BZh91AY&SY", what: "compressed with bzip2"},
	{magic: "\x04\x22\x4d\x18", what: "compressed with LZ4"},
	{magic: gzipMagic, what: "compressed twice"},
	{magic: zstdMagic, what: "compressed twice"},
	{magic: "7z\xbc\xaf", what: "a 7-Zip archive"},
	{magic: "Rar!\x1a", what: "a RAR archive"},
	{magic: "%PDF-", what: "a PDF document"},
	{magic: "\x80\x04\x95", what: "a Python pickle"},
	{magic: "\x80\x05\x95", what: "a Python pickle"},
	{magic: "version https://git-lfs", what: "a Git LFS pointer, whose data has not been pulled"},
}

// foreignTexts are matched in lower case and without spaces.
var foreignTexts = []signature{
	{magic: "<?xml", what: "XML"},
	{magic: "<!doctypehtml", what: "a web page"},
	{magic: "<html", what: "a web page"},
}

// identifyForeign gives the zero value for what has no signature.
func identifyForeign(head []byte) content {
	if audio := AudioKind(head); audio != "" {
		return content{Match: Match{Certainty: Marked, What: audio}, remedy: ConvertAudio}
	}
	at := slices.IndexFunc(foreignFiles, func(s signature) bool { return s.matches(head) })
	if at >= 0 {
		return content{Match: Match{Certainty: Marked, What: foreignFiles[at].what}, remedy: foreignFiles[at].remedy}
	}
	start := bytes.ToLower(bytes.Join(bytes.Fields(head[:min(len(head), 64)]), nil))
	at = slices.IndexFunc(foreignTexts, func(s signature) bool { return s.matches(start) })
	if at >= 0 && IsText(head) {
		return content{Match: Match{Certainty: Possible, What: foreignTexts[at].what}}
	}
	return content{}
}

// matches wants a size before a magic word that lies further in, so that a table may have the word in its header.
func (s signature) matches(head []byte) bool {
	if len(head) < s.offset || !bytes.HasPrefix(head[s.offset:], []byte(s.magic)) {
		return false
	}
	return s.offset == 0 || bytes.HasPrefix(head, []byte("RIFF")) || bytes.IndexByte(head[:s.offset], 0) >= 0
}

func (l *Library) unreadable(found content) *fault.Error {
	problem := fault.New(fault.BadData, "unknown_format",
		"expected %s, plain or compressed with gzip, zlib or zstd, but the file is %s", l.expected(), found.What)
	if found.remedy != "" {
		return problem.WithHint("%s", found.remedy)
	}
	return problem.WithHint(`unpack or convert it, or leave it out of "files"; for a flat file of ids add "tokens"; `+
		`if it is a table after all, set "format": %q`, l.fallback().Name())
}
