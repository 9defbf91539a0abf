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
	files       *listing.Selection
	images      *images
	description record.Description
	fingerprint record.Digest
	// nested is true if some label is not the name of the image's own folder.
	nested bool
	// renumbered is true if a class without images comes before one with some.
	renumbered bool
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
	if len(m.strays) > 0 || hasNetpbm {
		s.description.Misread = recordsStep
	}
	s.description.Repeated = files.FindRepeat(m.rows)
	return s
}

func (s *source) Len() int64                   { return int64(len(s.images.rows)) }
func (s *source) Describe() record.Description { return s.description }
func (s *source) Fingerprint() record.Digest   { return s.fingerprint }
func (s *source) Checksum() record.Digest      { return s.fingerprint }
func (s *source) Close()                       {}

func (s *source) Parts() []record.Part {
	version := format.NewHasher().Add("folder 1", 0).Add(s.files.Key(), 0).Sum()
	return []record.Part{{Version: version, Records: s.Len()}}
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
	fields := []record.Field{{Key: spec.Named("image")}, label, {Key: spec.Named("path"), Name: true}}
	return record.Schema{Fields: fields, HasFiles: true}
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
