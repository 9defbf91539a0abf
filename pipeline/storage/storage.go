// Package storage shows data folders and object stores as one read-only tree.
// Nothing outside them can be read, and a file that changes while it is read
// gives an error, never a mix of versions.
package storage

import (
	"context"
	"io"
	"strconv"
)

// Info names one version of a file or folder.
type Info struct {
	// Path is its name in the tree: slash-separated and safe to show.
	Path string
	Size int64
	// Version changes when the content may have: inode and times, or an ETag.
	// It is bytes to compare, not text.
	Version string
	Dir     bool

	attributes uint32 // of a local file: see attributesOf
	location   string // a path with no symlink in it, or an object's key
	store      store
}

// Identity is the real location, size and version, for hashing into the keys
// of indexes and caches. It must never be shown.
func (i Info) Identity() string {
	return i.address() + i.location + "\x00" + strconv.FormatInt(i.Size, 10) + "\x00" + i.Version
}

// Remote is true for what is in an object store.
func (i Info) Remote() bool { return i.address() != "" }

// SameFile reports whether two names lead to one location. Hard links do not.
func (i Info) SameFile(other Info) bool {
	return i.location == other.location && i.address() == other.address()
}

func (i Info) address() string {
	if i.store == nil {
		return ""
	}
	return i.store.address()
}

// Range asks for len(Dst) bytes from Offset.
type Range struct {
	Offset int64
	Dst    []byte
}

// Blob reads one version of a file. It holds no descriptor or connection
// between calls and is safe for concurrent use.
type Blob interface {
	Size() int64
	// Remote is true if every read is a request to an object store.
	Remote() bool
	// Read fills the ranges, which may come in any order, and fails with
	// fault.Changed if the file is no longer this version. With no ranges it
	// makes only that check. Neighbouring ranges are read as one.
	Read(ctx context.Context, ranges ...Range) error
	// Sequential reads from the start, with the same check before io.EOF.
	Sequential(ctx context.Context) (io.ReadCloser, error)
}

// A store is one data folder. Its names are clean and relative, "" is its top,
// and it leaves Path to the tree.
type store interface {
	// stat gives errAbsent if there is no such name.
	stat(ctx context.Context, name string) (Info, error)
	// list visits entries in any order. It gives errAbsent if there is no such folder.
	list(ctx context.Context, dir string, q query, visit func(entry) error) error
	// locate gives a name's location, but for any symlinks in it.
	locate(name string) string
	// tag is the part of a file's version that a Table keeps.
	tag(Info) string
	// restore describes a file of a Table. It sends no request.
	restore(location string, r rowFields) (Info, error)
	blob(Info) Blob
	// address tells this store's locations from those of other stores.
	address() string
	close()
}

// A query narrows a listing.
type query struct {
	// prefix starts every name that is wanted.
	prefix string
	// deep lists everything beneath the folder instead of one level.
	deep bool
	// foldersOnly lets a store leave out files, if that saves work.
	foldersOnly bool
	// skip, if set, leaves out a name and all beneath it.
	skip func(name string) bool
	// watch, if set, is told what the listing depends on.
	watch *Watch
	// progress, if set, is told of every few names, skipped ones too.
	progress func(names int)
}

func (q query) skips(name string) bool { return q.skip != nil && q.skip(name) }

func (q query) passed(names int) {
	if q.progress != nil {
		q.progress(names)
	}
}

// An entry is a listed name. Its Info has no Path.
type entry struct {
	Info
	parent parentFolder
	name   string
	// linked is true if a symlink leads from parent and name to the location.
	linked bool
	// problem says why it cannot be read, such as a symlink that leads outside.
	problem error
}

// parentFolder is the folder that holds an entry.
type parentFolder struct {
	// path is relative to the listed folder in an entry, and to the tree in a Table.
	path     string
	location string
	store    store
}

func (e *entry) relativePath() string { return join(e.parent.path, e.name) }
