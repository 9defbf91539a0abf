package format

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/record"
)

const checkedAtOnce = 8

// neighbours has the key of what each pattern outside the selection named when a source was opened.
// It is empty for one that named nothing.
type neighbours map[string]string

// Beside gives files that the spec does not name, such as the labels of its images, or nil if there are none.
// It passes over a pattern that names nothing inside the data folders. The files are held for the source,
// which is opened again when they change or appear. Only the goroutine of Locate and Open may call it.
func (r *Request) Beside(ctx context.Context, patterns ...string) (*listing.Selection, error) {
	if r.neighbours == nil {
		r.neighbours = neighbours{}
	}
	var present []string
	for _, pattern := range patterns {
		if _, known := r.neighbours[pattern]; !known {
			key, err := keyOf(ctx, r.Lister, pattern)
			if err != nil {
				return nil, err
			}
			r.neighbours[pattern] = key
		}
		if r.neighbours[pattern] != "" {
			present = append(present, pattern)
		}
	}
	if present == nil {
		return nil, nil
	}
	files, err := r.Lister.Select(ctx, present)
	if err != nil {
		return nil, err
	}
	defer files.Release()
	return files.KeepFor(r.Build)
}

func keyOf(ctx context.Context, lister *listing.Lister, pattern string) (string, error) {
	files, err := lister.Select(ctx, []string{pattern})
	if err == nil {
		defer files.Release()
		return files.Key(), nil
	}
	kind := fault.From(err).Kind
	if kind == fault.NotFound || kind == fault.Forbidden {
		return "", nil
	}
	return "", err
}

// Outdated is true if a source from Open rests on files beside its own, and those have changed.
func Outdated(ctx context.Context, source record.Source) bool {
	o, ok := source.(*opened)
	if !ok {
		return false
	}
	// Each pattern takes a store several requests, one after another, before a stream can begin.
	var group errgroup.Group
	group.SetLimit(checkedAtOnce)
	var outdated atomic.Bool
	for pattern, before := range o.neighbours {
		group.Go(func() error {
			key, err := keyOf(context.WithoutCancel(ctx), o.lister, pattern)
			if key != before {
				outdated.Store(true)
			}
			return err
		})
	}
	return group.Wait() != nil || outdated.Load()
}
