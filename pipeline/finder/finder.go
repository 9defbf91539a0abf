package finder

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/storage"
)

// longestEntry is past what any file system or store takes as a path.
const longestEntry = 4096

var (
	errNoImage      = errors.New("no such image")
	errStaleListing = fmt.Errorf("it was listed, but now there is %w", errNoImage)

	windowsDrive = regexp.MustCompile(`^/?[A-Za-z]:/`)
)

// ImageFinder turns a manifest's entries into files. It is safe for concurrent use.
type ImageFinder struct {
	tree *storage.Tree
	dir  string
	// listings has the names in a folder, and moved the folders here that one elsewhere may be.
	listings, moved recentLists
}

// NewImageFinder looks for relative names under dir.
func NewImageFinder(tree *storage.Tree, dir string) *ImageFinder {
	return &ImageFinder{tree: tree, dir: strings.TrimSuffix(dir, "/")}
}

// Find takes a name with backslashes, without its extension or with that in
// another case, and an absolute path. That may be from another machine, if it
// goes through a folder named as dir is.
func (f *ImageFinder) Find(ctx context.Context, entry []byte) (storage.Info, error) {
	entry = bytes.TrimSpace(entry)
	if len(entry) == 0 || len(entry) > longestEntry {
		return storage.Info{}, fault.Content("image_not_found", "expected the name of an image, found %s", fault.Quote(entry)).
			WithHint(`fill in the name, or take "from" from the column that holds the names`)
	}
	name := strings.TrimPrefix(strings.ReplaceAll(string(entry), `\`, "/"), "file://")
	if windowsDrive.MatchString(name) && name[0] != '/' {
		name = "/" + name
	}
	absolute := strings.HasPrefix(name, "/") || strings.HasPrefix(name, "s3://")
	here := name
	if !absolute {
		here = inFolder(f.dir, name)
	}
	info, err := f.findAt(ctx, here)
	outside := hasKind(err, fault.Forbidden)
	if absolute && outside || !absolute && errors.Is(err, errNoImage) {
		if moved, movedErr := f.findMoved(ctx, name, absolute); !errors.Is(movedErr, errNoImage) {
			return moved, movedErr
		}
	}
	switch {
	case errors.Is(err, errNoImage):
		return storage.Info{}, f.notFound(ctx, here)
	case absolute && outside:
		e := fault.From(err)
		return storage.Info{}, e.WithHint(`%s; a path from another machine is found if "dir" names a folder on it, such as the image's own`, e.Hint)
	}
	return info, err
}

// findAt finds the file with this path, or the only image that has it but for the extension.
func (f *ImageFinder) findAt(ctx context.Context, name string) (storage.Info, error) {
	info, err := f.stat(ctx, name)
	if !errors.Is(err, errNoImage) {
		return info, err
	}
	info, err = f.findListed(ctx, name)
	if errors.Is(err, errStaleListing) {
		folder, _ := path.Split(name)
		f.listings.forget(folder)
		info, err = f.findListed(ctx, name)
	}
	return info, err
}

func (f *ImageFinder) findListed(ctx context.Context, name string) (storage.Info, error) {
	folder, base := path.Split(name)
	var matches []string
	_, err := f.listings.search(ctx, folder, f.list, func(names []string) bool {
		matches = withOtherExtension(names, base)
		return len(matches) > 0
	})
	switch {
	case err != nil:
		return storage.Info{}, err
	case len(matches) == 0:
		return storage.Info{}, errNoImage
	case len(matches) > 1:
		return storage.Info{}, fault.Content("image_ambiguous", "%s may be any of %s", fault.Quote(base), fault.List(matches)).
			WithHint("write the whole name in the manifest, or keep each kind of image in a folder of its own")
	}
	info, err := f.stat(ctx, folder+matches[0])
	if errors.Is(err, errNoImage) {
		return info, errStaleListing
	}
	return info, err
}

func (f *ImageFinder) stat(ctx context.Context, name string) (storage.Info, error) {
	info, err := f.tree.Stat(ctx, name)
	if err == nil && info.Dir || hasKind(err, fault.NotFound) {
		return storage.Info{}, errNoImage
	}
	return info, err
}

// findMoved finds a path whose first folders are not those that lead to dir.
func (f *ImageFinder) findMoved(ctx context.Context, name string, absolute bool) (storage.Info, error) {
	folder, base := path.Split(name)
	if folder == "" {
		return storage.Info{}, errNoImage
	}
	folders, err := f.moved.search(ctx, folder, func(ctx context.Context, folder string) ([]string, error) {
		return f.foldersLike(ctx, folder, absolute)
	}, func(folders []string) bool { return len(folders) > 0 })
	if err != nil {
		return storage.Info{}, err
	}
	var found []storage.Info
	for _, folder := range folders {
		if info, err := f.findAt(ctx, inFolder(folder, base)); err == nil {
			found = append(found, info)
		} else if !errors.Is(err, errNoImage) {
			return storage.Info{}, err
		}
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return storage.Info{}, fault.Content("image_ambiguous", "the path may mean %s or %s", fault.Quote(found[0].Path), fault.Quote(found[1].Path)).
			WithHint(`write paths relative to "dir" in the manifest`)
	case len(folders) > 0:
		return storage.Info{}, f.notFound(ctx, inFolder(folders[0], base))
	}
	return storage.Info{}, errNoImage
}

// foldersLike lists the folders under dir that another machine's folder may
// be. What is cut from its path must end in dir's own name: else val/1.jpg
// would find train/1.jpg. The top has no name, so there a folder must match.
func (f *ImageFinder) foldersLike(ctx context.Context, folder string, absolute bool) ([]string, error) {
	parts := strings.FieldsFunc(path.Clean(folder), func(r rune) bool { return r == '/' })
	own := path.Base(f.dir)
	var folders []string
	for cut := range len(parts) + 1 {
		fromTop := absolute && (cut == 0 || own == "." && cut < len(parts))
		if !fromTop && (cut == 0 || !strings.EqualFold(parts[cut-1], own)) {
			continue
		}
		candidate := inFolder(f.dir, path.Join(parts[cut:]...))
		if info, err := f.tree.Stat(ctx, candidate); err == nil && info.Dir {
			folders = append(folders, strings.TrimSuffix(candidate, "/"))
		} else if err != nil && !hasKind(err, fault.NotFound) && !hasKind(err, fault.Forbidden) {
			return nil, err
		}
	}
	return folders, nil
}

// inFolder does not clean the path, which would spoil an s3:// one.
func inFolder(folder, name string) string {
	if folder == "" {
		return name
	}
	return folder + "/" + name
}

func hasKind(err error, kind fault.Kind) bool { return err != nil && fault.From(err).Kind == kind }
