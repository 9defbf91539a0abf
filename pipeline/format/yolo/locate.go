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
		return anyHasLabels(ctx, r, dirs)
	}
	// The selection has the text files beside its images already.
	found, err := hasLabels(ctx, r, r.Selection, pairedWithImages(r.Selection))
	if found || err != nil {
		return found, err
	}
	return anyHasLabels(ctx, r, dirs[:len(dirs)-1])
}

// pairedWithImages lists the text files that are named as an image is.
func pairedWithImages(files *listing.Selection) (rows []storage.Row) {
	texts := map[string]storage.Row{}
	for _, row := range detection.Ending(files, ".txt") {
		texts[detection.Stem(files.Name(row))] = row
	}
	if len(texts) == 0 {
		return nil
	}
	for row := range files.All() {
		text, paired := texts[detection.Stem(files.Name(row))]
		if paired && listing.IsImageName(files.Name(row)) {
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
	return anyHasLabels(ctx, r, labelDirs(dir))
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
