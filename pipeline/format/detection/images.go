package detection

import (
	"context"
	"image"
	"path"

	"golang.org/x/sync/errgroup"

	"batchwell/imaging"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/finder"
	"batchwell/pipeline/format"
	"batchwell/pipeline/record"
	"batchwell/pipeline/storage"
)

// The values of an image's "orientation".
const (
	Upright = "upright"
	stored  = "stored"
)

// Images finds image files by their paths, which may lack the extension. It is safe for concurrent use.
type Images struct{ finder *finder.Finder }

// NewImages looks in the request's data folders.
func NewImages(r *format.Request) Images { return Images{finder.New(r.Lister, []string{""})} }

// Find gives the first of the paths that is an image.
func (m Images) Find(ctx context.Context, paths ...string) (storage.Info, error) {
	for _, name := range paths {
		info, err := m.finder.Find(ctx, []byte(name))
		if err == nil || !IsAbsent(err) {
			return info, err
		}
	}
	return storage.Info{}, fault.Content("image_not_found", "there is no image %s", fault.Quote(paths[0])).
		WithHint(`put it in %s, or set "on_error": "skip" to leave such records out`, fault.Quote(path.Dir(paths[0])))
}

// Set makes v the first of the paths that is an image.
func (m Images) Set(ctx context.Context, v *record.Value, paths ...string) error {
	info, err := m.Find(ctx, paths...)
	*v = record.Value{Kind: record.File, File: info}
	return err
}

// IsAbsent is true for the error about a file that is not in the data folders.
func IsAbsent(err error) bool {
	if err == nil {
		return false
	}
	problem := fault.From(err)
	return problem.Code == "image_not_found" || problem.Kind == fault.NotFound || problem.Kind == fault.Forbidden
}

// Orientation says how a dataset's boxes were drawn, which tools disagree on. Today's turn the image by its EXIF
// orientation: Ultralytics, Detectron2, and labelImg since 2020. Older ones and plain Pillow do not, which shows
// where the size that is stated for a turned image is its stored one. The image and boxes of some records are read.
func Orientation(ctx context.Context, r *format.Request, d *Dataset) (string, error) {
	const sampled = 32
	count := min(d.Records, sampled)
	votes := make([]int, count)
	var group errgroup.Group
	for i := range count {
		group.Go(func() (err error) {
			votes[i], err = vote(ctx, r, d.NewParser(), i*d.Records/count)
			// What is wrong with a record is told when it is served.
			if err != nil && fault.From(err).Skippable {
				return nil
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return "", err
	}
	sum := 0
	for _, one := range votes {
		sum += one
	}
	if sum < 0 {
		return stored, nil
	}
	return Upright, nil
}

// vote is 1 if a record's stated size is only that of the upright image, and -1 if only that of the stored one.
func vote(ctx context.Context, r *format.Request, parser Parser, n int64) (int, error) {
	const headerSize = 128 << 10
	var file, boxes record.Value
	err := ParseOne(ctx, parser, n)
	if err == nil {
		err = parser.Read(ctx, Image, &file)
	}
	if err == nil {
		err = parser.Read(ctx, Boxes, &boxes)
	}
	if err != nil || file.Kind != record.File {
		return 0, err
	}
	head, err := format.ReadHead(ctx, r.Tree.Blob(file.File), headerSize)
	return hasSize(head, true, boxes.Frame) - hasSize(head, false, boxes.Frame), err
}

func hasSize(head []byte, upright bool, size image.Point) int {
	source, _, err := imaging.NewRecipe(imaging.Options{Channels: 3, Upright: upright}).Header(head)
	if err == nil && source.Size == size {
		return 1
	}
	return 0
}
