package listing

import (
	"fmt"
	"slices"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/storage"
)

// FindRepeat gives the error for splitting these files if two of them are one, by any
// spelling or symlink. Hard links count as copies, which are not looked for.
func (s *Selection) FindRepeat(rows []storage.Row) error {
	targets := make([]uint64, len(rows))
	for i, row := range rows {
		targets[i] = s.Target(row)
	}
	slices.Sort(targets)
	for i := 1; i < len(targets); i++ {
		if targets[i] != targets[i-1] {
			continue
		}
		hasTarget := func(row storage.Row) bool { return s.Target(row) == targets[i] }
		at := slices.IndexFunc(rows, hasTarget)
		later := rows[at+1:]
		first, firstErr := s.Stat(rows[at])
		second, secondErr := s.Stat(later[slices.IndexFunc(later, hasTarget)])
		if firstErr == nil && secondErr == nil && first.SameFile(second) {
			return repeated(first.Path, second.Path)
		}
	}
	return nil
}

func repeated(first, second string) error {
	twice := fmt.Sprintf(`"files" names %s twice`, fault.Quote(first))
	remedy := "name each file once"
	if first != second {
		twice = fmt.Sprintf("%s and %s are one file", fault.Quote(first), fault.Quote(second))
		remedy = `leave one of them out of "files", or remove the symlink`
	}
	return fault.New(fault.BadData, "repeated_file", "%s, so a split would put its records on both sides", twice).
		WithHint(`%s; a file may be repeated only without "split"`, remedy).At(fault.Place{File: second})
}
