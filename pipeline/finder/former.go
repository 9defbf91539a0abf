package finder

import (
	"batchwell/pipeline/keep"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/storage"
)

// ImageFinder is Finder.
type ImageFinder = Finder

// NewImageFinder is New with a Lister of its own.
func NewImageFinder(tree *storage.Tree, dir string) *Finder {
	return New(listing.New(tree, keep.NewStore(1<<40), limit.Defaults().Files), []string{dir})
}

// IsImageName is listing.IsImageName.
func IsImageName(name string) bool { return listing.IsImageName(name) }
