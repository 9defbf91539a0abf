// Package listing finds the files that a spec names.
package listing

import (
	"context"
	"iter"
	"path"
	"slices"
	"strings"

	"batchwell/pipeline/derived"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/storage"
)

// Selection is the files that some patterns name, as they were at one moment.
type Selection struct {
	patterns   []string
	named, all []storage.Info
	key        string
}

// Key changes whenever a file's identity does.
func (s *Selection) Key() string { return s.key }

// Patterns is what was asked for.
func (s *Selection) Patterns() []string { return s.patterns }

// Named lists the files that the patterns themselves match.
func (s *Selection) Named() []storage.Info { return s.named }

// All gives those, and the files beneath the folders that the patterns match, but no hidden ones.
func (s *Selection) All() iter.Seq[storage.Info] { return slices.Values(s.all) }

// Len counts All.
func (s *Selection) Len() int { return len(s.all) }

// Resolve expands the patterns. It reads no file's content.
func Resolve(ctx context.Context, tree *storage.Tree, most limit.Limit, patterns []string) (*Selection, error) {
	s := &Selection{patterns: patterns}
	for _, pattern := range patterns {
		found, err := tree.Glob(ctx, pattern)
		if err != nil {
			return nil, err
		}
		if err := s.add(ctx, tree, most, found); err != nil {
			return nil, err
		}
	}
	parts := slices.Clone(patterns)
	for _, info := range s.all {
		parts = append(parts, info.Path, info.Identity())
	}
	s.key = derived.NewKey("selection", 1, parts...).String()
	return s, nil
}

func (s *Selection) add(ctx context.Context, tree *storage.Tree, most limit.Limit, found []storage.Info) (err error) {
	// A ** matches a folder and also what is in it.
	walked := map[string]bool{}
	for _, match := range found {
		if !match.Dir {
			s.named = append(s.named, match)
		}
		if isBeneath(match.Path, walked) {
			continue
		}
		beneath := []storage.Info{match}
		if match.Dir {
			walked[path.Clean(match.Path)] = true
			beneath, err = tree.Walk(ctx, match.Path)
			if err != nil {
				return err
			}
		}
		for _, info := range beneath {
			if !isHiddenWithin(info.Path, path.Clean(match.Path)) && (len(found) == 1 || !hasSystemName(info.Path)) {
				s.all = append(s.all, info)
			}
		}
		if err := most.Check(int64(len(s.all))); err != nil {
			return err
		}
	}
	return nil
}

func isBeneath(name string, folders map[string]bool) bool {
	for len(folders) > 0 && name != "." && name != "/" {
		if name = path.Dir(name); folders[name] {
			return true
		}
	}
	return false
}

func isHiddenWithin(name, folder string) bool {
	for part := range strings.SplitSeq(strings.TrimPrefix(name, folder+"/"), "/") {
		if name != folder && IsHidden(part) {
			return true
		}
	}
	return false
}

func hasSystemName(name string) bool {
	return slices.ContainsFunc(systemNames, func(system string) bool { return strings.Contains("/"+name+"/", "/"+system+"/") })
}

var systemNames = []string{"__MACOSX", "@eaDir", "Thumbs.db", "desktop.ini"}

// IsHidden is true for the files and folders that systems leave beside data.
func IsHidden(name string) bool {
	return strings.HasPrefix(name, ".") && name != "." && name != ".." || slices.Contains(systemNames, name)
}
