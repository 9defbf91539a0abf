package infer

import (
	"context"
	"path"
	"slices"

	"golang.org/x/sync/errgroup"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/finder"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/storage"
)

const (
	// Each of up to maxFolders folders is tried with probedNames of a column's values.
	probedNames = 16
	maxFolders  = 128
	// probesAtOnce hides an object store's latency.
	probesAtOnce = 16
	levelsBelow  = 3
)

// folderSearch looks for named images in the folders near a table.
type folderSearch struct {
	in    Input
	table string
}

// match is what one folder holds of some names.
type match struct {
	dir string
	// files has each name's image, or the zero value.
	files []storage.Info
	count int
}

func (s *folderSearch) findsAny(ctx context.Context, names []string) (bool, error) {
	matches, err := s.below(ctx, names)
	if err == nil && len(matches) == 0 {
		matches, err = s.beside(ctx, names)
	}
	return len(matches) > 0, err
}

// below tries the table's folder, those beneath it, and the top.
func (s *folderSearch) below(ctx context.Context, names []string) ([]match, error) {
	own := path.Dir(s.table)
	matches, err := s.probe(ctx, []string{own, "."}, names)
	if err != nil {
		return nil, err
	}
	children, err := s.foldersIn(ctx, own)
	if err != nil {
		return nil, err
	}
	beneath, err := s.descend(ctx, children, names, func(string) bool { return true })
	return withoutRepeats(append(matches, beneath...)), err
}

// beside tries the parent of the table's folder and its other children. It leaves out one with a table of the
// same name, which is another dataset, and goes deeper only where a name speaks of images or of a split.
func (s *folderSearch) beside(ctx context.Context, names []string) ([]match, error) {
	own := path.Dir(s.table)
	parent := path.Dir(own)
	if own == parent {
		return nil, nil
	}
	matches, err := s.probe(ctx, []string{parent}, names)
	if err != nil {
		return nil, err
	}
	siblings, err := s.foldersIn(ctx, parent)
	if err != nil {
		return nil, err
	}
	siblings = slices.DeleteFunc(siblings, func(dir string) bool {
		_, err := s.in.Lister.Tree().Stat(ctx, listing.Join(dir, path.Base(s.table)))
		return err == nil
	})
	beneath, err := s.descend(ctx, siblings, names, func(dir string) bool {
		name := path.Base(dir)
		return hasWord(name, imageWords) || splitOf([]string{name}) != ""
	})
	return withoutRepeats(append(matches, beneath...)), err
}

// descend tries folders level by level. It does not enter one that holds some of the images.
func (s *folderSearch) descend(
	ctx context.Context, level, names []string, enters func(dir string) bool,
) (all []match, err error) {
	room := maxFolders
	for depth := 1; len(level) > 0; depth++ {
		matches, err := s.probe(ctx, level, names)
		if err != nil {
			return nil, err
		}
		all = append(all, matches...)
		room -= len(level)
		var next []string
		for _, dir := range level {
			matched := slices.ContainsFunc(matches, func(m match) bool { return m.dir == dir })
			if depth == levelsBelow || len(next) >= room || matched || !enters(dir) {
				continue
			}
			children, err := s.foldersIn(ctx, dir)
			if err != nil {
				return nil, err
			}
			next = append(next, children...)
		}
		level = next[:min(len(next), max(room, 0))]
	}
	return all, nil
}

// foldersIn takes a folder that cannot be listed to have none.
func (s *folderSearch) foldersIn(ctx context.Context, dir string) (folders []string, err error) {
	err = s.in.Lister.Subfolders(dir).View(ctx, func(names listing.Names) {
		for _, row := range names.Rows {
			if len(folders) < maxFolders && !listing.IsHidden(names.Table.Name(row)) {
				folders = append(folders, names.Table.Path(row))
			}
		}
	})
	if isOutage(err) {
		return nil, err
	}
	return folders, nil
}

// probe gives the folders that hold any of the names.
func (s *folderSearch) probe(ctx context.Context, dirs, names []string) ([]match, error) {
	matches := make([]match, len(dirs))
	var group errgroup.Group
	group.SetLimit(probesAtOnce)
	for i, dir := range dirs {
		group.Go(func() (err error) {
			matches[i], err = s.lookUp(ctx, dir, names)
			return err
		})
	}
	err := group.Wait()
	return slices.DeleteFunc(matches, func(m match) bool { return m.count == 0 }), err
}

func (s *folderSearch) lookUp(ctx context.Context, dir string, names []string) (match, error) {
	found := match{dir: dir, files: make([]storage.Info, len(names))}
	images := finder.New(s.in.Lister, []string{dir})
	for i, name := range names {
		file, err := images.Find(ctx, []byte(name))
		if isOutage(err) {
			return found, err
		}
		if err == nil && listing.IsImageName(file.Path) {
			found.files[i] = file
			found.count++
		}
	}
	return found, ctx.Err()
}

// withoutRepeats keeps the first of the folders from which the names lead to the same files, as absolute ones do.
func withoutRepeats(matches []match) (distinct []match) {
	for _, m := range matches {
		repeats := slices.ContainsFunc(distinct, func(earlier match) bool {
			return slices.EqualFunc(m.files, earlier.files, func(a, b storage.Info) bool { return a.Path == b.Path })
		})
		if !repeats {
			distinct = append(distinct, m)
		}
	}
	return distinct
}

// isOutage tells a failure to look from a failure to find.
func isOutage(err error) bool {
	if err == nil {
		return false
	}
	kind := fault.From(err).Kind
	return kind == fault.Unavailable || kind == fault.Overloaded
}
