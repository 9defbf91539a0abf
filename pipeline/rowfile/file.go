package rowfile

import (
	"context"
	"io"
	"sync/atomic"

	"batchwell/pipeline/derived"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/record"
	"batchwell/pipeline/storage"
)

const copyVersion = 1

// Summary is what is stored with a file's index.
type Summary struct {
	Rows int64
	// Bytes is the size of all rows, and Largest that of the largest.
	Bytes, Largest int64
	// Stride is set if the rows are windows, each so many bytes after the last. They have no entries in the index.
	Stride      int64
	Compression format.Compression
	// Edges hashes the first and last bytes of the file as stored, and Checksum all that indexing noted.
	Edges, Checksum record.Digest
	// Meta is the format's own.
	Meta     []byte
	Warnings []string
}

// File is one version of a file of rows.
type File struct {
	Summary
	Info *storage.Info
	// Content is what rows' offsets refer to: the file as stored, or the last of its copies.
	Content storage.Blob
	// Parsed is for the format's own use, and is not stored.
	Parsed any

	dataset  *Dataset
	original storage.Blob
	copies   []*derived.File
	// lineage is the key of the last copy.
	lineage derived.Key
	// origin is the same under any name or limits that number the rows alike.
	origin record.Digest
	// The file's entries start at this offset of its index.
	index       *index
	indexOffset int64
	blocks      blocks
	// checked is when original was last seen to be unchanged.
	checked atomic.Int64
}

func (d *Dataset) newFile(info *storage.Info) *File {
	blob := d.Tree.Blob(*info)
	return &File{Info: info, Content: blob, dataset: d, original: blob}
}

// guard makes reads tell a chmod from a rewrite that kept the file's size and time, by indexing it again.
func (f *File) guard() {
	f.original = storage.Guarded(f.original, func(ctx context.Context, now storage.Info) (bool, error) {
		fresh, err := f.dataset.indexFile(ctx, &now, io.Discard, &fileProgress{})
		if err != nil && fault.From(err).Kind == fault.BadData {
			return false, nil
		}
		return fresh.Edges == f.Edges && fresh.Checksum == f.Checksum, err
	})
	f.Content = f.original
}

// Derive replaces f's content by a copy in the state folder, which convert makes unless it is
// there, and again if it is damaged. name must say all that decides the conversion.
func (f *File) Derive(ctx context.Context, name string, convert func(dst io.Writer, src io.Reader) error) error {
	key := derived.NewKey("copy", copyVersion, f.Info.Identity(), f.lineage.String(), name)
	from := f.Content
	copied, err := f.dataset.Derived.Copy(ctx, key, func(ctx context.Context, dst io.Writer) error {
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
	f.copies = append(f.copies, copied)
	f.Content = copied
	f.lineage = key
	return nil
}

// inflate makes f's content an inflated copy, if f is compressed.
func (f *File) inflate(ctx context.Context, progress *fileProgress) error {
	if f.Compression == "" {
		return nil
	}
	return f.Derive(ctx, string(f.Compression), func(dst io.Writer, src io.Reader) error {
		content := f.Compression.Inflate(io.TeeReader(src, progress))
		if follower, ok := f.dataset.format.(Follower); ok {
			return follower.Follow(io.TeeReader(content, dst), f.dataset.Limits)
		}
		_, err := io.Copy(dst, content)
		return err
	})
}

// restore readies a file whose Summary is set.
func (f *File) restore(ctx context.Context, progress *fileProgress) error {
	if err := f.inflate(ctx, progress); err != nil {
		return err
	}
	if restorer, ok := f.dataset.format.(Restorer); ok && f.Content.Size() > 0 {
		if err := restorer.Restore(ctx, f, &f.dataset.Options); err != nil {
			return err
		}
	}
	if f.Rows > 0 && f.Bytes/f.Rows <= smallRow {
		f.blocks = newBlocks(f.Content.Size(), f.Largest)
	}
	return nil
}

func (f *File) close() {
	for _, copied := range f.copies {
		copied.Release()
	}
}
