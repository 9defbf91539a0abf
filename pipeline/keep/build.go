package keep

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"batchwell/pipeline/fault"
)

// Build is what the maker of a kept value works with.
type Build struct {
	// Account is closed when the value is evicted, or if the build fails.
	*Account
	progress atomic.Pointer[fault.Progress]
	// awaited is the build of another value that this one is waiting for.
	awaited  atomic.Pointer[Build]
	cleanups []func()
}

type buildKey struct{}

// OnClose adds a function to run, last added first, when the value is evicted or the build fails.
// Only the building goroutine may call it.
func (b *Build) OnClose(cleanup func()) { b.cleanups = append(b.cleanups, cleanup) }

// Report says how far the build is, for callers whose deadline comes first.
func (b *Build) Report(done, total int64, unit string) {
	b.progress.Store(&fault.Progress{Done: done, Total: total, Unit: unit})
}

// latestProgress is that of the innermost awaited build that has reported any.
func (b *Build) latestProgress() *fault.Progress {
	latest := &fault.Progress{Unit: "bytes"}
	for ; b != nil; b = b.awaited.Load() {
		if progress := b.progress.Load(); progress != nil {
			latest = progress
		}
	}
	return latest
}

// unfinished is the error for a caller that stopped waiting.
func (b *Build) unfinished(ctx context.Context) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	p := b.latestProgress()
	problem := fault.New(fault.Unavailable, "indexing",
		"the dataset is being indexed: %d of %d %s done", p.Done, p.Total, p.Unit)
	problem.Progress = p
	return problem.WithHint("ask again shortly; indexing goes on meanwhile")
}

func (b *Build) close() {
	for _, cleanup := range slices.Backward(b.cleanups) {
		cleanup()
	}
	b.cleanups = nil
	b.Close()
}
