package record

import (
	"context"
	"crypto/sha256"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/spec"
)

// Digest is a hash that names something.
type Digest = [16]byte

// Source is one version of some files, as a numbered list of records. It is safe for concurrent use.
type Source interface {
	Len() int64
	Schema() Schema
	Describe() Description
	// NewReader binds keys, which may repeat. A key that no record can have is an
	// error unless it is optional. optional may be nil.
	NewReader(keys []spec.Key, optional []bool) (Reader, error)
	// Parts divides the records, in order, into runs that stay the same while other files change.
	Parts() []Part
	// Origin names a record for a cache: a digest of its file's version, and its number in that file.
	Origin(record int64) (file Digest, position int64)
	// Verify fails with fault.Changed if a record's file is no longer the version that Origin names.
	Verify(ctx context.Context, record int64) error
	// Fingerprint covers the files' names, sizes and ends, and the record count.
	// Stored cursors hold it, so it must not change.
	Fingerprint() Digest
	// Checksum covers all the bytes and checksums that indexing saw.
	// Like Fingerprint, it is the same for a copy of the files.
	Checksum() Digest
	// Close gives up the source's memory and copies. Its Readers must be idle.
	Close()
}

// Preparer is a Source that copies or indexes what some keys need before they are read in any order.
type Preparer interface {
	// Prepare outlives ctx: if its deadline comes first, the error has the code "indexing" and the progress.
	Prepare(ctx context.Context, keys []spec.Key) error
}

// Prepare readies a source for reading these keys, if it has anything to do.
func Prepare(ctx context.Context, source Source, keys []spec.Key) error {
	if preparer, ok := source.(Preparer); ok {
		return preparer.Prepare(ctx, keys)
	}
	return nil
}

// Part is a run of records, as a rule one file's.
type Part struct {
	// Version changes whenever a value of these records may have. It is the same after a restart.
	Version Digest
	Records int64
}

// VersionOf changes whenever a value of any record may have.
func VersionOf(source Source) Digest { return JoinVersions(source.Parts()) }

// JoinVersions is the version of some parts together.
func JoinVersions(parts []Part) Digest {
	hash := sha256.New()
	for _, part := range parts {
		hash.Write(part.Version[:])
	}
	return Digest(hash.Sum(nil))
}

// Description is what users are told of a source, and what reading it costs.
type Description struct {
	Format    string
	Files     int
	FirstFile string
	// Bytes is the size of all records, after any inflating.
	Bytes int64
	// Remote is true if any file is in an object store.
	Remote   bool
	Warnings []string
	// Misread is the upgrade step if a version 1 cursor points into another reading of these files.
	Misread string
	// Repeated is the error for a split, if one file is listed twice.
	Repeated error
}

// Schema is what a source knows of its records without reading them.
type Schema struct {
	// Fields lists every key, in the files' order. It is nil if each record has keys of its own.
	Fields []Field
	// Unlisted has keys that inference leaves out.
	Unlisted []Field
	// Table is true if values are cells, which may name image files but hold no images.
	Table bool
	// NamesFiles is true if strings may name image files, as cells may.
	NamesFiles bool
	// GroupBy is set if a record is all rows with one value of this key. A Value then has an element for each row.
	GroupBy *spec.Key
	// HasFiles is true if some values are of the kind File.
	HasFiles bool
	// Features is the whole proposal for a spec that gives none, if the format knows what its sources mean.
	Features map[string]*spec.Feature
}

// Field is a key that every record may have.
type Field struct {
	Key spec.Key
	// Feature reads this field, if the format knows what it means. Inference takes it without reading any value.
	Feature *spec.Feature
	// Classes lists the field's values in the order of their ids, if the files say.
	Classes []string
	// ClassIDs has the integer that stands for each of Classes in the files, if that is not its position.
	ClassIDs []int64
	// Name is true for text that names something, and is no number even if it is all digits.
	Name bool
	// Misread is as in Description, but only for a spec that reads this key.
	Misread string
	// Renumbered is as Misread, but only for a feature that takes its ids from Classes.
	Renumbered string
}

// Keys lists the keys of the fields.
func (s Schema) Keys() []spec.Key {
	var keys []spec.Key
	for _, field := range s.Fields {
		keys = append(keys, field.Key)
	}
	return keys
}

// Reader loads and parses records. It belongs to one goroutine, and is meant for many Loads.
// Its methods take a record's index among those last loaded.
type Reader interface {
	// Load reads records, in any order, into memory from alloc. It parses nothing.
	Load(ctx context.Context, records []int64, alloc memory.Allocator) error
	// Parse checks a record and gives a Value for each bound key. The values are valid until the
	// next Parse, and so are their numbers. Their texts are valid until the allocator frees them. All is read-only.
	Parse(i int) ([]Value, error)
	// Entries gives every key of a record. It allocates.
	Entries(i int) ([]Entry, error)
	// Place says where a record is. It may be slow.
	Place(i int) fault.Place
	// PlaceOf is Place for one element of the value of one bound key.
	PlaceOf(i, key, element int) fault.Place
}

// KeyNames lists a loaded record's keys for a message: none if it cannot be parsed.
func KeyNames(r Reader, i int) []string {
	entries, _ := r.Entries(i)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Key.Name)
	}
	return names
}
