package storage

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

func (d *directory) list(ctx context.Context, dir string, q query, visit func(entry) error) error {
	info, err := d.stat(ctx, dir)
	q.watch.noteStat(d, dir, info, err)
	if err != nil {
		return err
	}
	if !info.Dir {
		return errAbsent
	}
	w := &directoryWalk{store: d, top: dir, query: q, visit: visit}
	opened, err := w.open(info.location)
	if err != nil {
		return err
	}
	return w.descend(ctx, opened, parentFolder{location: info.location, store: d}, nil)
}

// A directoryWalk is one listing of a local folder.
type directoryWalk struct {
	store *directory
	top   string
	query query
	visit func(entry) error
}

func (w *directoryWalk) open(location string) (*os.File, error) {
	fd, err := w.store.disk.open(location)
	if err != nil {
		return nil, systemFault(err)
	}
	w.query.watch.noteFolder(w.store.disk, location, fd)
	return os.NewFile(uintptr(fd), location), nil
}

// descend visits what an open folder holds, and closes it. The trail has the locations that led to it.
func (w *directoryWalk) descend(ctx context.Context, opened *os.File, folder parentFolder, trail []string) error {
	subfolders, err := w.read(ctx, opened, folder)
	opened.Close()
	if err != nil {
		return err
	}
	trail = append(trail, folder.location)
	for _, sub := range subfolders {
		info := Info{Dir: true, location: sub.location, store: w.store}
		if err := w.enter(ctx, entry{Info: info, parent: folder, name: sub.name}, trail); err != nil {
			return err
		}
	}
	return nil
}

// enter visits a folder, and then what it holds.
func (w *directoryWalk) enter(ctx context.Context, e entry, trail []string) error {
	leadsBack := slices.ContainsFunc(trail, func(visited string) bool {
		_, inside := beneath(e.location, visited)
		return inside
	})
	if leadsBack {
		return w.visit(e)
	}
	opened, err := w.open(e.location)
	switch {
	case errors.Is(err, errAbsent):
		return nil
	case errors.Is(err, errDenied):
		e.problem = err
		return w.visit(e)
	case err != nil:
		return err
	}
	if err := w.visit(e); err != nil {
		opened.Close()
		return err
	}
	return w.descend(ctx, opened, parentFolder{e.relativePath(), e.location, w.store}, trail)
}

type subfolder struct{ name, location string }

// read visits one folder's entries, but for the folders that a deep listing has yet to enter.
func (w *directoryWalk) read(ctx context.Context, opened *os.File, folder parentFolder) ([]subfolder, error) {
	var subfolders []subfolder
	fd := int(opened.Fd())
	for ctx.Err() == nil {
		names, err := opened.ReadDir(1024)
		if errors.Is(err, io.EOF) {
			return subfolders, nil
		}
		if err != nil {
			return nil, systemFault(err)
		}
		for _, name := range names {
			if !w.wants(folder, name) {
				continue
			}
			e := w.entryOf(fd, folder, name.Name())
			if e.Dir && w.query.deep {
				subfolders = append(subfolders, subfolder{e.name, e.location})
			} else if !errors.Is(e.problem, errAbsent) {
				err = w.visit(e)
			}
			if err != nil {
				return nil, err
			}
		}
		w.query.passed(len(names))
	}
	return nil, ctx.Err()
}

func (w *directoryWalk) wants(folder parentFolder, name fs.DirEntry) bool {
	if w.query.foldersOnly && name.Type().IsRegular() {
		return false
	}
	if folder.path == "" && !strings.HasPrefix(name.Name(), w.query.prefix) {
		return false
	}
	return !w.query.skips(name.Name())
}

func (w *directoryWalk) entryOf(fd int, folder parentFolder, name string) entry {
	e := entry{parent: folder, name: name}
	var st unix.Stat_t
	err := again(func() error { return unix.Fstatat(fd, name, &st, unix.AT_SYMLINK_NOFOLLOW) })
	switch {
	case err != nil:
		e.problem = systemFault(err)
	case st.Mode&unix.S_IFMT == unix.S_IFLNK:
		e.linked = true
		e.Info, e.problem = w.store.statUnder(folder.location, name)
		// A link may come to lead elsewhere while its own folder stays as it is.
		if e.Dir || e.problem != nil {
			w.query.watch.noteStat(w.store, join(w.top, e.relativePath()), e.Info, e.problem)
		}
	default:
		e.Info, e.problem = w.store.describe(join(folder.location, name), &st)
	}
	return e
}
