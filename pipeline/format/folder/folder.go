// Package folder reads folders of images.
package folder

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"batchwell/imaging"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/record"
	"batchwell/pipeline/storage"
)

// Format makes a record of each image file, or of each row of the metadata among them.
type Format struct{}

// Name implements format.Format.
func (Format) Name() string { return "folder" }

// Recognize implements format.Format.
func (Format) Recognize(head []byte) format.Match {
	if imaging.IsImage(head) && !format.IsText(head) {
		return format.Match{Certainty: format.Marked, What: "an image"}
	}
	return format.Match{}
}

// Claim implements format.Layout.
func (Format) Claim(files *listing.Selection) int {
	count := 0
	for row := range files.All() {
		if listing.IsImageName(files.Name(row)) {
			count++
		}
	}
	return count
}

// Open implements format.Format.
func (f Format) Open(ctx context.Context, r *format.Request) (record.Source, error) {
	described, err := openManifest(ctx, r)
	if described != nil || err != nil {
		return described, err
	}
	files := r.Selection
	isImage := listing.IsImageName
	count := f.Claim(files)
	// With no image's name among the files, their content has told the format, or else the spec.
	if count == 0 && (r.Options.Format == "" || !hasExtensions(files)) {
		isImage = func(string) bool { return true }
		count = files.Len()
	}
	const rowSize, runSize = 4, 160
	if err := r.Build.Charge("the list of images", int64(rowSize*files.Len()+runSize*len(files.Runs()))); err != nil {
		return nil, err
	}
	runs, others := separate(files, isImage)
	if count == 0 {
		return nil, noImages(files, others)
	}
	if err := refuseMixed(files, isImage, runs[0].Rows[0], count); err != nil {
		return nil, err
	}
	s, err := openPairs(ctx, r, runs)
	if s == nil && err == nil {
		s, err = openClasses(ctx, r, runs, count)
	}
	if err != nil {
		return nil, err
	}
	if len(others) > 0 {
		warning := "files whose names are not those of images are no records: " + files.Show(others)
		s.description.Warnings = append(s.description.Warnings, warning)
	}
	return s, nil
}

// openClasses gives the images their labels, and the masks that lie beside the named folder.
func openClasses(ctx context.Context, r *format.Request, runs []listing.Run, count int) (*source, error) {
	images, err := label(r.Selection, runs, count)
	if err != nil {
		return nil, err
	}
	if unpaired := imagesBesideMasks(runs); len(unpaired) > 0 {
		images.warn("no image in %q has a mask of its name beside it, so the folders are read as classes",
			childFolder(unpaired[0]))
	}
	found, err := findMasks(ctx, r, runs, namedFolder)
	if err != nil {
		return nil, err
	}
	s := newSource(r.Selection, images)
	if found == nil {
		return s, nil
	}
	s.setMasks(found)
	if len(found.of) < len(images.rows) {
		s.description.Warnings = append(s.description.Warnings, fmt.Sprintf(
			`%d images have no mask, so none is inferred; for those that have, add the feature `+
				`"mask": {"mask": {"image": "image"}} and "on_error": "skip"`, len(images.rows)-len(found.of)))
	}
	return s, nil
}

func hasExtensions(files *listing.Selection) bool {
	for row := range files.All() {
		if path.Ext(files.Name(row)) != "" {
			return true
		}
	}
	return false
}

// separate gives the runs that have images, with only those, and the other files.
func separate(files *listing.Selection, isImage func(string) bool) (runs []listing.Run, others []storage.Row) {
	isOther := func(row storage.Row) bool { return !isImage(files.Name(row)) }
	for _, run := range files.Runs() {
		before := len(others)
		for _, row := range run.Rows {
			if isOther(row) {
				others = append(others, row)
			}
		}
		if len(others) > before {
			run.Rows = slices.DeleteFunc(slices.Clone(run.Rows), isOther)
		}
		if len(run.Rows) > 0 {
			runs = append(runs, run)
		}
	}
	return runs, others
}

// refuseMixed fails if the patterns themselves matched as many other files as there are images.
// The user then meant something else.
func refuseMixed(files *listing.Selection, isImage func(string) bool, image storage.Row, images int) error {
	var others []storage.Row
	for _, row := range files.Named() {
		name := files.Name(row)
		if !isImage(name) && !listing.IsHidden(name) {
			others = append(others, row)
		}
	}
	if len(others) < images {
		return nil
	}
	return format.MixedFormats(files.Path(others[0]), "not an image", files.Path(image), "an image")
}

func noImages(files *listing.Selection, others []storage.Row) error {
	return fault.New(fault.BadData, "no_images", "expected images (%s) in %s, and found only these files: %s",
		strings.Join(imaging.Extensions, ", "), fault.List(files.Patterns()), files.Show(others)).
		WithHint(`check the path in "files", or remove "format"`)
}
