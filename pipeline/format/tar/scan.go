package tar

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"

	"github.com/zeebo/xxh3"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/rowfile"
)

// memberSize covers a member while its list grows, and its place in the tables that group members.
const memberSize = 160

// member is one file of a shard. Its names are hashed.
type member struct {
	// name is split at the first dot, and late at the last.
	name, late hashedName
	// start is the offset of its first header, and end that after its data.
	start, end int64
	// position counts the members before it, and one more for each joined archive.
	position int32
	// sample is the position of its sample's first member.
	sample int32
}

type hashedName struct{ key, extension uint64 }

func (n memberName) hashed() hashedName {
	return hashedName{xxh3.HashString(n.key), xxh3.HashString(n.extension)}
}

// shard is what a pass over a file's headers finds.
type shard struct {
	indexer *rowfile.Indexer
	stream  *tarStream
	// next is the offset of the next member's first header.
	next     int64
	position int32

	members   []member
	firstName string
	// runs counts the runs of members, metadata too, whose names agree up to the first dot. The last has runKey.
	runs   int64
	runKey string
	strays int
}

func scanShard(ctx context.Context, x *rowfile.Indexer) (*shard, error) {
	scanner, err := rowfile.NewScanner(ctx, x.Content)
	if err != nil {
		return nil, err
	}
	defer scanner.Close()
	s := &shard{indexer: x, stream: &tarStream{Scanner: scanner, indexer: x}}
	// Archives that were joined end to end read as one.
	for {
		if err := s.readArchive(); err != nil {
			return nil, rowfile.AtRow(err, max(s.runs-1, 0), s.next)
		}
		padding, err := format.SkipZeros(scanner.Reader)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		s.stream.offset += padding
	}
	if s.strays > 0 {
		x.Warnings = append(x.Warnings, fmt.Sprintf("%d members with no extension belong to no record", s.strays))
	}
	return s, nil
}

func (s *shard) readArchive() error {
	archive := tar.NewReader(s.stream)
	s.next = s.stream.offset
	s.runKey = ""
	s.position++
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) && s.stream.offset >= s.next+tarBlock {
			return nil
		}
		if err != nil {
			return tarFault(err)
		}
		end := s.stream.offset
		if isPlain(header) {
			end += min(header.Size, 1<<62)
		}
		if err := s.add(header, end); err != nil {
			return err
		}
		if err := s.indexer.Reach(s.next); err != nil {
			return err
		}
		s.next = roundUp(end)
	}
}

func (s *shard) add(header *tar.Header, end int64) error {
	name, named := nameOf(header)
	meta := isMeta(header)
	if !isPlain(header) && isFile(header) && (named && !meta || header.Size > 0) {
		return fault.New(fault.BadData, "unsupported_member",
			"the member %s is a link, a sparse file or a device, and holds no plain data", fault.Quote(header.Name)).
			WithHint("pack the shard again with tar's --dereference and --hard-dereference, and without --sparse")
	}
	if named && name.key != s.runKey {
		s.runKey = name.key
		s.runs++
	}
	if !named && !meta && isPlain(header) && !listing.IsHidden(path.Base(header.Name)) {
		s.strays++
	}
	if !named || meta {
		return nil
	}
	if len(s.members) == 0 {
		s.firstName = header.Name
	}
	m := member{name: name.hashed(), start: s.next, end: end, position: s.position}
	m.late = m.name
	if name.dotted() {
		m.late = splitLate(header.Name).hashed()
	}
	s.members = append(s.members, m)
	s.position++
	return s.indexer.Memory.Charge("the list of a shard's members", memberSize)
}

func isPlain(header *tar.Header) bool {
	marksSparse := func(field string) bool { return header.PAXRecords["GNU.sparse."+field] != "" }
	sparse := header.PAXRecords != nil && slices.ContainsFunc([]string{"major", "map", "size"}, marksSparse)
	return header.Typeflag == tar.TypeReg && !sparse
}

func roundUp(offset int64) int64 { return (offset + tarBlock - 1) / tarBlock * tarBlock }

func tarFault(err error) error {
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return fault.New(fault.BadData, "truncated_file",
			"the tar archive is cut short: it ends before its end marker").
			WithHint(format.ReplaceFile)
	case errors.Is(err, tar.ErrHeader), errors.Is(err, tar.ErrFieldTooLong):
		return fault.New(fault.BadData, "corrupt_file",
			"the tar archive is corrupt: expected a member's header here, and found other bytes").
			WithHint(format.ReplaceFile)
	}
	return err
}
