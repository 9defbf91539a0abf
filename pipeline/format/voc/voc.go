// Package voc reads Pascal VOC's detection data: an XML file for each image.
package voc

import (
	"context"
	"slices"
	"strings"

	"batchwell/imaging"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/format/detection"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/record"
	"batchwell/pipeline/storage"
	"batchwell/pipeline/tensor"
)

// Format makes a record of each XML file, or of each line of a list in ImageSets.
type Format struct{}

// Name implements format.Format.
func (Format) Name() string { return "voc" }

// Recognize implements format.Format. It is Locate that tells this format.
func (Format) Recognize([]byte) format.Match { return format.Match{} }

// Locate implements format.Locator. A few XML files among many images do not make a dataset.
func (Format) Locate(ctx context.Context, r *format.Request) (bool, error) {
	files := r.Selection
	if lists := namedLists(files); lists != nil {
		if !strings.Contains(files.Path(lists[0]), "ImageSets/") {
			return false, nil
		}
		annotations, _, err := annotationsOf(ctx, r, files.Path(lists[0]))
		return annotations != nil, err
	}
	rows := detection.Ending(files, ".xml")
	if rows == nil {
		return false, nil
	}
	dir, _ := files.Split(rows[0])
	if imageDirs(dir) == nil && 2*len(rows) < len(detection.Ending(files, imaging.Extensions...)) {
		return false, nil
	}
	const tried = 3
	for _, row := range rows[:min(len(rows), tried)] {
		head, err := detection.Head(ctx, r, files, row)
		if err != nil || annotationTag.MatchString(head) {
			return true, err
		}
	}
	return false, nil
}

// dataset is the records, and the XML files that they are among.
type dataset struct {
	request *format.Request
	xml     *listing.Selection
	entries []entry
	// imageDirs has the folder of images for each folder of XML files.
	imageDirs map[string]string
	images    detection.Images
	ids       map[string]int64
	warnings  []string
}

type entry struct {
	// stem is the path of the XML file, without its extension.
	stem string
	// row is valid if annotated is true. Only a list names images that are not.
	row       storage.Row
	annotated bool
	list      string
	line      int64
}

// Open implements format.Format.
func (Format) Open(ctx context.Context, r *format.Request) (record.Source, error) {
	d := &dataset{request: r, images: detection.NewImages(r), ids: map[string]int64{}}
	if err := d.findEntries(ctx); err != nil {
		return nil, err
	}
	pictures, err := d.findImages(ctx)
	if err != nil {
		return nil, err
	}
	found, err := d.loadIndex(ctx)
	if err != nil {
		return nil, err
	}
	classes := map[int64]string{}
	for id, name := range found.Names {
		classes[int64(id)] = name
		d.ids[name] = int64(id)
	}
	served := d.describe(found.Checksum, pictures)
	orientation, err := detection.Orientation(ctx, r, served)
	served.Fields = []record.Field{
		detection.ImageField(orientation), detection.PathField(),
		detection.BoxesField(detection.Boxes, "xyxy", false), detection.LabelsField(detection.Labels, classes),
		detection.ListField("difficult", tensor.Int64), detection.ListField("truncated", tensor.Int64),
		detection.ListField("name", tensor.String),
	}
	return detection.NewSource(served), err
}

func (d *dataset) findEntries(ctx context.Context) error {
	files := d.request.Selection
	if lists := namedLists(files); lists != nil {
		return d.readLists(ctx, lists)
	}
	rows := detection.Ending(files, ".xml")
	if rows == nil {
		return fault.New(fault.BadData, "wrong_format", "expected XML files in %s", fault.List(files.Patterns())).
			WithHint(`name the folder "Annotations" or a list in "ImageSets", or remove "format"`)
	}
	if err := detection.CheckOneSplit(files, rows); err != nil {
		return err
	}
	d.xml = files
	slices.SortStableFunc(rows, func(a, b storage.Row) int { return strings.Compare(files.Path(a), files.Path(b)) })
	for _, row := range rows {
		if err := d.add(entry{stem: detection.Stem(files.Path(row)), row: row, annotated: true}); err != nil {
			return err
		}
	}
	return nil
}

func (d *dataset) add(e entry) error {
	const entrySize = 128
	d.entries = append(d.entries, e)
	return d.request.Build.Charge("the list of records", int64(entrySize+len(e.stem)))
}

func (d *dataset) describe(checksum record.Digest, pictures *listing.Selection) *detection.Dataset {
	files := d.request.Selection
	first := slices.Concat(namedLists(files), detection.Ending(files, ".xml"))[0]
	about := record.Description{FirstFile: files.Path(first), Remote: files.Remote(first), Warnings: d.warnings}
	fingerprint := format.NewHasher()
	var rows []storage.Row
	for _, e := range d.entries {
		size := int64(0)
		if e.annotated {
			size = d.xml.Size(e.row)
			rows = append(rows, e.row)
		}
		fingerprint.Add(e.stem, size)
		about.Bytes += size
	}
	about.Files = len(rows)
	about.Repeated = d.xml.FindRepeat(rows)
	version := format.NewHasher().Add("voc", indexVersion).Add(files.Key(), 0).Add(d.xml.Key(), 0)
	return &detection.Dataset{
		Records: int64(len(d.entries)), Description: about, Fingerprint: fingerprint.Sum(), Checksum: checksum,
		Version:   version.Add(detection.KeyOf(pictures), 0).Sum(),
		NewParser: func() detection.Parser { return &parser{dataset: d} },
	}
}
