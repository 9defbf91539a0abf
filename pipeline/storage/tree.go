package storage

import (
	"context"
	"errors"
	"path"
	"strings"

	"batchwell/pipeline/limit"
)

// Tree is all the data folders. It is safe for concurrent use.
type Tree struct {
	mounts []mount
	files  limit.Limit
	disk   *disk
	// watch is set in a view that Watch has made.
	watch *Watch
}

// Stat describes a file or folder, named from the top of the tree or by an
// absolute path inside a data folder.
func (t *Tree) Stat(ctx context.Context, name string) (Info, error) {
	at, err := t.locate(ctx, name)
	if err != nil {
		return Info{}, err
	}
	info, err := at.stat(ctx)
	return info, about(at.shown, err)
}

// Blob reads the version of the file that info, from this tree, names.
func (t *Tree) Blob(info Info) Blob { return info.store.blob(info) }

// Close releases open files and connections.
func (t *Tree) Close() error {
	for _, m := range t.mounts {
		m.store.close()
	}
	t.disk.pool.Close()
	return nil
}

// A place is a clean name in the tree, and the mounts that may hold it.
type place struct {
	mounts []mount
	name   string
	// shown is name, unless name alone would also mean a file of another mount.
	shown string
	watch *Watch
}

func (t *Tree) locate(ctx context.Context, name string) (place, error) {
	if isAbsolute(name) {
		return t.locateAbsolute(ctx, cleanAbsolute(name))
	}
	name = path.Clean(name)
	switch {
	case name == ".." || strings.HasPrefix(name, "../"):
		return place{}, errOutside
	case name == ".":
		name = ""
	}
	return place{t.mounts, name, name, t.watch}, nil
}

func isAbsolute(name string) bool { return path.IsAbs(name) || strings.HasPrefix(name, "s3://") }

func cleanAbsolute(name string) string {
	key, remote := strings.CutPrefix(name, "s3://")
	if remote {
		return "s3://" + path.Clean(key)
	}
	return path.Clean(name)
}

// locateAbsolute goes by the text alone, so it never touches a path outside.
func (t *Tree) locateAbsolute(ctx context.Context, absolute string) (place, error) {
	for i, m := range t.mounts {
		for _, top := range m.spellings {
			rest, ok := beneath(top, absolute)
			if !ok {
				continue
			}
			name := join(m.name, rest)
			at := place{t.mounts[i : i+1], name, name, t.watch}
			if holds(ctx, t.mounts[:i], name) || holds(ctx, t.mounts[i+1:], name) {
				at.shown = absolute
			}
			return at, nil
		}
	}
	return place{}, errOutside
}

func holds(ctx context.Context, mounts []mount, name string) bool {
	if len(mounts) == 0 {
		return false
	}
	_, err := place{mounts: mounts, name: name}.stat(ctx)
	return !errors.Is(err, errAbsent)
}

func (p place) child(name string) place {
	return place{p.mounts, join(p.name, name), join(p.shown, name), p.watch}
}

func (p place) stat(ctx context.Context) (Info, error) {
	info, _, err := p.find(ctx)
	return info, err
}

// find is stat that also gives the name in the store that holds it.
func (p place) find(ctx context.Context) (Info, string, error) {
	if p.name == "" {
		return Info{Path: p.shown, Dir: true, store: &directory{}}, "", nil
	}
	for _, m := range p.mounts {
		rest, ok := beneath(m.name, p.name)
		if !ok {
			continue
		}
		info, err := m.store.stat(ctx, rest)
		p.watch.noteStat(m.store, rest, info, err)
		if !errors.Is(err, errAbsent) {
			info.Path = p.shown
			return info, rest, err
		}
	}
	return Info{}, "", errAbsent
}
