package finder

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/storage"
)

// findInSeveral finds a name that exactly one of the folders has.
func (f *Finder) findInSeveral(ctx context.Context, name string) (info storage.Info, err error) {
	listErr := f.several.Search(ctx, func(names listing.Names) bool {
		info, err = f.findInOneOf(ctx, foldersToTry(names, name), name)
		_, missing := errors.AsType[missingImage](err)
		if missing {
			err = fault.Content("image_not_found", "there is no image %s in any of %s",
				fault.Quote(name), fault.List(names.Dirs)).WithHint("%s", advice)
		}
		return err == nil
	})
	return info, cmp.Or(listErr, err)
}

// foldersToTry spares a look in each of many folders. Only a path can go through a folder's own name.
func foldersToTry(names listing.Names, name string) []string {
	if isAbsolute(name) {
		return names.Dirs
	}
	parts := strings.Split(path.Clean(name), "/")
	if parts[0] == ".." {
		return names.Dirs
	}
	stem := stemOf(parts[0])
	var dirs []string
	for _, row := range slices.Concat(names.Named(parts[0]), names.WithPrefix(stem+".")) {
		dir, _ := names.Table.Split(row)
		dirs = append(dirs, dir)
	}
	for _, part := range parts[:len(parts)-1] {
		for _, dir := range names.Dirs {
			if strings.EqualFold(path.Base(dir), part) {
				dirs = append(dirs, dir)
			}
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

func (f *Finder) findInOneOf(ctx context.Context, dirs []string, name string) (storage.Info, error) {
	var found *storage.Info
	var missing, outside error
	for _, dir := range dirs {
		info, err := f.findIn(ctx, dir, name)
		_, isMissing := errors.AsType[missingImage](err)
		switch {
		case isMissing:
			missing = err
		case isAbsolute(name) && hasKind(err, fault.Forbidden):
			outside = err
		case err != nil:
			return storage.Info{}, err
		case found == nil:
			found = &info
		case !found.SameFile(info):
			return storage.Info{}, fault.Content("image_ambiguous", `%s is in two folders of "dir": it may be %s or %s`,
				fault.Quote(path.Base(name)), fault.Quote(found.Path), fault.Quote(info.Path)).
				WithHint(`leave one of the folders out of "dir", or start the manifest's entry with its folder`)
		}
	}
	if found == nil {
		return storage.Info{}, cmp.Or[error](missing, outside, missingImage{name})
	}
	return *found, nil
}
