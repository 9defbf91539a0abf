// Package format tells what files are, and opens them as a record.Source.
// Each format is a package beneath this one, and a line in package formats.
package format

import (
	"context"

	"batchwell/pipeline/derived"
	"batchwell/pipeline/keep"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/record"
	"batchwell/pipeline/storage"
)

// Format reads one kind of dataset.
type Format interface {
	// Name is its name in a spec.
	Name() string
	// Recognize judges a file by its first bytes, inflated if need be.
	Recognize(head []byte) Match
	// Open reads what it must to number the records. The source is shared by all specs with these files and options.
	Open(ctx context.Context, r *Request) (record.Source, error)
}

// Layout is a Format that is told from the names of files, and picks its own from the selection.
type Layout interface {
	Format
	// Claim counts the files that it would read.
	Claim(files *listing.Selection) int
}

// Locator is a Format that is told from the options, or from what lies in and around the selection.
// It outranks all others, and picks its own files.
type Locator interface {
	Format
	// Locate is asked only if the spec states no format.
	Locate(ctx context.Context, r *Request) (bool, error)
}

// Fallback is the Format that takes any text, and every kind of key. It reads empty files.
type Fallback interface {
	Format
	TakesAnyText()
}

// Match is a format's judgement of a file.
type Match struct {
	Certainty Certainty
	// What is for messages, as in "a tar archive".
	What string
	// Extensions are those under which a file that is only Likely counts as a shard in a folder.
	Extensions []string
}

// Certainty ranks the formats that a file could have.
type Certainty uint8

// The certainties.
const (
	No Certainty = iota
	// Possible is a guess, such as at a damaged file.
	Possible
	// Likely is a guess that a file of another stated format would not pass.
	Likely
	// Marked files start with a magic number.
	Marked
	// Verified files start with a checksum, which outranks any magic number.
	Verified
)

// Config is what formats work with.
type Config struct {
	Tree    *storage.Tree
	Derived *derived.Store
	Keep    *keep.Store
	Limits  limit.Set
	Workers int
}

// Request asks a format for a source.
type Request struct {
	*Library
	// Build takes the source's memory and the progress of opening it.
	Build   *keep.Build
	Options Options
	Format  Format
	// Selection is all that the spec names. Files is the part to read, unless the format picks its own.
	Selection *listing.Selection
	Files     []storage.Info
	Lister    *listing.Lister

	// teller is the file whose content told the format, if the spec did not.
	teller   string
	warnings []string
	// repeated is the error for splitting Files, if one is there twice.
	repeated   error
	neighbours neighbours
}
