package yolo

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"batchwell/imaging"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/format/detection"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/storage"
)

// entry is one image.
type entry struct {
	path string
	// list and line say where a list names it, if one does.
	list string
	line int64
	// label is valid if labelled is true.
	label    storage.Row
	labelled bool
}

// addImages takes the images in a selection, or those that its lists or its data.yaml name.
func (d *dataset) addImages(ctx context.Context, files *listing.Selection, viaYAML bool) error {
	d.keys = append(d.keys, files.Key())
	pictures := detection.Ending(files, imaging.Extensions...)
	if pictures != nil || files.NamesFolder() {
		d.whole = d.whole || files.NamesFolder()
		for _, row := range pictures {
			d.about.Bytes += files.Size(row)
			d.entries = append(d.entries, entry{path: files.Path(row)})
		}
		d.about.Repeated = files.FindRepeat(pictures)
		return detection.CheckOneSplit(files, pictures)
	}
	for _, row := range files.Named() {
		add := d.addListed
		if isYAML(files.Name(row)) && !viaYAML {
			add = d.addTraining
		}
		if err := add(ctx, files, row); err != nil {
			return err
		}
	}
	return nil
}

// addTraining takes what a YAML file has as "train".
func (d *dataset) addTraining(ctx context.Context, files *listing.Selection, row storage.Row) error {
	s, err := readSettings(ctx, d.request, files, row)
	if err != nil {
		return err
	}
	if err := d.adopt(s); err != nil {
		return err
	}
	for _, written := range s.train {
		name, err := d.resolve(ctx, s.file, written)
		if err != nil {
			return err
		}
		named, err := d.request.Beside(ctx, storage.EscapePattern(name))
		if err != nil {
			return err
		}
		if named == nil {
			return fault.New(fault.BadData, "no_images", `"train" is %s, which is not beside the file`,
				fault.Quote(written)).
				WithHint(`name the folder of images in "files"`).At(fault.Place{File: s.file})
		}
		d.warnings = append(d.warnings,
			fmt.Sprintf(`the records are those of "train", %s: name another split's images in "files"`,
				fault.Quote(name)))
		if err := d.addImages(ctx, named, true); err != nil {
			return err
		}
	}
	return nil
}

// addListed takes each line of a list, and looks for each folder on it once.
func (d *dataset) addListed(ctx context.Context, files *listing.Selection, row storage.Row) error {
	text, err := detection.ReadText(ctx, d.request, files, row)
	if err != nil {
		return err
	}
	dirs := map[string]string{}
	e := entry{list: files.Path(row)}
	for line := range strings.Lines(text) {
		e.line++
		name := strings.ReplaceAll(strings.TrimSpace(line), `\`, "/")
		if name == "" {
			continue
		}
		written, base := path.Split(name)
		if dirs[written] == "" {
			dirs[written], err = d.resolve(ctx, e.list, written)
			if err != nil {
				return err
			}
		}
		e.path = path.Join(dirs[written], base)
		d.entries = append(d.entries, e)
	}
	return nil
}

// resolve finds a path that a file has from another folder or machine, as darknet's "data/obj" and
// Roboflow's "../train/images" are: it is the longest end of it that is beside the file, or beside its folder.
func (d *dataset) resolve(ctx context.Context, file, written string) (string, error) {
	const deepest = 16
	here := path.Dir(file)
	parts := slices.DeleteFunc(strings.Split(written, "/"), func(part string) bool {
		return part == "" || part == "." || part == ".."
	})
	var candidates []string
	for from := max(len(parts)-deepest, 0); from < len(parts); from++ {
		end := path.Join(parts[from:]...)
		candidates = append(candidates, path.Join(here, end), path.Join(path.Dir(here), end))
	}
	asWritten := path.Join(here, written)
	for _, name := range append(candidates, asWritten, path.Clean(written)) {
		_, err := d.request.Tree.Stat(ctx, name)
		if !detection.IsAbsent(err) {
			return name, err
		}
	}
	return asWritten, nil
}
