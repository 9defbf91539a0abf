package infer

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/storage"
)

// choice is where a column's images are.
type choice struct {
	dirs []string
	// files has each name's image, or the zero value.
	files []storage.Info
	// doubt is set in place of dirs if they may be in some folders, but need not.
	doubt *fault.Error
}

func (c choice) found() bool { return c.dirs != nil || c.doubt != nil }

// choose finds the folders that together hold most of the names, each name in one.
// It never takes a folder of another split than the table's.
func (s *folderSearch) choose(ctx context.Context, key spec.Key, names []string) (choice, error) {
	var foreign []match
	for _, look := range []func(context.Context, []string) ([]match, error){s.below, s.beside} {
		matches, err := look(ctx, names)
		if err != nil {
			return choice{}, err
		}
		var own []match
		for _, m := range matches {
			if s.isOtherSplit(m.dir) {
				foreign = append(foreign, m)
			} else {
				own = append(own, m)
			}
		}
		chosen := s.cover(key, own, len(names))
		if chosen.found() {
			return chosen, nil
		}
	}
	foreign = slices.DeleteFunc(foreign, func(m match) bool { return m.count*2 <= len(names) })
	if len(foreign) == 0 {
		return choice{}, nil
	}
	return choice{doubt: ambiguous(key, foreign, "are found only under %s, whose name is that of another split")}, nil
}

// parted gives the table's path and a folder's, each from where the two part.
func (s *folderSearch) parted(dir string) (table, folder []string) {
	table = strings.Split(s.table, "/")
	folder = strings.Split(dir, "/")
	for len(table) > 0 && len(folder) > 0 && table[0] == folder[0] {
		table = table[1:]
		folder = folder[1:]
	}
	return table, folder
}

func (s *folderSearch) isOtherSplit(dir string) bool {
	table, folder := s.parted(dir)
	return splitOf(table) != "" && splitOf(folder) != "" && splitOf(table) != splitOf(folder)
}

// cover takes the best folder, and then each that holds only names that are still lacking.
func (s *folderSearch) cover(key spec.Key, matches []match, names int) choice {
	compare := func(a, b match) int {
		return cmp.Or(
			cmp.Compare(oneIf(b.count*2 > names), oneIf(a.count*2 > names)),
			cmp.Compare(s.affinity(key, b.dir), s.affinity(key, a.dir)),
			cmp.Compare(b.count, a.count))
	}
	slices.SortStableFunc(matches, compare)
	chosen := choice{files: make([]storage.Info, names)}
	found := 0
	for i, m := range matches {
		if overlap(m.files, chosen.files) {
			continue
		}
		rivals := slices.DeleteFunc(slices.Clone(matches[i:]), func(other match) bool {
			return compare(m, other) != 0 || !overlap(m.files, other.files) || overlap(other.files, chosen.files)
		})
		if len(rivals) > 1 && (found+m.count)*2 > names {
			return choice{doubt: ambiguous(key, rivals, "may be in any of %s")}
		}
		chosen.dirs = append(chosen.dirs, m.dir)
		found += m.count
		for name, file := range m.files {
			if file.Path != "" {
				chosen.files[name] = file
			}
		}
	}
	if found*2 <= names {
		return choice{}
	}
	slices.Sort(chosen.dirs)
	return chosen
}

// affinity is how well a folder's name fits: as masks/ does only the column mask, and then as train/ does train.csv.
func (s *folderSearch) affinity(key spec.Key, dir string) int {
	stem, _, _ := strings.Cut(path.Base(s.table), ".")
	name := path.Base(dir)
	table, folder := s.parted(dir)
	sameSplit := splitOf(table) != "" && splitOf(table) == splitOf(folder)
	likeTable := sameSplit || strings.HasPrefix(name, stem) || strings.HasPrefix(stem, name)
	likeColumn := hasWord(key.Name, maskWords) == hasWord(path.Join(folder...), maskWords)
	return 2*oneIf(likeColumn) + oneIf(likeTable)
}

func overlap(a, b []storage.Info) bool {
	for i := range a {
		if a[i].Path != "" && b[i].Path != "" {
			return true
		}
	}
	return false
}

func ambiguous(key spec.Key, matches []match, where string) *fault.Error {
	var dirs []string
	for _, m := range matches {
		dirs = append(dirs, m.dir)
	}
	return ambiguousDirs(key, dirs, where)
}

func ambiguousDirs(key spec.Key, dirs []string, where string) *fault.Error {
	return fault.New(fault.BadData, "image_ambiguous", "the images that %v names "+where, key, fault.List(dirs)).
		WithHint(`give "features", with the right folder in that column's "image": {"dir": ...}`)
}
