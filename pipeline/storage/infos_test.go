package storage

import "context"

// The tests see what a Table lists as Infos.

type unmetered struct{}

func (unmetered) Charge(string, int64) error  { return nil }
func (unmetered) Report(int64, int64, string) {}

// List gives the files and folders in dir, sorted.
func (t *Tree) List(ctx context.Context, dir string) ([]Info, error) {
	table := t.NewTable(unmetered{})
	return table.infos(table.List(ctx, dir))
}

// Walk gives the files beneath dir, sorted.
func (t *Tree) Walk(ctx context.Context, dir string) ([]Info, error) {
	table := t.NewTable(unmetered{})
	return table.infos(table.Walk(ctx, dir, func(string) bool { return false }))
}

// Glob gives what a pattern names.
func (t *Tree) Glob(ctx context.Context, pattern string) ([]Info, error) {
	table := t.NewTable(unmetered{})
	matches, err := table.Glob(ctx, pattern)
	return table.infos(matches.Rows, err)
}

func (t *Table) infos(rows []Row, err error) ([]Info, error) {
	var infos []Info
	for i := 0; i < len(rows) && err == nil; i++ {
		var info Info
		info, err = t.Stat(rows[i])
		infos = append(infos, info)
	}
	return infos, err
}
