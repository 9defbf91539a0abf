package tar

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/record"
	"batchwell/pipeline/rowfile"
)

const tarBlock = 512

// Format reads WebDataset shards: neighbouring members whose names agree up
// to the first dot of the last element make a sample. A row is a sample's
// members with their headers.
type Format struct{}

// Name implements format.Format.
func (Format) Name() string { return "tar" }

// Recognize implements format.Format.
func (Format) Recognize(head []byte) format.Match {
	if isTar(head) {
		return format.Match{Certainty: format.Verified, What: "a tar archive"}
	}
	return format.Match{}
}

// Open implements format.Format.
func (f Format) Open(ctx context.Context, r *format.Request) (record.Source, error) {
	return rowfile.Open(ctx, r, f)
}

// Version implements rowfile.Format.
func (Format) Version() int { return 1 }

// isTar goes by the checksum of the first header, which old archives have too.
func isTar(head []byte) bool {
	const sumStart, sumEnd = 148, 156
	if len(head) < tarBlock {
		return len(head) > 262 && string(head[257:262]) == "ustar" && !format.IsText(head)
	}
	// An archive with no members is two blocks of zeros.
	if len(head) >= 2*tarBlock && len(bytes.TrimLeft(head, "\x00")) == 0 {
		return true
	}
	stored, err := strconv.ParseInt(string(bytes.Trim(head[sumStart:sumEnd], " \x00")), 8, 64)
	for i, c := range head[:tarBlock] {
		if i >= sumStart && i < sumEnd {
			c = ' '
		}
		stored -= int64(c)
	}
	return err == nil && stored == 0
}

// memberName splits a member's name into its sample's key and its extension.
// It is false for what belongs to no sample.
func memberName(header *tar.Header) (key, extension string, ok bool) {
	folder, base := path.Split(header.Name)
	stem, extension, ok := strings.Cut(base, ".")
	if !ok || stem == "" || header.Typeflag == tar.TypeDir || header.Typeflag == tar.TypeXGlobalHeader || strings.HasPrefix(header.Name, "__MACOSX/") {
		return "", "", false
	}
	return folder + stem, strings.ToLower(extension), true
}

// Index implements rowfile.Format.
func (Format) Index(ctx context.Context, job *rowfile.Indexer) error {
	s, err := rowfile.NewScanner(ctx, job.Content)
	if err != nil {
		return err
	}
	defer s.Close()
	shard := &shardIndexer{job: job, stream: &tarStream{Scanner: s}}
	// Archives that were joined end to end read as one.
	for {
		if err := shard.readArchive(); err != nil {
			return rowfile.AtRow(err, job.Rows, shard.next)
		}
		padding, err := format.SkipZeros(s.Reader)
		if errors.Is(err, io.EOF) {
			break
		}
		if shard.stream.offset += padding; err != nil {
			return err
		}
	}
	if shard.strays > 0 {
		job.Warnings = append(job.Warnings, fmt.Sprintf("%d members with no extension belong to no record", shard.strays))
	}
	return nil
}

// shardIndexer gathers a shard's members into samples.
type shardIndexer struct {
	job    *rowfile.Indexer
	stream *tarStream
	// next is the offset of the next member's first header.
	next int64
	// The sample so far.
	key        string
	start, end int64
	strays     int
}

func (x *shardIndexer) readArchive() error {
	archive := tar.NewReader(x.stream)
	for x.next = x.stream.offset; ; x.next = roundUp(x.stream.offset + x.stream.pending) {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) && x.stream.offset >= x.next+tarBlock {
			return x.endSample()
		}
		if err != nil {
			return tarFault(err)
		}
		if err := x.addMember(header); err != nil {
			return err
		}
	}
}

func (x *shardIndexer) addMember(header *tar.Header) error {
	key, _, ok := memberName(header)
	if x.stream.pending = 0; header.Typeflag == tar.TypeReg && !isSparse(header) {
		x.stream.pending = header.Size
	} else if header.Typeflag != tar.TypeDir && header.Typeflag != tar.TypeXGlobalHeader && (ok || header.Size > 0) {
		return fault.New(fault.BadData, "unsupported_member", "the member %s is a link, a sparse file or a device, and holds no plain data", fault.Quote(header.Name)).
			WithHint("pack the shard again with tar's --dereference and --hard-dereference, and without --sparse")
	}
	if !ok {
		if header.Typeflag == tar.TypeReg && !listing.IsHidden(path.Base(header.Name)) {
			x.strays++
		}
		return nil
	}
	if key != x.key {
		if err := x.endSample(); err != nil {
			return err
		}
		x.key, x.start = key, x.next
	}
	x.end = x.stream.offset + min(header.Size, 1<<62)
	return nil
}

func (x *shardIndexer) endSample() error {
	if x.key == "" {
		return nil
	}
	x.key = ""
	return x.job.Add(x.start, x.end-x.start)
}

func isSparse(header *tar.Header) bool {
	return slices.ContainsFunc([]string{"major", "map", "size"}, func(field string) bool { return header.PAXRecords["GNU.sparse."+field] != "" })
}

func roundUp(offset int64) int64 { return (offset + tarBlock - 1) / tarBlock * tarBlock }

func tarFault(err error) error {
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return fault.New(fault.BadData, "truncated_file", "the tar archive is cut short: it ends before its end marker").WithHint(format.ReplaceFile)
	case errors.Is(err, tar.ErrHeader), errors.Is(err, tar.ErrFieldTooLong):
		return fault.New(fault.BadData, "corrupt_file", "the tar archive is corrupt: expected a member's header here, and found other bytes").WithHint(format.ReplaceFile)
	}
	return err
}

// tarStream counts what archive/tar reads, and lets it skip members' data.
type tarStream struct {
	*rowfile.Scanner
	offset int64
	// pending is the size of the current member's data.
	pending int64
}

func (s *tarStream) Read(p []byte) (int, error) {
	n, err := s.Scanner.Read(p)
	s.offset += int64(n)
	return n, err
}

// Seek goes forward from the current offset, which is all archive/tar asks for.
func (s *tarStream) Seek(distance int64, _ int) (int64, error) {
	skipped, err := s.Skip(distance)
	s.offset += skipped
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return s.offset, err
}
