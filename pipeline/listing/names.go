package listing

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sort"
	"strings"
	"time"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/keep"
	"batchwell/pipeline/storage"
)

// Where folders have no times, a list that lacks a name is made again once it is
// this old, and old enough that making it takes a tenth of the time at most.
const (
	namesLife       = 2 * time.Second
	namesLifeFactor = 10
)

// Names is the files and folders in some folders. It is valid during the call that gives it.
type Names struct {
	Table *storage.Table
	// Rows are sorted by name.
	Rows []storage.Row
	// Dirs are the folders that were listed.
	Dirs []string
}

// From gives the position of the first name that is not less than this one.
func (n Names) From(name string) int {
	at, _ := slices.BinarySearchFunc(n.Rows, name, func(row storage.Row, name string) int {
		return strings.Compare(n.Table.Name(row), name)
	})
	return at
}

// Named gives the rows that have this name.
func (n Names) Named(name string) []storage.Row {
	rows := n.Rows[n.From(name):]
	return rows[:sort.Search(len(rows), func(i int) bool { return n.Table.Name(rows[i]) != name })]
}

// WithPrefix gives the rows whose names start with prefix.
func (n Names) WithPrefix(prefix string) []storage.Row {
	rows := n.Rows[n.From(prefix):]
	return rows[:sort.Search(len(rows), func(i int) bool { return !strings.HasPrefix(n.Table.Name(rows[i]), prefix) })]
}

func (l *listing) names() Names {
	return Names{Table: l.table.Table, Rows: l.table.rows, Dirs: l.table.dirs}
}

// Folder is some folders whose names can be asked for.
type Folder struct {
	lister  *Lister
	request request
}

// Folder stands for the one folder dir, which need not exist: Dirs is then empty.
func (l *Lister) Folder(dir string) Folder {
	return Folder{l, request{"folder " + dir, func(ctx context.Context, table *fileTable) error {
		return table.listIfPresent(ctx, dir)
	}}}
}

// Exists stands for dir without its names: Dirs has it if it is a folder that may be read.
func (l *Lister) Exists(dir string) Folder {
	return Folder{l, request{"exists " + dir, func(ctx context.Context, table *fileTable) error {
		info, err := table.tree.Stat(ctx, dir)
		if info.Dir {
			table.dirs = []string{dir}
		}
		if err == nil || isNoFolder(err) || fault.From(err).Kind == fault.Forbidden {
			return nil
		}
		return err
	}}}
}

// Subfolders stands for dir without its files, which makes it much quicker to list.
func (l *Lister) Subfolders(dir string) Folder {
	return Folder{l, request{"subfolders " + dir, func(ctx context.Context, table *fileTable) (err error) {
		table.dirs = []string{dir}
		table.rows, err = table.Folders(ctx, dir)
		return err
	}}}
}

// Folders stands for all folders that patterns match. Each must match one.
func (l *Lister) Folders(patterns []string) Folder {
	return Folder{l, request{fmt.Sprintf("folders %q", patterns), func(ctx context.Context, table *fileTable) error {
		var dirs []string
		for _, pattern := range patterns {
			matches, err := table.Glob(ctx, pattern)
			if err != nil {
				return err
			}
			folders := slices.DeleteFunc(matches.Rows, func(row storage.Row) bool { return !table.IsDir(row) })
			if len(folders) == 0 {
				return fault.New(fault.NotFound, "file_not_found", "%s names files, and no folder",
					fault.Quote(pattern)).
					WithHint("name the folders that hold the files")
			}
			for _, row := range folders {
				dirs = append(dirs, table.Path(row))
			}
		}
		slices.Sort(dirs)
		return table.listNames(ctx, slices.Compact(dirs))
	}}}
}

func (t *fileTable) listIfPresent(ctx context.Context, dir string) error {
	err := t.listNames(ctx, []string{dir})
	if isNoFolder(err) {
		t.dirs = nil
		return nil
	}
	return err
}

func (t *fileTable) listNames(ctx context.Context, dirs []string) error {
	t.dirs = dirs
	for _, dir := range dirs {
		rows, err := t.List(ctx, dir)
		if err != nil {
			return err
		}
		t.rows = append(t.rows, rows...)
	}
	slices.SortFunc(t.rows, func(a, b storage.Row) int {
		return cmp.Or(strings.Compare(t.Name(a), t.Name(b)), cmp.Compare(a, b))
	})
	return nil
}

// View shows the names as they are now. It waits as Select does.
func (f Folder) View(ctx context.Context, visit func(Names)) error {
	hold, err := f.lister.kept.current(ctx, f.request)
	if err != nil {
		return err
	}
	defer hold.Release()
	f.lister.tree.Rely(hold.Value.watch)
	visit(hold.Value.names())
	return nil
}

// Search is View for a caller that comes for each record. The names may be as old as the latest
// Select. If found is false for them and they may have changed, it is called again with new ones.
func (f Folder) Search(ctx context.Context, found func(Names) bool) error {
	done, err := f.searchKept(ctx, found)
	if done || err != nil {
		return err
	}
	return f.View(keep.WithAsOf(ctx, time.Now()), func(names Names) { found(names) })
}

func (f Folder) searchKept(ctx context.Context, found func(Names) bool) (done bool, err error) {
	hold, err := f.lister.kept.get(ctx, f.request, false)
	if err != nil {
		return false, err
	}
	defer hold.Release()
	l := hold.Value
	blind := l.watch.Blind()
	// A stream must not stand still for a slow store because another has opened.
	spared := blind && l.isSlow()
	if l.checked.get().Before(f.lister.kept.opened.get()) && !spared {
		return false, nil
	}
	f.lister.tree.Rely(l.watch)
	return found(l.names()) || blind && time.Since(l.began) < namesLife+namesLifeFactor*l.took, nil
}
