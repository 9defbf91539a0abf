package finder

import (
	"context"
	"errors"
	"path"
	"strings"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/storage"
)

// findMoved finds a path whose first folders are not those that lead to dir.
func (f *Finder) findMoved(ctx context.Context, dir, name string) (storage.Info, error) {
	folder, base := path.Split(name)
	if folder == "" {
		return storage.Info{}, errNoImage
	}
	var found []storage.Info
	missing := errNoImage
	for _, candidate := range foldersLike(dir, folder) {
		exists, err := f.folderExists(ctx, candidate)
		if err != nil {
			return storage.Info{}, err
		}
		if !exists {
			continue
		}
		sought := listing.Join(candidate, base)
		info, err := f.findAt(ctx, sought)
		switch {
		case err == nil:
			found = append(found, info)
		case !errors.Is(err, errNoImage):
			return storage.Info{}, err
		case errors.Is(missing, errNoImage):
			missing = missingImage{sought}
		}
	}
	switch len(found) {
	case 0:
		return storage.Info{}, missing
	case 1:
		return found[0], nil
	}
	return storage.Info{}, fault.Content("image_ambiguous", "the path may mean %s or %s",
		fault.Quote(found[0].Path), fault.Quote(found[1].Path)).
		WithHint(`write paths relative to "dir" in the manifest`)
}

// foldersLike gives the folders under dir that another machine's folder may
// be. What is cut from its path must end in dir's own name: else val/1.jpg
// would find train/1.jpg. The top has no name, so there a folder must match.
func foldersLike(dir, folder string) []string {
	parts := strings.FieldsFunc(path.Clean(folder), func(r rune) bool { return r == '/' })
	own := path.Base(dir)
	var folders []string
	for cut := range len(parts) + 1 {
		fromTop := isAbsolute(folder) && (cut == 0 || own == "." && cut < len(parts))
		if fromTop || cut > 0 && strings.EqualFold(parts[cut-1], own) {
			candidate := listing.Join(dir, path.Join(parts[cut:]...))
			folders = append(folders, strings.TrimSuffix(candidate, "/"))
		}
	}
	return folders
}

func (f *Finder) folderExists(ctx context.Context, folder string) (exists bool, err error) {
	err = f.lister.Exists(folder).Search(ctx, func(names listing.Names) bool {
		exists = len(names.Dirs) > 0
		return exists
	})
	return exists, err
}
