package storage

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"
)

// Meter is told what a Table costs while it is filled. It must be safe for concurrent use.
type Meter interface {
	// Charge comes before the memory is taken, and its error ends the listing.
	Charge(what string, bytes int64) error
	Report(done, total int64, unit string)
}

// Table holds listed files and folders, in about 25 bytes and the name for a local file.
// One goroutine fills it with Glob, List, Folders and Walk. After that it is safe for concurrent use.
type Table struct {
	tree  *Tree
	meter Meter
	// passed counts the names that listings have gone through.
	passed atomic.Int64
	// rewrites counts the times that Current found a file changed.
	rewrites atomic.Int64

	mu      sync.Mutex
	chunks  [][]byte
	parents []parentFolder
	// credit has been charged and not used yet.
	credit, charged int64
}

// NewTable makes an empty table.
func (t *Tree) NewTable(meter Meter) *Table { return &Table{tree: t, meter: meter} }

// Path is a row's name in the tree.
func (t *Table) Path(r Row) string { return join(t.Split(r)) }

// Split gives the path of a row's folder, and its own name. It allocates nothing.
func (t *Table) Split(r Row) (dir, name string) {
	parent, name, _ := t.readName(r)
	return t.parents[parent].path, name
}

// Name is the last part of a row's path.
func (t *Table) Name(r Row) string {
	_, name, _ := t.readName(r)
	return name
}

// IsDir is true for a folder.
func (t *Table) IsDir(r Row) bool { return t.read(r).dir }

// Size is that of a row's file when it was listed.
func (t *Table) Size(r Row) int64 { return t.read(r).size }

// Remote is true for a row in an object store.
func (t *Table) Remote(r Row) bool {
	_, remote := t.parents[t.read(r).parent].store.(*bucket)
	return remote
}

// Target is a hash of a file's real location, and so the same for every name that leads to it.
func (t *Table) Target(r Row) uint64 {
	fields := t.read(r)
	if fields.linked {
		return fields.target
	}
	parent := t.parents[fields.parent]
	return xxh3.HashString(parent.store.address() + join(parent.location, fields.name))
}

// Version changes when a file's content may have, but not with its owner or permissions.
// It is bytes to compare, not text.
func (t *Table) Version(r Row) string { return t.read(r).tag }

// Stat describes a local file as it is now, and an object as it was listed.
func (t *Table) Stat(r Row) (Info, error) {
	fields := t.read(r)
	parent := t.parents[fields.parent]
	path := join(parent.path, fields.name)
	if fields.dir {
		return Info{Path: path, Dir: true, store: parent.store}, nil
	}
	info, err := parent.store.restore(join(parent.location, fields.name), fields)
	info.Path = path
	switch {
	case errors.Is(err, errAbsent), errors.Is(err, errBrokenLink):
		err = changed("deleted")
	case errors.Is(err, errSpecial), info.Dir:
		err = changed("replaced")
	}
	return info, about(path, err)
}

// Current is Stat for a file that must be as it was listed. It fails with fault.Changed otherwise.
func (t *Table) Current(r Row) (Info, error) {
	info, err := t.Stat(r)
	fields := t.read(r)
	if err == nil && (info.Size != fields.size || info.store.tag(info) != fields.tag) {
		err = about(info.Path, changed("modified"))
	}
	if err != nil {
		t.rewrites.Add(1)
	}
	return info, err
}

// Rewrites counts the failures of Current, each a reason to list again.
func (t *Table) Rewrites() int64 { return t.rewrites.Load() }

// sort orders rows by path. Where several data folders hold one path, the first is kept.
func (t *Table) sort(rows []Row) []Row {
	var first, second []byte
	comparePaths := func(a, b Row) int {
		dirA, nameA := t.Split(a)
		dirB, nameB := t.Split(b)
		if dirA == dirB {
			return strings.Compare(nameA, nameB)
		}
		first = appendJoined(first[:0], dirA, nameA)
		second = appendJoined(second[:0], dirB, nameB)
		return bytes.Compare(first, second)
	}
	slices.SortFunc(rows, func(a, b Row) int { return cmp.Or(comparePaths(a, b), cmp.Compare(a, b)) })
	return slices.CompactFunc(rows, func(a, b Row) bool { return comparePaths(a, b) == 0 })
}

func appendJoined(dst []byte, dir, name string) []byte {
	dst = append(dst, dir...)
	if dir != "" {
		dst = append(dst, '/')
	}
	return append(dst, name...)
}
