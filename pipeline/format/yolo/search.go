package yolo

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/format/detection"
	"batchwell/pipeline/storage"
)

// namesFiles are where Ultralytics, darknet, labelImg and Roboflow keep the names of the classes.
const namesFiles = "{*.yaml,*.yml,*.names,classes.txt,_darknet.labels}"

// findSettings takes the settings of every folder of images, which must agree.
func (d *dataset) findSettings(ctx context.Context) error {
	imageDirs := map[string]bool{}
	for _, e := range d.entries {
		imageDirs[path.Dir(e.path)] = true
	}
	searched := map[string]settings{}
	var unnamed []string
	for _, dir := range slices.Sorted(maps.Keys(imageDirs)) {
		s, err := nearestSettings(ctx, d.request, dir, searched)
		if err != nil {
			return err
		}
		if len(s.names) == 0 {
			unnamed = append(unnamed, dir)
		}
		if err := d.adopt(s); err != nil {
			return err
		}
	}
	if len(d.settings.names) == 0 {
		d.warnings = append(d.warnings,
			`the classes have no names: they are read from a "data.yaml" or a ".names" file`)
		return nil
	}
	d.warn("folders that name no classes take those of "+fault.Quote(d.settings.file), unnamed)
	return nil
}

// adopt keeps the first settings that name classes, and refuses any that give the labels another meaning.
func (d *dataset) adopt(s settings) error {
	first := &d.settings
	var what string
	switch {
	case len(first.names) == 0:
		d.settings = s
		return nil
	case len(s.names) == 0:
		return nil
	case !maps.Equal(s.names, first.names):
		what = "classes"
	case s.points != first.points, s.pointWidth != first.pointWidth,
		!slices.EqualFunc(s.flip, first.flip, slices.Equal):
		what = "keypoints"
	default:
		return nil
	}
	return fault.New(fault.BadData, "schema_mismatch", "%s and %s name different %s",
		fault.Quote(first.file), fault.Quote(s.file), what).
		WithHint(`name one dataset in "files", or make both files agree and renumber their labels to match`).
		At(fault.Place{File: s.file})
}

// nearestSettings reads the nearest file that names classes, from beside the labels up to the dataset's root.
// searched remembers what each folder has.
func nearestSettings(
	ctx context.Context, r *format.Request, imageDir string, searched map[string]settings,
) (settings, error) {
	for _, dir := range slices.Concat(labelDirs(imageDir), dirsAbove(imageDir)) {
		if _, known := searched[dir]; !known {
			s, err := settingsIn(ctx, r, dir)
			if err != nil {
				return settings{}, err
			}
			searched[dir] = s
		}
		if len(searched[dir].names) > 0 {
			return searched[dir], nil
		}
	}
	return settings{}, nil
}

// dirsAbove goes up to the folder that holds "images", or to the parent, and on past the folder of a split.
func dirsAbove(imageDir string) (dirs []string) {
	const mark = "\x00"
	root := path.Dir(imageDir)
	if marked := detection.Sibling(imageDir, imageFolders, mark); marked != "" {
		root = path.Clean(marked[:strings.Index(marked, mark)])
	}
	if format.SplitOf(path.Base(root)) != "" {
		root = path.Dir(root)
	}
	for dir := imageDir; dir != root && dir != path.Dir(dir); dir = path.Dir(dir) {
		dirs = append(dirs, path.Dir(dir))
	}
	return dirs
}

// settingsIn lets data.yaml decide between a folder's files that disagree.
func settingsIn(ctx context.Context, r *format.Request, dir string) (found settings, err error) {
	files, err := r.Beside(ctx, detection.Within(dir, namesFiles))
	if files == nil || err != nil {
		return found, err
	}
	rows := files.Named()
	if i := slices.IndexFunc(rows, func(row storage.Row) bool { return files.Name(row) == "data.yaml" }); i >= 0 {
		rows = rows[i : i+1]
	}
	for _, row := range rows {
		s, err := readSettings(ctx, r, files, row)
		switch {
		case err != nil:
			return found, err
		case len(s.names) == 0:
		case len(found.names) == 0:
			found = s
		case !maps.Equal(s.names, found.names):
			return found, fault.New(fault.BadData, "ambiguous_classes", "%s and %s name different classes",
				fault.Quote(found.file), fault.Quote(s.file)).
				WithHint(`remove one of them, or write the right names in a "data.yaml" beside them`)
		}
	}
	return found, nil
}
