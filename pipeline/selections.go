package pipeline

import (
	"context"
	"slices"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/spec"
)

// selections is every file that decides a plan, as it was at one moment.
type selections struct {
	records      *listing.Selection
	vocabularies []vocabularyFiles
}

// vocabularyFiles is a set of files and the features that take their vocabularies from it.
type vocabularyFiles struct {
	patterns  []string
	selection *listing.Selection
	features  []string
}

func (e *Engine) resolve(ctx context.Context, s *spec.Spec) (files selections, err error) {
	if files.records, err = e.list(ctx, s.Files); err != nil {
		return files, err
	}
	for _, name := range s.Names() {
		vocabulary := s.Features[name].Vocabulary
		if vocabulary == nil || vocabulary.Files == nil {
			continue
		}
		i := slices.IndexFunc(files.vocabularies, func(v vocabularyFiles) bool { return slices.Equal(v.patterns, vocabulary.Files) })
		if i < 0 {
			selection := files.records
			if !slices.Equal(vocabulary.Files, s.Files) {
				if selection, err = e.list(ctx, vocabulary.Files); err != nil {
					return files, fault.From(err).At(fault.Place{Feature: name})
				}
			}
			i, files.vocabularies = len(files.vocabularies), append(files.vocabularies, vocabularyFiles{patterns: vocabulary.Files, selection: selection})
		}
		files.vocabularies[i].features = append(files.vocabularies[i].features, name)
	}
	return files, nil
}

func (s selections) key() string {
	key := s.records.Key()
	for _, v := range s.vocabularies {
		key += v.selection.Key()
	}
	return key
}

func (e *Engine) list(ctx context.Context, patterns []string) (*listing.Selection, error) {
	return listing.Resolve(context.WithoutCancel(ctx), e.config.Tree, e.config.Limits.Files, patterns)
}
