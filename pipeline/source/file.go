package source

import (
	"context"
	"io"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"batchwell/pipeline/derived"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/storage"
)

// edgeSize is how much of each end of a file goes into a fingerprint.
const edgeSize = 64 << 10

const replaceFile = `copy or write the file again, or leave it out of "files"`

// fileSpec says how a file is to be read.
type fileSpec struct {
	// key covers all that decides the index.
	key         hash
	info        storage.Info
	format      string
	options     spec.CSV
	optionsText string
	limits      limit.Set
	// teller is the file whose content told the format, if the spec did not.
	teller string
	// quick is set if indexing the file again costs less than storing its index.
	quick bool
}

// summary is what is stored with a file's index.
type summary struct {
	Rows int64
	// Bytes is the size of all rows, and Largest that of the largest.
	Bytes, Largest int64
	Compression    string
	// Edges hashes the first and last bytes of the file as stored.
	Edges hash
	// Meta is the format's own.
	Meta     []byte
	Warnings []string
}

// file is one version of a file of records, with its index.
type file struct {
	fileSpec
	summary
	library *Library
	// origin is the same under any name or limits that number the rows alike.
	origin hash
	// original is the file as stored. content is what rows' offsets refer to:
	// the same, or the last of copies.
	original, content storage.Blob
	copies            []*derived.File
	lineage           string
	// parsed is for the format's own use, and is not stored.
	parsed any

	index     atomic.Pointer[index]
	repairing sync.Mutex
	blocks    blocks
	// checked is when original was last seen to be unchanged.
	checked atomic.Int64
}

func (l *Library) newFile(wanted fileSpec) *file {
	blob, identity := l.config.Tree.Blob(wanted.info), wanted.info.Identity()
	return &file{fileSpec: wanted, library: l, origin: hashOf(identity, wanted.optionsText), original: blob, content: blob, lineage: identity}
}

// derive replaces f's content by a copy in the state folder, which convert
// makes unless it is there. name must say all that decides the conversion.
func (f *file) derive(ctx context.Context, name string, convert func(dst io.Writer, src io.Reader) error) error {
	lineage := hashOf(f.lineage, name).String()
	key, from := derived.NewKey("copy", 1, lineage), f.content
	derived, err := derived.New(f.library.config.State).Copy(ctx, key, func(ctx context.Context, dst io.Writer) error {
		src, err := from.Sequential(ctx)
		if err != nil {
			return err
		}
		defer src.Close()
		return convert(dst, src)
	})
	if err != nil {
		return err
	}
	f.copies, f.content, f.lineage = append(f.copies, derived), derived, lineage
	return nil
}

func (f *file) close() {
	f.blocks.close()
	if x := f.index.Load(); x != nil {
		x.release()
	}
	for _, derived := range f.copies {
		derived.Release()
	}
}

// readEdges sets f.Edges and returns the file's first bytes.
func (f *file) readEdges(ctx context.Context) ([]byte, error) {
	size := f.original.Size()
	edges := make([]byte, min(size, 2*edgeSize))
	head := edges[:min(size, edgeSize)]
	ranges := []storage.Range{{Dst: head}}
	if tail := edges[len(head):]; len(tail) > 0 {
		ranges = append(ranges, storage.Range{Offset: size - int64(len(tail)), Dst: tail})
	}
	if err := f.original.Read(ctx, ranges...); err != nil {
		return nil, err
	}
	f.Edges = xxh3.Hash128(edges).Bytes()
	return head[:min(size, sniffSize)], nil
}

func readHead(ctx context.Context, blob storage.Blob, n int) ([]byte, error) {
	head := make([]byte, min(int64(n), blob.Size()))
	if len(head) == 0 {
		return nil, nil
	}
	return head, blob.Read(ctx, storage.Range{Dst: head})
}
