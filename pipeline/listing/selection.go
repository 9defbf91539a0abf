package listing

import (
	"context"
	"encoding/hex"
	"fmt"
	"iter"
	"slices"
	"time"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/keep"
	"batchwell/pipeline/storage"
)

// Selection is a hold on the files that some patterns name, as they were at one moment.
// Callers must not change the lists that it gives.
type Selection struct {
	*storage.Table

	kept     *kept
	patterns []string
	hold     *keep.Hold[*fileTable]
}

// Select gives the files that patterns name now, to be released. It reads no file's content. The work
// outlives ctx: if its deadline comes first, the error has the code "indexing" and the progress.
func (l *Lister) Select(ctx context.Context, patterns []string) (*Selection, error) {
	l.kept.opened.set(time.Now())
	patterns = slices.Clone(patterns)
	listed, err := l.kept.current(ctx, request{
		key: fmt.Sprintf("files %q", patterns),
		fill: func(ctx context.Context, table *fileTable) error {
			s := &selector{table: table, limit: l.kept.files}
			return s.fill(ctx, patterns)
		},
	})
	if err != nil {
		return nil, err
	}
	defer listed.Release()
	hold, err := l.kept.hold(listed.Value.table)
	if err != nil {
		return nil, err
	}
	return &Selection{Table: hold.Value.Table, kept: l.kept, patterns: patterns, hold: hold}, nil
}

// KeepFor holds the files for as long as a build's value is kept. It may follow Release.
func (s *Selection) KeepFor(b *keep.Build) (*Selection, error) {
	hold, err := s.kept.hold(s.hold.Value)
	if err != nil {
		return nil, err
	}
	b.OnClose(hold.Release)
	return &Selection{Table: hold.Value.Table, kept: s.kept, patterns: s.patterns, hold: hold}, nil
}

// Lister lists other files in the same data folders.
func (s *Selection) Lister() *Lister { return &Lister{tree: s.kept.tree, kept: s.kept} }

// Release ends the hold.
func (s *Selection) Release() { s.hold.Release() }

// Key changes whenever the files do. It is the same after a restart.
func (s *Selection) Key() string { return hex.EncodeToString(s.hold.Value.digest[:]) }

// Patterns is what was asked for.
func (s *Selection) Patterns() []string { return s.patterns }

// Named lists the files that the patterns themselves match.
func (s *Selection) Named() []storage.Row { return s.hold.Value.named }

// NamesFolder is true if some pattern matches only folders.
func (s *Selection) NamesFolder() bool { return s.hold.Value.namesFolder }

// Runs divides All by where the files lie.
func (s *Selection) Runs() []Run { return s.hold.Value.runs }

// Root describes the Root of a run whose AllChildren is true, or the Split of another run of images.
func (s *Selection) Root(path string) Root { return s.hold.Value.roots[path] }

// All gives the named files, and those beneath the folders that the patterns match, but no hidden ones.
func (s *Selection) All() iter.Seq[storage.Row] {
	return func(yield func(storage.Row) bool) {
		for _, run := range s.Runs() {
			for _, row := range run.Rows {
				if !yield(row) {
					return
				}
			}
		}
	}
}

// Len counts All.
func (s *Selection) Len() int {
	count := 0
	for _, run := range s.Runs() {
		count += len(run.Rows)
	}
	return count
}

// Describe gives the versions that some of the files have now.
func (s *Selection) Describe(rows []storage.Row) ([]storage.Info, error) {
	infos := make([]storage.Info, len(rows))
	for i, row := range rows {
		info, err := s.Stat(row)
		if err != nil {
			return nil, err
		}
		infos[i] = info
	}
	return infos, nil
}

// Show names the first of some files for a message.
func (s *Selection) Show(rows []storage.Row) string {
	const most = 20
	var paths []string
	for _, row := range rows[:min(len(rows), most)] {
		paths = append(paths, s.Path(row))
	}
	if len(rows) > most {
		return fmt.Sprintf("%s, and %d more", fault.List(paths), len(rows)-most)
	}
	return fault.List(paths)
}
