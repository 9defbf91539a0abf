package main

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/spec"
)

// A job works on a spec without a server.
type job func(e *engine, s *spec.Spec, in reach) error

// reach is what a job may read.
type reach struct {
	roots []string
	// inTree turns a user's path into one of the engine's tree, and shown does the reverse.
	inTree, shown func(path string) string
	// widens is set if a Forbidden error will get the job a wider reach.
	widens bool
}

// runLocally gives a job the --data folders. With none it reads the current
// folder, or the whole disk if the spec, a symlink or a manifest leads elsewhere.
func (f *engineFlags) runLocally(body []byte, work job) error {
	unchanged := func(path string) string { return path }
	if roots := f.roots(); len(roots) > 0 {
		return f.runIn(reach{roots, unchanged, unchanged, false}, body, work)
	}
	err := f.runIn(reach{[]string{"."}, unchanged, unchanged, true}, body, work)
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

func wholeDisk(current string) reach {
	return reach{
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

func (f *engineFlags) runIn(in reach, body []byte, work job) error {
	e, err := f.start(in.roots, 0, "")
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
func (in reach) forUser(problem fault.Error) *fault.Error {
	if problem.File != "" {
		problem.File = in.shown(problem.File)
	}
	if problem.Kind == fault.Internal && problem.Cause != nil {
		problem.Detail, problem.Hint = problem.Cause.Error(), ""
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
	for _, feature := range s.Features {
		if feature.Vocabulary != nil {
			all(feature.Vocabulary.Files)
		}
		all(feature.Dir())
	}
}

// whenIndexed asks until the engine has indexed the files, and shows how far it is.
func whenIndexed[T any](ctx context.Context, w io.Writer, ask func(context.Context) (T, error)) (T, error) {
	bar := meter{w: w, title: "indexing"}
	defer bar.clear()
	for patience := time.Second / 2; ; {
		began := time.Now()
		attempt, cancel := context.WithTimeout(ctx, patience)
		answer, err := ask(attempt)
		cancel()
		// Each attempt lists the files again, which must not take most of the time.
		if took := time.Since(began); took > 2*patience {
			patience = 4 * took
		}
		if err == nil || fault.From(err).Code != "indexing" || ctx.Err() != nil {
			return answer, err
		}
		if progress := fault.From(err).Progress; progress != nil {
			bar.show(*progress)
		}
	}
}

// meter is a progress bar that appears only on a terminal.
type meter struct {
	w     io.Writer
	title string
	bar   *progressbar.ProgressBar
}

func (m *meter) show(p fault.Progress) {
	if file, ok := m.w.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) || p.Total <= 0 {
		return
	}
	if m.bar == nil || m.bar.GetMax64() != p.Total {
		m.bar = progressbar.NewOptions64(p.Total,
			progressbar.OptionSetWriter(m.w), progressbar.OptionSetDescription(m.title), progressbar.OptionShowCount(),
			progressbar.OptionShowBytes(p.Unit == "bytes"), progressbar.OptionThrottle(100*time.Millisecond))
	}
	_ = m.bar.Set64(p.Done) // The bar is decoration.
}

// clear makes way for a line of text.
func (m *meter) clear() {
	if m.bar != nil {
		_ = m.bar.Clear()
	}
}
