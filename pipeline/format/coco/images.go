package coco

import (
	"context"
	"path"
	"slices"
	"strings"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/format/detection"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/storage"
)

// usualDirs lists where COCO itself, CVAT, FiftyOne and Roboflow put the images of a file. The folders of its
// split come first, as two splits may have images of one name.
func usualDirs(file string) (dirs []string) {
	here := path.Dir(file)
	stem, _, _ := strings.Cut(path.Base(file), ".json")
	splits := []string{stem, stem[strings.LastIndexAny(stem, "_-")+1:], format.SplitOf(stem)}
	for _, split := range slices.DeleteFunc(splits, func(name string) bool { return name == "" }) {
		for _, root := range []string{here, path.Dir(here)} {
			dirs = append(dirs, path.Join(root, split), path.Join(root, "images", split),
				path.Join(root, split, "images"))
		}
	}
	for _, root := range []string{here, path.Dir(here)} {
		dirs = append(dirs, root, path.Join(root, "images"), path.Join(root, "data"), path.Join(root, "JPEGImages"))
	}
	return dirs
}

// imagePatterns names the file's images. If none were found, it names those that may yet appear.
func (f *file) imagePatterns() (patterns []string) {
	if f.imageDir != "" {
		return []string{storage.EscapePattern(f.imageDir)}
	}
	for _, dir := range usualDirs(f.info.Path) {
		patterns = append(patterns, detection.Within(dir, "*.{jpg,jpeg,png}"))
	}
	return patterns
}

// findImageDir takes the first usual folder that has one of some of the file's images,
// or else the only other folder nearby that has.
func (d *dataset) findImageDir(ctx context.Context, f *file) error {
	names, err := d.sampleNames(ctx, f)
	if err != nil || names == nil {
		return err
	}
	for _, dir := range usualDirs(f.info.Path) {
		holds, err := d.holdsAny(ctx, dir, names)
		if holds || err != nil {
			f.imageDir = dir
			return err
		}
	}
	var found []string
	here := path.Dir(f.info.Path)
	for _, root := range slices.Compact([]string{here, path.Dir(here)}) {
		dirs, err := d.foldersHolding(ctx, root, names)
		if err != nil {
			return err
		}
		found = append(found, dirs...)
	}
	if len(found) == 1 {
		f.imageDir = found[0]
	}
	return nil
}

func (d *dataset) sampleNames(ctx context.Context, f *file) (names []string, err error) {
	const sampled = 4
	p := &parser{dataset: d}
	count := min(f.Images, sampled)
	for i := range count {
		err := detection.ParseOne(ctx, p, f.first+int64(i*f.Images/count))
		name := ""
		if err == nil {
			name, err = p.imageName()
		}
		if err == nil {
			names = append(names, name)
		} else if !fault.From(err).Skippable {
			return nil, err
		}
	}
	return names, nil
}

func (d *dataset) holdsAny(ctx context.Context, dir string, names []string) (bool, error) {
	_, err := d.request.Tree.Stat(ctx, dir)
	if err == nil {
		var paths []string
		for _, name := range names {
			paths = append(paths, imagePaths(dir, name)...)
		}
		_, err = d.images.Find(ctx, paths...)
	}
	if detection.IsAbsent(err) {
		return false, nil
	}
	return err == nil, err
}

func (d *dataset) foldersHolding(ctx context.Context, root string, names []string) (found []string, err error) {
	const mostTried = 32
	var dirs []string
	err = d.request.Lister.Subfolders(root).View(ctx, func(listed listing.Names) {
		for _, row := range listed.Rows[:min(len(listed.Rows), mostTried)] {
			dirs = append(dirs, listed.Table.Path(row))
		}
	})
	for i := 0; i < len(dirs) && err == nil; i++ {
		var holds bool
		holds, err = d.holdsAny(ctx, dirs[i], names)
		if holds {
			found = append(found, dirs[i])
		}
	}
	if detection.IsAbsent(err) {
		return nil, nil
	}
	return found, err
}

// imagePaths also has the last part alone of a name that is a path on another machine.
func imagePaths(dir, name string) []string {
	name = strings.ReplaceAll(name, `\`, "/")
	paths := []string{path.Join(dir, name)}
	if path.IsAbs(name) || strings.Contains(name, ":") {
		paths = append(paths, path.Join(dir, path.Base(name)))
	}
	return paths
}
