// Package source forwards to format, listing and finder until its callers have moved.
package source

import (
	"context"

	"batchwell/pipeline/derived"
	"batchwell/pipeline/finder"
	"batchwell/pipeline/format"
	"batchwell/pipeline/format/formats"
	"batchwell/pipeline/keep"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/state"
	"batchwell/pipeline/storage"
)

// ImageFinder is forwarded.
type ImageFinder = finder.ImageFinder

// Forwarded names.
var (
	NewImageFinder = finder.NewImageFinder
	IsImageName    = finder.IsImageName
)

// Config is what a Library works with.
type Config struct {
	Tree                     *storage.Tree
	State                    *state.Dir
	Limits                   limit.Set
	Workers                  int
	IndexMemory, BlockMemory *memory.Budget
}

// Library opens datasets.
type Library struct{ *format.Library }

// NewLibrary makes a Library.
func NewLibrary(c Config) *Library {
	return &Library{format.NewLibrary(formats.All, format.Config{
		Tree: c.Tree, Derived: derived.New(c.State), Limits: c.Limits, Workers: c.Workers,
		Keep: keep.NewStore(c.IndexMemory.Size() + c.BlockMemory.Size()),
	})}
}

// Selection is files with their options.
type Selection struct {
	*listing.Selection
	spec spec.Spec
}

// Resolve lists files.
func (l *Library) Resolve(ctx context.Context, files []string, name string, csv *spec.CSV) (*Selection, error) {
	s, err := listing.Resolve(ctx, l.Tree, l.Limits.Files, files)
	return &Selection{s, spec.Spec{Format: name, CSV: csv}}, err
}

// OpenFor opens a selection.
func (l *Library) OpenFor(ctx context.Context, s *Selection, _ []spec.Key, _ func(done, total int64)) (record.Source, error) {
	source, err := l.Open(ctx, s.Selection, &s.spec)
	if err != nil {
		return nil, err
	}
	return abridging{source}, nil
}
