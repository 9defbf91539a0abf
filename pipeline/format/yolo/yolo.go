// Package yolo reads the detection data of darknet and Ultralytics: a text file of boxes for each image.
package yolo

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/format/detection"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/storage"
)

// version must rise when the same files would give other values.
const version = 1

// imageFolders are the names of a folder whose labels are in "labels" beside it.
var imageFolders = []string{"images", "jpegimages"}

// Format makes a record of each image.
type Format struct{}

// Name implements format.Format.
func (Format) Name() string { return "yolo" }

// Recognize implements format.Format. It is Locate that tells this format.
func (Format) Recognize([]byte) format.Match { return format.Match{} }

type dataset struct {
	request  *format.Request
	entries  []entry
	labels   *listing.Selection
	images   detection.Images
	settings settings
	// whole is true if the images are all those of their folders.
	whole    bool
	about    record.Description
	warnings []string
	// keys are those of the listings that decide the records.
	keys []string
}

// Open implements format.Format.
func (Format) Open(ctx context.Context, r *format.Request) (record.Source, error) {
	d := &dataset{request: r, images: detection.NewImages(r)}
	if err := d.addImages(ctx, r.Selection, false); err != nil {
		return nil, err
	}
	if d.entries == nil {
		return nil, fault.New(fault.BadData, "no_images", "expected images in %s", fault.List(r.Selection.Patterns())).
			WithHint(`name a folder of images, or a list of their paths, in "files"`)
	}
	const entrySize = 96
	if err := r.Build.Charge("the list of images",
		int64(len(d.entries)*(entrySize+len(d.entries[0].path)))); err != nil {
		return nil, err
	}
	slices.SortStableFunc(d.entries, func(a, b entry) int { return strings.Compare(a.path, b.path) })
	if err := d.findLabels(ctx); err != nil {
		return nil, err
	}
	if len(d.settings.names) == 0 {
		if err := d.findSettings(ctx); err != nil {
			return nil, err
		}
	}
	served := d.describe()
	checksum, err := d.checksum(ctx, served)
	if err != nil {
		return nil, err
	}
	served.Checksum = checksum
	return detection.NewSource(served), nil
}

// labelDirs lists where the labels of a folder's images may be, the likelier first.
func labelDirs(imageDir string) []string {
	if sibling := detection.Sibling(imageDir, imageFolders, "labels"); sibling != "" {
		return []string{sibling, imageDir}
	}
	return []string{imageDir}
}

// findLabels gives each image its label file. As in YOLO's own tools, one that has none has no objects.
func (d *dataset) findLabels(ctx context.Context) (err error) {
	dirs := map[string][]string{}
	var patterns []string
	for _, e := range d.entries {
		if dir := path.Dir(e.path); dirs[dir] == nil {
			dirs[dir] = labelDirs(dir)
			for _, labelDir := range dirs[dir] {
				patterns = append(patterns, detection.Within(labelDir, "*"))
			}
		}
	}
	d.labels, err = d.request.Beside(ctx, patterns...)
	byStem := map[string]storage.Row{}
	for _, row := range detection.Ending(d.labels, ".txt") {
		byStem[detection.Stem(d.labels.Path(row))] = row
	}
	used := map[string]bool{}
	var bare []string
	for i := range d.entries {
		e := &d.entries[i]
		for _, dir := range dirs[path.Dir(e.path)] {
			stem := path.Join(dir, detection.Stem(path.Base(e.path)))
			used[stem] = true
			if !e.labelled {
				e.label, e.labelled = byStem[stem]
			}
		}
		if !e.labelled {
			bare = append(bare, e.path)
		}
	}
	d.warn("images with no label file, and so no objects", bare)
	d.warn("label files whose images are missing are no records", d.orphans(byStem, used))
	return err
}

func (d *dataset) orphans(byStem map[string]storage.Row, used map[string]bool) (paths []string) {
	for stem, row := range byStem {
		name := path.Base(stem)
		if d.whole && !used[stem] && name != "classes" && !strings.HasPrefix(name, "README") {
			paths = append(paths, d.labels.Path(row))
		}
	}
	slices.Sort(paths)
	return paths
}

func (d *dataset) warn(what string, paths []string) {
	if paths != nil {
		d.warnings = append(d.warnings, detection.Count(what, paths))
	}
}

func (d *dataset) describe() *detection.Dataset {
	s := &d.settings
	fingerprint := format.NewHasher()
	for _, e := range d.entries {
		size := int64(0)
		if e.labelled {
			size = d.labels.Size(e.label)
			d.about.Remote = d.about.Remote || d.labels.Remote(e.label)
		}
		fingerprint.Add(e.path, size)
	}
	d.about.Files = len(d.entries)
	d.about.FirstFile = d.entries[0].path
	d.about.Warnings = d.warnings
	// Ultralytics and labelImg turn an image by its EXIF orientation, and the files state no size to check that by.
	fields := []record.Field{
		detection.ImageField(detection.Upright), detection.PathField(),
		detection.BoxesField(detection.Boxes, "cxcywh", true), detection.LabelsField(detection.Labels, s.names),
	}
	if s.points > 0 {
		tie := spec.Keypoints{Flip: s.flip, Normalized: true}
		fields = append(fields, detection.KeypointsField(s.points, s.pointWidth, tie))
	}
	grounds := fmt.Sprint(d.keys, detection.KeyOf(d.labels), s.names, s.points, s.pointWidth)
	return &detection.Dataset{
		Records: int64(len(d.entries)), Description: d.about, Fields: fields,
		Fingerprint: fingerprint.Sum(),
		Version:     format.NewHasher().Add("yolo", version).Add(grounds, 0).Sum(),
		NewParser:   func() detection.Parser { return &parser{dataset: d} },
	}
}
