package yolo

import (
	"context"
	"path"
	"strings"

	"batchwell/pipeline/format"
	"batchwell/pipeline/format/detection"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/storage"
)

// labelsTried is how many label files may be empty or damaged before the first that tells the format.
const labelsTried = 16

// Locate implements format.Locator. Text files beside images may also be captions, so some are read.
func (Format) Locate(ctx context.Context, r *format.Request) (bool, error) {
	files := r.Selection
	for row := range files.All() {
		if listing.IsImageName(files.Name(row)) {
			return locateAmongImages(ctx, r, path.Dir(files.Path(row)))
		}
	}
	if files.NamesFolder() || files.Len() == 0 {
		return false, nil
	}
	first := files.Named()[0]
	switch name := files.Name(first); {
	case isYAML(name):
		s, err := readSettings(ctx, r, files, first)
		return len(s.names) > 0 && s.train != nil, err
	case path.Ext(name) == ".txt":
		return locateFromList(ctx, r, first)
	}
	return false, nil
}

func locateAmongImages(ctx context.Context, r *format.Request, firstDir string) (bool, error) {
	dirs := labelDirs(firstDir)
	if !r.Selection.NamesFolder() {
		return isLabelled(ctx, r, firstDir, dirs)
	}
	// The selection has the text files beside its images already.
	found, err := hasLabels(ctx, r, r.Selection, pairedWithImages(r.Selection, r.Selection))
	if found || err != nil {
		return found, err
	}
	return isLabelled(ctx, r, firstDir, dirs[:len(dirs)-1])
}

// isLabelled goes by the text files in dirs, and by the layout if they are all empty or damaged.
func isLabelled(ctx context.Context, r *format.Request, imageDir string, dirs []string) (bool, error) {
	found, err := anyHasLabels(ctx, r, dirs)
	if found || err != nil {
		return found, err
	}
	sibling := detection.Sibling(imageDir, imageFolders, "labels")
	if sibling == "" {
		return false, nil
	}
	found, err = hasTextOfImage(ctx, r, sibling, imageDir)
	if found || err != nil {
		return found, err
	}
	// Beside the images they are captions, unless a YAML file names classes.
	found, err = hasTextOfImage(ctx, r, imageDir, imageDir)
	if !found || err != nil {
		return false, err
	}
	s, err := nearestSettings(ctx, r, imageDir, map[string]settings{})
	return isYAML(s.file), err
}

// hasTextOfImage is true if a text file in one folder is named as an image in the other.
func hasTextOfImage(ctx context.Context, r *format.Request, textDir, imageDir string) (bool, error) {
	texts, err := r.Beside(ctx, detection.Within(textDir, "*.txt"))
	if texts == nil || err != nil {
		return false, err
	}
	images, err := r.Beside(ctx, detection.Within(imageDir, "*"))
	if images == nil || err != nil {
		return false, err
	}
	return pairedWithImages(texts, images) != nil, nil
}

// pairedWithImages lists the text files that are named as an image is.
func pairedWithImages(files, images *listing.Selection) (rows []storage.Row) {
	texts := map[string]storage.Row{}
	for _, row := range detection.Ending(files, ".txt") {
		texts[detection.Stem(files.Name(row))] = row
	}
	if len(texts) == 0 {
		return nil
	}
	for row := range images.All() {
		text, paired := texts[detection.Stem(images.Name(row))]
		if paired && listing.IsImageName(images.Name(row)) {
			rows = append(rows, text)
		}
	}
	return rows
}

func locateFromList(ctx context.Context, r *format.Request, list storage.Row) (bool, error) {
	head, err := detection.Head(ctx, r, r.Selection, list)
	line, _, _ := strings.Cut(strings.TrimSpace(head), "\n")
	line = strings.ReplaceAll(strings.TrimSpace(line), `\`, "/")
	if err != nil || !listing.IsImageName(line) {
		return false, err
	}
	dir, err := (&dataset{request: r}).resolve(ctx, r.Selection.Path(list), path.Dir(line))
	if err != nil {
		return false, err
	}
	return isLabelled(ctx, r, dir, labelDirs(dir))
}

func anyHasLabels(ctx context.Context, r *format.Request, dirs []string) (found bool, err error) {
	for _, dir := range dirs {
		files, err := r.Beside(ctx, detection.Within(dir, "*.txt"))
		if err == nil {
			found, err = hasLabels(ctx, r, files, detection.Ending(files, ".txt"))
		}
		if found || err != nil {
			return found, err
		}
	}
	return false, nil
}

func hasLabels(ctx context.Context, r *format.Request, files *listing.Selection, rows []storage.Row) (bool, error) {
	tried := 0
	for _, row := range rows {
		if files.Size(row) == 0 {
			continue
		}
		head, err := detection.Head(ctx, r, files, row)
		tried++
		if err != nil || looksLikeLabels(head) || tried == labelsTried {
			return looksLikeLabels(head), err
		}
	}
	return false, nil
}
