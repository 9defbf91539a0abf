package pipeline

import (
	"context"
	"fmt"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/spec"
)

// selections is every file that decides a plan, as it was at one moment.
type selections struct {
	byPatterns map[string]*listing.Selection
	// version changes when any of the files does.
	version string
}

func patternsKey(patterns []string) string { return fmt.Sprintf("%q", patterns) }

// of returns the files of one of the spec's lists of patterns.
func (s *selections) of(patterns []string) *listing.Selection {
	return s.byPatterns[patternsKey(patterns)]
}

func (s *selections) add(ctx context.Context, lister *listing.Lister, patterns []string) error {
	if s.of(patterns) != nil {
		return nil
	}
	selection, err := lister.Select(ctx, patterns)
	if err != nil {
		return err
	}
	s.byPatterns[patternsKey(patterns)] = selection
	s.version += selection.Key()
	return nil
}

func (s *selections) release() {
	for _, selection := range s.byPatterns {
		selection.Release()
	}
}

// selectFiles lists all that a spec names. The result must be released, also after an error.
func (e *Engine) selectFiles(ctx context.Context, s *spec.Spec) (*selections, error) {
	files := &selections{byPatterns: map[string]*listing.Selection{}}
	if err := files.add(ctx, e.lister, s.Files); err != nil {
		return files, err
	}
	for _, name := range s.Names() {
		population := s.Features[name].Population()
		if population == nil {
			continue
		}
		if err := files.add(ctx, e.lister, population.Files); err != nil {
			return files, fault.From(err).At(fault.Place{Feature: name})
		}
	}
	return files, nil
}
