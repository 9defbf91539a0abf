package main

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/spec"
)

const pathsHelp = "Without --data, paths start from the current folder."

// A task works on a spec without a server.
type task func(e *engine, s *spec.Spec, in scope) error

// scope is what a task may read.
type scope struct {
	roots []string
	// inTree turns a user's path into one of the engine's tree, and shown does the reverse.
	inTree, shown func(path string) string
	// widens is set if a Forbidden error will get the task a wider scope.
	widens bool
}

// runOffline gives a task the --data folders. With none it reads the current
// folder, or the whole disk if the spec, a symlink or a manifest leads elsewhere.
func (f *engineFlags) runOffline(body []byte, work task) error {
	unchanged := func(path string) string { return path }
	if roots := f.roots(); len(roots) > 0 {
		return f.runIn(scope{roots, unchanged, unchanged, false}, body, work)
	}
	err := f.runIn(scope{[]string{"."}, unchanged, unchanged, true}, body, work)
	if err != nil && fault.From(err).Kind == fault.NotFound {
		missing := fault.From(err)
		return missing.WithHint("paths start from the current folder unless --data names another; %s", missing.Hint)
	}
	if err == nil || fault.From(err).Kind != fault.Forbidden {
		return err
	}
	current, err := os.Getwd()
	if err != nil {
		return err
	}
	return f.runIn(wholeDisk(current), body, work)
}

func wholeDisk(current string) scope {
	return scope{
		roots: []string{"/"},
		inTree: func(path string) string {
			if filepath.IsAbs(path) {
				return path
			}
			return filepath.Join(current, path)
		},
		shown: func(path string) string {
			path = filepath.Join("/", path)
			if relative, err := filepath.Rel(current, path); err == nil && filepath.IsLocal(relative) {
				return relative
			}
			return path
		},
	}
}

func (f *engineFlags) runIn(in scope, body []byte, work task) error {
	e, err := f.start(in.roots, cacheFlags{CacheSize: new(size(0))})
	if err != nil {
		return err
	}
	defer e.Close()
	parsed, err := spec.Parse(body, e.config.Limits)
	if err != nil {
		return err
	}
	mapPaths(parsed, in.inTree)
	err = work(e, parsed, in)
	if problem, ok := errors.AsType[*fault.Error](err); ok {
		return in.forUser(*problem)
	}
	return err
}

// forUser gives a problem the path as the user knows it, and its cause where there is no log to look in.
func (in scope) forUser(problem fault.Error) *fault.Error {
	if problem.File != "" {
		problem.File = in.shown(problem.File)
	}
	if problem.Kind == fault.Internal && problem.Cause != nil {
		problem.Detail = problem.Cause.Error()
		problem.Hint = ""
	}
	return &problem
}

// mapPaths replaces every path in a spec.
func mapPaths(s *spec.Spec, replace func(string) string) {
	all := func(paths []string) {
		for i, path := range paths {
			paths[i] = replace(path)
		}
	}
	all(s.Files)
	features := slices.Collect(maps.Values(s.Features))
	for _, part := range s.Mix {
		all(part.Files)
		features = slices.AppendSeq(features, maps.Values(part.Features))
	}
	for _, feature := range features {
		if population := feature.Population(); population != nil {
			all(population.Files)
		}
		all(feature.Dir())
	}
}
