package detection

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/storage"
)

// Stem is a path without its extension.
func Stem(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

// Within is a pattern for some names in a folder.
func Within(dir, pattern string) string { return path.Join(storage.EscapePattern(dir), pattern) }

// Ending picks the files whose names end in one of these extensions, in any case. files may be nil.
func Ending(files *listing.Selection, extensions ...string) (rows []storage.Row) {
	if files == nil {
		return nil
	}
	for row := range files.All() {
		name := files.Name(row)
		for _, extension := range extensions {
			if strings.EqualFold(name[max(len(name)-len(extension), 0):], extension) {
				rows = append(rows, row)
				break
			}
		}
	}
	return rows
}

// Sibling replaces the last folder of dir that has one of these names, in any case. It is "" if there is none.
func Sibling(dir string, names []string, replacement string) string {
	parts := strings.Split(dir, "/")
	for i, part := range slices.Backward(parts) {
		if slices.Contains(names, strings.ToLower(part)) {
			parts[i] = replacement
			return strings.Join(parts, "/")
		}
	}
	return ""
}

// KeyOf is a selection's key, or "" for nil.
func KeyOf(files *listing.Selection) string {
	if files == nil {
		return ""
	}
	return files.Key()
}

// CheckOneSplit refuses a named folder whose files are of several splits, which would train on the test set.
func CheckOneSplit(files *listing.Selection, rows []storage.Row) error {
	patterns := files.Patterns()
	if len(patterns) > 1 || strings.ContainsAny(patterns[0], "*?[{") {
		return nil
	}
	var dirs []string
	splits := map[string]bool{}
	for i, row := range rows {
		dir, _ := files.Split(row)
		if i > 0 && dir == dirs[len(dirs)-1] {
			continue
		}
		dirs = append(dirs, dir)
		splits[format.SplitOf(dir)] = true
	}
	if len(splits) <= 1 {
		return nil
	}
	return fault.New(fault.BadData, "several_splits", "the folder holds several splits: %s", fault.List(dirs)).
		WithHint(`name the folder of one, as in "files": %q`, storage.EscapePattern(Training(dirs)))
}

// Training is the first of some paths that is for training, or else the first.
func Training(paths []string) string {
	trains := func(name string) bool { return strings.HasPrefix(format.SplitOf(name), "train") }
	return paths[max(slices.IndexFunc(paths, trains), 0)]
}

// Count words a warning about some files, of which it names the first.
func Count(what string, paths []string) string {
	const shown = 5
	return fmt.Sprintf("%s: %d, such as %s", what, len(paths), fault.List(paths[:min(len(paths), shown)]))
}
