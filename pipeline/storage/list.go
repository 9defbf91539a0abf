package storage

import (
	"context"
	"errors"
	"strings"
)

// A filter says whether an entry is wanted. Its error ends the listing.
type filter func(*entry) (bool, error)

// List gives the files and folders in dir, sorted; "" is the top. It leaves out what cannot be read.
func (t *Table) List(ctx context.Context, dir string) ([]Row, error) {
	return t.collect(ctx, dir, query{}, func(e *entry) (bool, error) { return e.problem == nil, nil })
}

// Folders is List without the files.
func (t *Table) Folders(ctx context.Context, dir string) ([]Row, error) {
	isFolder := func(e *entry) (bool, error) { return e.Dir && e.problem == nil, nil }
	return t.collect(ctx, dir, query{foldersOnly: true}, isFolder)
}

// Walk gives every file beneath dir, sorted, but for hidden names and those that skip is true for.
// A symlink that leads outside or nowhere is an error: leaving it out could silently drop data.
func (t *Table) Walk(ctx context.Context, dir string, skip func(name string) bool) ([]Row, error) {
	q := query{deep: true, skip: func(name string) bool { return IsHidden(name) || skip(name) }}
	return t.collect(ctx, dir, q, func(e *entry) (bool, error) {
		if errors.Is(e.problem, errSpecial) || errors.Is(e.problem, errLinkLoop) {
			return false, nil
		}
		return !e.Dir, e.problem
	})
}

func (t *Table) collect(ctx context.Context, dir string, q query, wanted filter) ([]Row, error) {
	at, err := t.tree.locate(ctx, dir)
	if err != nil {
		return nil, err
	}
	rows, err := t.gather(ctx, at, q, wanted)
	if errors.Is(err, errAbsent) {
		_, statErr := at.stat(ctx)
		if statErr == nil {
			err = errNotFolder
		}
	}
	if err != nil {
		return nil, about(at.shown, err)
	}
	return t.sort(rows), nil
}

// gather adds the wanted entries at a place to the table, in any order.
func (t *Table) gather(ctx context.Context, at place, q query, wanted filter) ([]Row, error) {
	var rows []Row
	var seen int64
	var parent parentFolder
	var parentNumber int
	q.progress = t.report
	err := at.list(ctx, q, func(e entry) error {
		seen++
		if seen > t.tree.files.Max {
			return t.tree.files.Exceeded()
		}
		kept, err := wanted(&e)
		if err != nil {
			return about(join(at.shown, e.relativePath()), err)
		}
		if !kept {
			return nil
		}
		if e.parent != parent {
			parent = e.parent
			parentNumber, err = t.addParent(parentFolder{join(at.shown, parent.path), parent.location, parent.store})
			if err != nil {
				return err
			}
		}
		row, err := t.add(parentNumber, &e)
		rows = append(rows, row)
		return err
	})
	return rows, err
}

// report gives one more than is done as the total, which is known only at the end.
func (t *Table) report(names int) {
	done := t.passed.Add(int64(names))
	t.meter.Report(done, done+1, "files")
}

// list visits what each mount holds at a place.
func (p place) list(ctx context.Context, q query, visit func(entry) error) error {
	q.watch = p.watch
	found := p.name == ""
	for i, m := range p.mounts {
		err := m.list(ctx, p.name, q, func(e entry) error {
			if e.problem != nil && holds(ctx, p.mounts[:i], join(p.name, e.relativePath())) {
				return nil
			}
			return visit(e)
		})
		if err != nil && !errors.Is(err, errAbsent) {
			return err
		}
		found = found || err == nil
	}
	if !found {
		return errAbsent
	}
	return nil
}

func (m mount) list(ctx context.Context, dir string, q query, visit func(entry) error) error {
	rest, inside := beneath(m.name, dir)
	if inside {
		return m.store.list(ctx, rest, q, visit)
	}
	if dir != "" || !strings.HasPrefix(m.name, q.prefix) || q.skips(m.name) {
		return errAbsent
	}
	top := entry{Info: Info{Dir: true, store: m.store}, parent: parentFolder{store: m.store}, name: m.name}
	err := visit(top)
	if err != nil || !q.deep {
		return err
	}
	q.prefix = ""
	return m.store.list(ctx, "", q, func(e entry) error {
		e.parent.path = join(m.name, e.parent.path)
		return visit(e)
	})
}

// lostAndFound is at the top of most mounted volumes, and only root may read it.
const lostAndFound = "lost+found"

// IsHidden is true for the names that wildcards and Walk pass over.
func IsHidden(name string) bool {
	return strings.HasPrefix(name, ".") || name == "__MACOSX" || name == lostAndFound
}
