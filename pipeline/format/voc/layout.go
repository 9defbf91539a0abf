package voc

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"batchwell/imaging"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/format/detection"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/storage"
)

var (
	annotationTag = regexp.MustCompile(`<annotation[\s>]`)
	// marks are what the lists for one class or task have after an image's name.
	marks = regexp.MustCompile(`(\s+-?\d+){1,2}$`)
)

// namedLists is nil unless the spec names text files, and nothing else.
func namedLists(files *listing.Selection) []storage.Row {
	if files.NamesFolder() {
		return nil
	}
	lists := detection.Ending(files, ".txt")
	if len(lists) < files.Len() {
		return nil
	}
	return lists
}

// annotationsOf finds the nearest folder of XML files above a list. It gives nil if there is none.
func annotationsOf(ctx context.Context, r *format.Request, list string) (*listing.Selection, string, error) {
	const levels = 3
	root := list
	for range levels {
		root = path.Dir(root)
		for _, name := range []string{"Annotations", "annotations"} {
			dir := path.Join(root, name)
			files, err := r.Beside(ctx, storage.EscapePattern(dir))
			if err != nil || detection.Ending(files, ".xml") != nil {
				return files, dir, err
			}
		}
	}
	return nil, "", nil
}

// readLists makes a record of each line. One with no XML file, as in a test set, has no objects.
func (d *dataset) readLists(ctx context.Context, lists []storage.Row) error {
	r := d.request
	dirs := make([]string, len(lists))
	var patterns []string
	for i, list := range lists {
		_, dir, err := annotationsOf(ctx, r, r.Selection.Path(list))
		if err != nil {
			return err
		}
		if dir == "" {
			return fault.New(fault.BadData, "wrong_format",
				`there is no folder "Annotations" of XML files above the list`).
				WithHint(`put it beside "ImageSets", or remove "format"`).At(fault.Place{File: r.Selection.Path(list)})
		}
		dirs[i] = dir
		patterns = append(patterns, storage.EscapePattern(dir))
	}
	slices.Sort(patterns)
	var err error
	d.xml, err = r.Beside(ctx, slices.Compact(patterns)...)
	byStem := map[string]storage.Row{}
	for _, row := range detection.Ending(d.xml, ".xml") {
		byStem[detection.Stem(d.xml.Path(row))] = row
	}
	for i := 0; i < len(lists) && err == nil; i++ {
		err = d.readList(ctx, lists[i], dirs[i], byStem)
	}
	return err
}

func (d *dataset) readList(ctx context.Context, list storage.Row, dir string, byStem map[string]storage.Row) error {
	files := d.request.Selection
	text, err := detection.ReadText(ctx, d.request, files, list)
	if err != nil {
		return err
	}
	var bare []string
	e := entry{list: files.Path(list)}
	for line := range strings.Lines(text) {
		e.line++
		name := strings.TrimSpace(line)
		if name == "" {
			continue
		}
		for _, stem := range []string{name, detection.Stem(name), marks.ReplaceAllString(name, "")} {
			e.stem = path.Join(dir, stem)
			e.row, e.annotated = byStem[e.stem]
			if e.annotated {
				break
			}
		}
		if !e.annotated {
			bare = append(bare, name)
		}
		if err := d.add(e); err != nil {
			return err
		}
	}
	if bare != nil {
		d.warnings = append(d.warnings, detection.Count("listed images with no XML file, and so no objects", bare))
	}
	return nil
}

// imageDirs lists where the images may be, if dir is named as a folder of only XML files is.
func imageDirs(dir string) (dirs []string) {
	for _, name := range []string{"JPEGImages", "images", "Images"} {
		if sibling := detection.Sibling(dir, []string{"annotations", "xmls", "xml", "labels"}, name); sibling != "" {
			dirs = append(dirs, sibling)
		}
	}
	return dirs
}

// findImages chooses each folder's images: those of its sibling, or else those beside the XML files.
func (d *dataset) findImages(ctx context.Context) (*listing.Selection, error) {
	d.imageDirs = map[string]string{}
	var patterns []string
	for _, e := range d.entries {
		dir := path.Dir(e.stem)
		if d.imageDirs[dir] != "" {
			continue
		}
		d.imageDirs[dir] = dir
		for _, sibling := range imageDirs(dir) {
			files, err := d.request.Beside(ctx, storage.EscapePattern(sibling))
			if err != nil {
				return nil, err
			}
			if files != nil {
				d.imageDirs[dir] = sibling
				break
			}
		}
		patterns = append(patterns, storage.EscapePattern(d.imageDirs[dir]))
	}
	pictures, err := d.request.Beside(ctx, patterns...)
	d.warnOfBareImages()
	return pictures, err
}

// warnOfBareImages tells of images among the named XML files that have none of their own.
func (d *dataset) warnOfBareImages() {
	files := d.request.Selection
	pictures := detection.Ending(files, imaging.Extensions...)
	if pictures == nil {
		return
	}
	annotated := map[string]bool{}
	for _, e := range d.entries {
		annotated[path.Base(e.stem)] = true
	}
	var bare []string
	for _, row := range pictures {
		if !annotated[detection.Stem(files.Name(row))] {
			bare = append(bare, files.Path(row))
		}
	}
	if bare != nil {
		d.warnings = append(d.warnings, detection.Count("images with no XML file of their name are no records", bare))
	}
}
