package derived

import (
	"context"
	"errors"
	"io"
	"sync/atomic"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/state"
	"batchwell/pipeline/storage"
)

// WriteFunc makes a file's content. It may be called again while the file is open, and must write the same bytes.
type WriteFunc func(ctx context.Context, dst io.Writer) error

// File is a storage.Blob that gives only checked bytes. A read that meets damage makes the file again.
type File struct {
	shelf *state.Shelf
	key   Key
	write WriteFunc
	size  int64
	unpin func()

	stored atomic.Pointer[pages]
	// repairing is held by the goroutine that is replacing stored.
	repairing chan struct{}
}

// pages is one stored version of a File.
type pages struct {
	storage.Blob
	key  Key
	size int64
}

func open(ctx context.Context, shelf *state.Shelf, key Key, write WriteFunc) (*File, error) {
	f := &File{shelf: shelf, key: key, write: write, repairing: make(chan struct{}, 1)}
	f.unpin = shelf.Pin(state.Name(key))
	stored, err := f.openSound(ctx, nil)
	if err != nil {
		f.Release()
		return nil, err
	}
	f.size = stored.size
	f.stored.Store(stored)
	return f, nil
}

// openSound opens the stored file and reads the ranges from it. If there is none or that fails, it makes another.
func (f *File) openSound(ctx context.Context, ranges []storage.Range) (*pages, error) {
	fill := paged(f.key, func(dst io.Writer) error { return f.write(ctx, dst) })
	for remade := false; ; remade = true {
		blob, err := f.shelf.Open(ctx, state.Name(f.key), fill)
		if err != nil {
			return nil, err
		}
		stored := &pages{Blob: blob, key: f.key}
		err = stored.check(ctx, ranges)
		switch {
		case err == nil:
			return stored, nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case remade:
			return nil, unsound(err)
		}
		if err := f.shelf.Remove(state.Name(f.key)); err != nil {
			return nil, err
		}
	}
}

func unsound(cause error) error {
	return fault.New(fault.Unavailable, "state_unreadable",
		"a file in the state folder does not read as it was written").
		WithHint("try again; if this goes on, start the server with --state-dir on a sound disk").WithCause(cause)
}

// Release lets the file be evicted. It may be called more than once.
func (f *File) Release() { f.unpin() }

// Size is that of the content.
func (f *File) Size() int64 { return f.size }

// Remote implements storage.Blob.
func (f *File) Remote() bool { return false }

// Read implements storage.Blob. It does not check the data file that f was made from.
func (f *File) Read(ctx context.Context, ranges ...storage.Range) error {
	stored := f.stored.Load()
	err := stored.read(ctx, ranges)
	if err == nil || errors.Is(err, io.ErrUnexpectedEOF) || ctx.Err() != nil {
		return err
	}
	select {
	case f.repairing <- struct{}{}:
		defer func() { <-f.repairing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	// Another goroutine or process may have made it again already.
	stored, err = f.openSound(ctx, ranges)
	if err != nil {
		return err
	}
	if stored.size != f.size {
		return unsound(errDamaged)
	}
	f.stored.Store(stored)
	return nil
}

// Sequential implements storage.Blob.
func (f *File) Sequential(ctx context.Context) (io.ReadCloser, error) {
	return io.NopCloser(io.NewSectionReader(readerAt{ctx, f}, 0, f.size)), nil
}

type readerAt struct {
	ctx  context.Context
	file *File
}

func (r readerAt) ReadAt(dst []byte, offset int64) (int, error) {
	if err := r.file.Read(r.ctx, storage.Range{Offset: offset, Dst: dst}); err != nil {
		return 0, err
	}
	return len(dst), nil
}

// check sets p.size, which the last page vouches for, and reads the ranges.
func (p *pages) check(ctx context.Context, ranges []storage.Range) (err error) {
	p.size, err = contentSize(p.Size())
	if err != nil {
		return err
	}
	last := make([]byte, p.Size()%pageSize)
	if err := p.Read(ctx, storage.Range{Offset: p.Size() - int64(len(last)), Dst: last}); err != nil {
		return err
	}
	if err := unpack(p.key, nil, p.size, last); err != nil {
		return err
	}
	return p.read(ctx, ranges)
}
