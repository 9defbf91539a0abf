// Package finder turns the names in a manifest into image files.
package finder

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/storage"
)

// longestEntry is past what any file system or store takes as a path.
const longestEntry = 4096

var (
	errNoImage   = errors.New("no such image")
	windowsDrive = regexp.MustCompile(`^[A-Za-z]:/`)
)

// Finder looks for images in some folders. It is safe for concurrent use.
type Finder struct {
	lister *listing.Lister
	// dir is the only folder, unless several is set.
	dir     string
	several *listing.Folder

	objects *listing.Objects
	// remote is set once an image has been found in an object store.
	remote atomic.Bool
	// bareNames is set once one there has been found by adding its extension.
	bareNames atomic.Bool
}

// New looks for relative names under dirs, which may be patterns. It reads nothing yet.
func New(lister *listing.Lister, dirs []string) *Finder {
	f := &Finder{lister: lister, objects: lister.NewObjects()}
	if len(dirs) == 1 && !strings.ContainsAny(dirs[0], `*?[{\`) {
		f.dir = strings.TrimSuffix(dirs[0], "/")
	} else {
		f.several = new(lister.Folders(slices.Clone(dirs)))
	}
	return f
}

// Beside looks for relative names in the folder of a file.
func Beside(lister *listing.Lister, file string) *Finder {
	dir := cmp.Or(file[:max(strings.LastIndexByte(file, '/'), 0)], ".")
	return &Finder{lister: lister, objects: lister.NewObjects(), dir: dir}
}

// Check fails if a folder is missing, and says whether any is in an object store.
func (f *Finder) Check(ctx context.Context) (remote bool, err error) {
	if f.several == nil {
		folder, err := f.statDir(ctx, f.dir)
		return folder.Remote(), err
	}
	err = f.several.View(ctx, func(names listing.Names) {
		remote = slices.ContainsFunc(names.Rows, names.Table.Remote)
	})
	return remote, err
}

func (f *Finder) statDir(ctx context.Context, dir string) (storage.Info, error) {
	info, err := f.lister.Tree().Stat(ctx, dir)
	if hasKind(err, fault.NotFound) || err == nil && !info.Dir {
		return info, fault.New(fault.NotFound, "file_not_found",
			`"dir" is %s, and there is no such folder`, fault.Quote(dir)).
			WithHint(`"dir" starts at the top of a data folder, as "files" does, not at the manifest`)
	}
	return info, err
}

// Find takes a name with backslashes, without its extension or with that in another case, and an
// absolute path. That may be from another machine, if it goes through a folder named as one of ours is.
func (f *Finder) Find(ctx context.Context, entry []byte) (storage.Info, error) {
	entry = bytes.TrimSpace(entry)
	if len(entry) == 0 || len(entry) > longestEntry {
		return storage.Info{}, fault.Content("image_not_found",
			"expected the name of an image, found %s", fault.Quote(entry)).
			WithHint(`fill in the name, take "from" from the column that holds the names, ` +
				`or skip such records with "on_error": "skip"`)
	}
	name := strings.TrimPrefix(strings.ReplaceAll(string(entry), `\`, "/"), "file://")
	if windowsDrive.MatchString(name) {
		name = "/" + name
	}
	if f.several != nil {
		return f.findInSeveral(ctx, name)
	}
	info, err := f.findIn(ctx, f.dir, name)
	return info, f.explain(ctx, f.dir, err)
}

func isAbsolute(name string) bool {
	return strings.HasPrefix(name, "/") || strings.HasPrefix(name, "s3://")
}

// findIn looks in one folder. Its errors are to be explained.
func (f *Finder) findIn(ctx context.Context, dir, name string) (storage.Info, error) {
	absolute := isAbsolute(name)
	here := name
	if !absolute {
		here = listing.Join(dir, name)
	}
	info, err := f.findAt(ctx, here)
	foreign := absolute && hasKind(err, fault.Forbidden)
	if foreign || !absolute && errors.Is(err, errNoImage) {
		moved, movedErr := f.findMoved(ctx, dir, name)
		if !errors.Is(movedErr, errNoImage) {
			return moved, movedErr
		}
	}
	switch {
	case errors.Is(err, errNoImage):
		return info, missingImage{here}
	case foreign:
		outside := fault.From(err)
		return info, outside.WithHint(
			`%s; a path from another machine is found if "dir" names a folder on it, such as the image's own`,
			outside.Hint)
	}
	return info, err
}

// findAt finds the file with this path, or the only image that has it but for the extension.
func (f *Finder) findAt(ctx context.Context, name string) (storage.Info, error) {
	// A store takes two requests to say that it lacks a name, and the folder's listing is needed then anyway.
	if f.bareNames.Load() && !listing.IsImageName(name) {
		return f.findListed(ctx, name, asWrittenOrExtended)
	}
	info, err := f.stat(ctx, name)
	if !errors.Is(err, errNoImage) {
		return info, err
	}
	info, err = f.findListed(ctx, name, withOtherExtension)
	if err == nil && info.Remote() && !listing.IsImageName(name) {
		f.bareNames.Store(true)
	}
	return info, err
}

// findListed finds the only file that match picks from the listing of the name's folder.
func (f *Finder) findListed(
	ctx context.Context, name string, match func(names listing.Names, base string) []string,
) (info storage.Info, err error) {
	folder, base := path.Split(name)
	listErr := f.lister.Folder(folder).Search(ctx, func(names listing.Names) bool {
		matches := match(names, base)
		switch len(matches) {
		case 0:
			err = errNoImage
		case 1:
			info, err = f.stat(ctx, folder+matches[0])
		default:
			err = fault.Content("image_ambiguous", "%s may be any of %s", fault.Quote(base), fault.List(matches)).
				WithHint("write the whole name in the manifest, or keep each kind of image in a folder of its own")
		}
		return err == nil
	})
	return info, cmp.Or(listErr, err)
}

func (f *Finder) stat(ctx context.Context, name string) (storage.Info, error) {
	if f.remote.Load() {
		info, known := f.objects.Stat(name)
		switch {
		case known && info.Path == "":
			return info, errNoImage
		case known:
			return info, nil
		}
	}
	info, err := f.lister.Tree().Stat(ctx, name)
	if err == nil && info.Dir || hasKind(err, fault.NotFound) {
		return storage.Info{}, errNoImage
	}
	if info.Remote() {
		f.remote.Store(true)
	}
	return info, err
}

func asWrittenOrExtended(names listing.Names, base string) []string {
	for _, row := range names.Named(base) {
		if !names.Table.IsDir(row) {
			return []string{base}
		}
	}
	return withOtherExtension(names, base)
}

// withOtherExtension returns the names of the files that are base with an image's
// extension added, or with its own in another case.
func withOtherExtension(names listing.Names, base string) []string {
	stem := stemOf(base)
	var matches []string
	for _, row := range names.WithPrefix(stem + ".") {
		name := names.Table.Name(row)
		isExtended := name != base && stemOf(name) == base
		if !names.Table.IsDir(row) && (isExtended || stem != base && strings.EqualFold(name, base)) {
			matches = append(matches, name)
		}
	}
	return matches
}

// stemOf takes off the extension of an image.
func stemOf(name string) string {
	if listing.IsImageName(name) {
		return strings.TrimSuffix(name, path.Ext(name))
	}
	return name
}

func hasKind(err error, kind fault.Kind) bool { return err != nil && fault.From(err).Kind == kind }
