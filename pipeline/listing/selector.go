package listing

import (
	"context"
	"path"
	"slices"
	"strings"

	"batchwell/pipeline/limit"
	"batchwell/pipeline/storage"
)

// systemNames are what systems leave beside data, besides names that start with a dot.
var systemNames = []string{"__MACOSX", "@eaDir", "Thumbs.db", "desktop.ini"}

// IsHidden is true for the files and folders that systems leave beside data.
func IsHidden(name string) bool {
	return strings.HasPrefix(name, ".") && name != "." && name != ".." || isSystemName(name)
}

// Run is consecutive files that one pattern names, and that have one placement.
type Run struct {
	// Pattern is a position in the Selection's patterns.
	Pattern int
	Placement
	Rows []storage.Row
}

// A selector fills a table with the files that patterns name.
type selector struct {
	table *fileTable
	limit limit.Limit
	count int64
}

// A group is all files beneath one matched folder, or some matched files.
type group struct {
	isFolder bool
	folder   string
	rows     []storage.Row
}

func (s *selector) fill(ctx context.Context, patterns []string) error {
	for i, pattern := range patterns {
		matches, err := s.table.Glob(ctx, pattern)
		if err != nil {
			return err
		}
		groups, err := s.walk(ctx, matches.Rows)
		if err != nil {
			return err
		}
		for _, g := range groups {
			s.addRuns(i, matches.Pattern, g)
		}
	}
	const runSize = 128
	if err := s.table.meter.Charge(listOfFiles, int64(runSize*len(s.table.runs))); err != nil {
		return err
	}
	s.table.chooseChecked()
	return s.table.describeRoots(ctx)
}

// walk groups the files in and beneath one pattern's matches.
func (s *selector) walk(ctx context.Context, matches []storage.Row) ([]group, error) {
	var groups []group
	namedBefore := len(s.table.named)
	// A ** matches a folder and also what is in it.
	walked := map[string]bool{}
	for _, match := range matches {
		name := s.table.Path(match)
		if len(matches) > 1 && hasSystemName(name) {
			continue
		}
		isDir := s.table.IsDir(match)
		if !isDir {
			s.table.named = append(s.table.named, match)
		}
		switch {
		case isBeneath(name, walked):
		case isDir:
			walked[path.Clean(name)] = true
			rows, err := s.table.Walk(ctx, name, isSystemName)
			if err != nil {
				return nil, err
			}
			groups = append(groups, group{isFolder: true, folder: name, rows: rows})
			s.count += int64(len(rows))
		default:
			groups = withFile(groups, match)
			s.count++
		}
		if err := s.limit.Check(s.count); err != nil {
			return nil, err
		}
	}
	s.table.namesFolder = s.table.namesFolder || len(s.table.named) == namedBefore
	return groups, nil
}

func withFile(groups []group, row storage.Row) []group {
	if len(groups) == 0 || groups[len(groups)-1].isFolder {
		groups = append(groups, group{})
	}
	last := &groups[len(groups)-1]
	last.rows = append(last.rows, row)
	return groups
}

func (s *selector) addRuns(number int, pattern string, g group) {
	var current Placement
	var currentDir string
	start := 0
	for i, row := range g.rows {
		dir, _ := s.table.Split(row)
		if i > 0 && dir == currentDir {
			continue
		}
		next := place(pattern, g, dir)
		if i > 0 && next != current {
			s.table.runs = append(s.table.runs, Run{number, current, g.rows[start:i]})
			start = i
		}
		current = next
		currentDir = dir
	}
	if len(g.rows) > 0 {
		s.table.runs = append(s.table.runs, Run{number, current, g.rows[start:]})
	}
}

func isBeneath(name string, folders map[string]bool) bool {
	for len(folders) > 0 && name != "." && name != "/" {
		name = path.Dir(name)
		if folders[name] {
			return true
		}
	}
	return false
}

func isSystemName(name string) bool { return slices.Contains(systemNames, name) }

func hasSystemName(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if isSystemName(part) {
			return true
		}
	}
	return false
}
