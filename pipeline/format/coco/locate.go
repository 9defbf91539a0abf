package coco

import (
	"context"
	"errors"
	"io"
	"slices"

	"batchwell/imaging"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/format/detection"
	"batchwell/pipeline/storage"
)

const (
	// A folder with more JSON files than this has one for each image.
	mostInFolder = 32
	// sniffSize is room for the notes and categories that may come before the images.
	sniffSize = 16 << 20
)

var extensions = []string{".json", ".json.gz", ".json.zst"}

// Locate implements format.Locator.
func (Format) Locate(ctx context.Context, r *format.Request) (bool, error) {
	rows := detection.Ending(r.Selection, extensions...)
	if !amongImages(r) {
		rows = rows[:min(len(rows), 1)]
	}
	rows, err := keepCOCO(ctx, r, rows)
	return len(rows) > 0, err
}

// amongImages is true if the spec names more than annotation files.
func amongImages(r *format.Request) bool {
	return r.Selection.NamesFolder() || detection.Ending(r.Selection, imaging.Extensions...) != nil
}

// annotationFiles gives the named files, or the only COCO file in a named folder, as Roboflow exports it.
func annotationFiles(ctx context.Context, r *format.Request) ([]storage.Row, error) {
	files := r.Selection
	if !amongImages(r) {
		return files.Named(), nil
	}
	rows, err := keepCOCO(ctx, r, detection.Ending(files, extensions...))
	if err != nil || len(rows) == 1 {
		return rows, err
	}
	if len(rows) == 0 {
		return nil, fault.New(fault.BadData, "wrong_format", "expected a COCO file in %s",
			fault.List(files.Patterns())).
			WithHint(`name the JSON file of annotations in "files", or remove "format"`)
	}
	var paths []string
	for _, row := range rows {
		paths = append(paths, files.Path(row))
	}
	return nil, fault.New(fault.BadData, "several_splits", "the folder holds several COCO files: %s",
		fault.List(paths)).
		WithHint(`name one, as in "files": %q`, storage.EscapePattern(detection.Training(paths)))
}

func keepCOCO(ctx context.Context, r *format.Request, rows []storage.Row) (kept []storage.Row, err error) {
	if len(rows) > mostInFolder {
		return nil, nil
	}
	infos, err := r.Selection.Describe(rows)
	if err != nil {
		return nil, err
	}
	for i, info := range infos {
		blob := r.Tree.Blob(info)
		_, compression, err := r.Peek(ctx, blob)
		if err == nil {
			err = withContent(ctx, blob, compression, func(src io.Reader) error {
				return sniff(newTokens(io.LimitReader(src, sniffSize), r.Limits.Record))
			})
		}
		switch {
		case errors.Is(err, errIsCOCO):
			kept = append(kept, rows[i])
		case err != nil && fault.From(err).Kind != fault.BadData:
			return nil, err
		}
	}
	return kept, nil
}

var errIsCOCO = errors.New("the file is in COCO's format")

// sniff ends with errIsCOCO at a first image or annotation that has COCO's keys. Other JSON gives nil or bad data.
func sniff(t *tokens) error {
	if err := t.open('{', "an object"); err != nil {
		return t.explain(err)
	}
	err := t.eachKey(func(key []byte) error {
		switch string(key) {
		case `"images"`:
			return t.eachItem("images", func() error { return t.expectOneOf(`"file_name"`, `"coco_url"`) })
		case `"annotations"`:
			return t.eachItem("annotations", func() error { return t.expectOneOf(`"image_id"`) })
		}
		return t.SkipValue()
	})
	if err == nil {
		return nil
	}
	return t.explain(err)
}

func (t *tokens) expectOneOf(keys ...string) error {
	if err := t.open('{', "an object"); err != nil {
		return err
	}
	err := t.eachKey(func(key []byte) error {
		if slices.Contains(keys, string(key)) {
			return errIsCOCO
		}
		return t.SkipValue()
	})
	if err != nil {
		return err
	}
	return t.malformed("expected one of the keys %s", keys)
}
