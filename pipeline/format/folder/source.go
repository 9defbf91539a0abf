package folder

import (
	"context"
	"path"
	"slices"
	"strings"

	"batchwell/pipeline/format"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
)

// The upgrade steps for a version 1 cursor.
const (
	recordsStep = "images beside class folders are no longer records, and PPM and PGM files now are: " +
		`start the epoch again, with patterns in "files" if you want other images`
	labelsStep = `a folder's "label" is now the folder directly beneath the named one: ` +
		`start the epoch again, or keep the labels as they were with "from": "parent"`
	idsStep = "empty class folders, and the classes of the training split, now keep their ids: " +
		`start the epoch again, or keep the ids as they were by listing the classes in "vocabulary"`
)

var netpbmExtensions = []string{".ppm", ".pgm", ".pbm", ".pnm"}

type source struct {
	files                 *listing.Selection
	images                *images
	description           record.Description
	fingerprint, checksum record.Digest
	// nested is true if some label is not the name of the image's own folder.
	nested bool
	// renumbered is true if a class without images comes before one with some.
	renumbered bool
	// masks is nil if there are none. With onlyPairs the label says nothing, and each image should have one.
	masks     *masks
	onlyPairs bool
}

func newSource(files *listing.Selection, m *images) *source {
	s := &source{files: files, images: m}
	s.description = record.Description{Files: len(m.rows), FirstFile: files.Path(m.rows[0]), Warnings: m.warnings}
	fingerprint := format.NewHasher().Add("", s.Len())
	hasNetpbm := false
	for n, row := range m.rows {
		dir, name := files.Split(row)
		fingerprint.Add(listing.Join(dir, name), files.Size(row))
		s.description.Bytes += files.Size(row)
		s.description.Remote = s.description.Remote || files.Remote(row)
		s.nested = s.nested || m.labelOf(int64(n)) != listing.BaseName(dir)
		hasNetpbm = hasNetpbm || slices.Contains(netpbmExtensions, strings.ToLower(path.Ext(name)))
	}
	s.renumbered = slices.ContainsFunc(m.classes[:len(m.inUse)], func(class string) bool { return !m.inUse[class] })
	s.fingerprint = fingerprint.Sum()
	s.checksum = s.fingerprint
	if len(m.strays) > 0 || hasNetpbm {
		s.description.Misread = recordsStep
	}
	s.description.Repeated = files.FindRepeat(m.rows)
	return s
}

// setMasks leaves the fingerprint as it is, since the records are the same.
func (s *source) setMasks(found *masks) {
	s.masks = found
	checksum := format.NewHasher().Add(string(s.fingerprint[:]), 0)
	for _, row := range s.images.rows {
		if mask, ok := found.of[row]; ok {
			checksum.Add(found.files.Path(mask), found.files.Size(mask))
		}
	}
	s.checksum = checksum.Sum()
}

func (s *source) Len() int64                   { return int64(len(s.images.rows)) }
func (s *source) Describe() record.Description { return s.description }
func (s *source) Fingerprint() record.Digest   { return s.fingerprint }
func (s *source) Checksum() record.Digest      { return s.checksum }
func (s *source) Close()                       {}

func (s *source) Parts() []record.Part {
	version := format.NewHasher().Add("folder 1", 0).Add(s.files.Key(), 0)
	if s.masks != nil {
		version.Add(s.masks.files.Key(), 0)
	}
	return []record.Part{{Version: version.Sum(), Records: s.Len()}}
}

// Schema leaves out parent and stem, which say nothing that path does not.
func (s *source) Schema() record.Schema {
	label := record.Field{Key: spec.Named("label"), Classes: s.images.classes, Name: true}
	if s.nested {
		label.Misread = labelsStep
	}
	if s.renumbered {
		label.Renumbered = idsStep
	}
	schema := record.Schema{Fields: []record.Field{{Key: spec.Named("image")}}, HasFiles: true}
	if s.onlyPairs || s.masks != nil && len(s.masks.of) == len(s.images.rows) {
		schema.Fields = append(schema.Fields, record.Field{Key: spec.Named("mask")})
	}
	if s.onlyPairs {
		schema.Unlisted = []record.Field{label}
	} else {
		schema.Fields = append(schema.Fields, label)
	}
	schema.Fields = append(schema.Fields, record.Field{Key: spec.Named("path"), Name: true})
	return schema
}

func (s *source) Origin(n int64) (record.Digest, int64) {
	row := s.images.rows[n]
	hasher := format.NewHasher().Add(s.files.Path(row), s.files.Size(row)).Add(s.images.labelOf(n), 0)
	return hasher.Add(s.files.Version(row), int64(s.files.Target(row))).Sum(), 0
}

func (s *source) Verify(_ context.Context, n int64) error {
	_, err := s.files.Current(s.images.rows[n])
	return err
}
