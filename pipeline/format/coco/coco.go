// Package coco reads COCO's annotation files, and finds their images.
package coco

import (
	"context"
	"fmt"
	"slices"
	"sort"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/format/detection"
	"batchwell/pipeline/record"
	"batchwell/pipeline/storage"
)

// Format makes a record of each entry of "images", with its annotations.
type Format struct{}

// Name implements format.Format.
func (Format) Name() string { return "coco" }

// Recognize implements format.Format. It is Locate that tells this format.
func (Format) Recognize([]byte) format.Match { return format.Match{} }

type dataset struct {
	request *format.Request
	files   []*file
	records int64
	images  detection.Images
	// annotationKeys is those of all files.
	annotationKeys []string
}

// Open implements format.Format.
func (Format) Open(ctx context.Context, r *format.Request) (record.Source, error) {
	rows, err := annotationFiles(ctx, r)
	if err != nil {
		return nil, err
	}
	infos, err := r.Selection.Describe(rows)
	if err != nil {
		return nil, err
	}
	d := &dataset{request: r, images: detection.NewImages(r)}
	for _, info := range infos {
		if err := d.add(ctx, info); err != nil {
			return nil, format.InFile(err, info)
		}
	}
	served, err := d.describe(ctx)
	if err != nil {
		return nil, err
	}
	served.Description.Repeated = r.Selection.FindRepeat(rows)
	orientation, err := detection.Orientation(ctx, r, served)
	if err != nil {
		return nil, err
	}
	served.Fields, err = d.fields(orientation)
	return detection.NewSource(served), err
}

func (d *dataset) add(ctx context.Context, info storage.Info) error {
	f, err := openFile(ctx, d.request, info)
	if err != nil {
		return err
	}
	f.first = d.records
	d.records += int64(len(f.Entries))
	d.files = append(d.files, f)
	d.annotationKeys = union(d.annotationKeys, f.AnnotationKeys)
	return d.findImageDir(ctx, f)
}

func union(keys, more []string) []string {
	for _, key := range more {
		if !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

// locate gives a record's file and its entry there.
func (d *dataset) locate(n int64) (*file, entry) {
	f := d.files[sort.Search(len(d.files), func(i int) bool { return d.files[i].first > n })-1]
	return f, f.Entries[n-f.first]
}

func (d *dataset) describe(ctx context.Context) (*detection.Dataset, error) {
	about := record.Description{Files: len(d.files), FirstFile: d.files[0].info.Path}
	fingerprint := format.NewHasher().Add("", d.records)
	checksum := format.NewHasher()
	version := format.NewHasher().Add("coco", indexVersion)
	for _, f := range d.files {
		about.Bytes += f.content.Size()
		about.Remote = about.Remote || f.info.Remote()
		about.Warnings = append(about.Warnings, f.warnings()...)
		fingerprint.Add(f.info.Path, f.info.Size)
		checksum.Add(string(f.Checksum[:]), 0)
		pictures, err := d.request.Beside(ctx, f.imagePatterns()...)
		if err != nil {
			return nil, err
		}
		version.Add(f.info.Identity(), 0).Add(f.imageDir, 0).Add(detection.KeyOf(pictures), 0)
	}
	return &detection.Dataset{
		Records: d.records, Description: about,
		Fingerprint: fingerprint.Sum(), Checksum: checksum.Sum(), Version: version.Sum(),
		NewParser: func() detection.Parser { return &parser{dataset: d} },
	}, nil
}

func (f *file) warnings() (warnings []string) {
	warn := func(text string, args ...any) {
		warnings = append(warnings, fault.Quote(f.info.Path)+": "+fmt.Sprintf(text, args...))
	}
	if missing := len(f.Entries) - f.Images; missing > 0 {
		warn(`annotations refer to ids that "images" lacks: %d, each a bad record after the images`, missing)
	}
	if f.RepeatedIDs > 0 {
		warn(`entries of "images" that repeat an id, and so share its annotations: %d`, f.RepeatedIDs)
	}
	if f.imageDir == "" && f.Images > 0 {
		warn("its images were not found; %s", nameTheFolder)
	}
	return warnings
}
