// Package feature turns a record's values into the tensors that a spec asks for.
package feature

import (
	"cmp"
	"context"
	"slices"

	"batchwell/pipeline/batch"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/storage"
)

// Set is a spec's features, compiled. It is immutable.
type Set struct {
	// Layouts is sorted by name.
	Layouts []*batch.Layout
	// Keys lists what to read from each record.
	Keys []spec.Key
	// HasImages is true if extracting a record decodes an image or a mask.
	HasImages bool

	// features is in the order of extraction.
	features []*feature
	byName   map[string]*feature
	env      Environment
	// optional marks the keys that have a default, and inlineImage those that hold an image's bytes.
	optional, inlineImage []bool
}

// Environment is what compiling needs beyond the spec.
type Environment struct {
	Limits limit.Set
	// Vocabularies has the values of each feature whose vocabulary names files.
	Vocabularies map[string]spec.Vocabulary
	// Finder gives the finder for a "dir".
	Finder func(dirs []string) (Finder, error)
}

// Finder finds the file that a value names.
type Finder interface {
	Find(ctx context.Context, name []byte) (storage.Info, error)
}

// Compile takes a completed spec in which every feature has a dtype.
func Compile(s *spec.Spec, env Environment) (*Set, error) {
	set := &Set{byName: map[string]*feature{}, env: env}
	for _, name := range s.Names() {
		set.add(name, s.Features[name])
	}
	slices.SortStableFunc(set.features, func(a, b *feature) int {
		return cmp.Compare(kinds[a.Kind()].stage, kinds[b.Kind()].stage)
	})
	for _, f := range set.features {
		if err := set.compile(f); err != nil {
			return nil, fault.From(err).At(fault.Place{Feature: f.layout.Name})
		}
	}
	if err := set.checkCoordinatesFollow(); err != nil {
		return nil, err
	}
	return set, nil
}

func (s *Set) add(name string, options *spec.Feature) {
	f := &feature{Feature: options, column: len(s.Layouts), first: len(s.Keys)}
	f.layout = batch.Layout{
		Name:     name,
		Output:   batch.Output{DType: f.DType, Shape: f.StackedShape(f.Shape)},
		Listed:   len(f.Shape) > 1 && f.Shape[1:].Varies() && !f.Serialized,
		Truncate: f.Truncate,
	}
	s.features = append(s.features, f)
	s.byName[name] = f
	s.Layouts = append(s.Layouts, &f.layout)
	for _, key := range f.From {
		s.Keys = append(s.Keys, key)
		s.optional = append(s.optional, f.Default != nil)
		s.inlineImage = append(s.inlineImage, false)
	}
}

func (s *Set) compile(f *feature) (err error) {
	if err := f.compilePad(); err != nil {
		return err
	}
	f.kind, err = kinds[f.Kind()].compile(s, f)
	if err != nil {
		return err
	}
	return f.compilePadTo()
}

func invalid(format string, args ...any) *fault.Error {
	return fault.New(fault.Invalid, "invalid_spec", format, args...)
}
