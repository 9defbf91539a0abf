package format

import (
	"context"
	"slices"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/record"
)

// neighbour is what a pattern outside the selection named when a source was opened.
type neighbour struct {
	pattern string
	// key is empty if it named nothing.
	key string
}

// Beside gives files that the spec does not name, such as the labels of its images, or nil if there are none.
// It passes over a pattern that names nothing inside the data folders. The files are held for the source,
// which is opened again when they change or appear. Only the goroutine of Locate and Open may call it.
func (r *Request) Beside(ctx context.Context, patterns ...string) (*listing.Selection, error) {
	var present []string
	for _, pattern := range patterns {
		key, err := keyOf(ctx, r.Lister, pattern)
		if err != nil {
			return nil, err
		}
		r.neighbours = append(r.neighbours, neighbour{pattern, key})
		if key != "" {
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
	return ok && slices.ContainsFunc(o.neighbours, func(n neighbour) bool {
		key, err := keyOf(context.WithoutCancel(ctx), o.lister, n.pattern)
		return err != nil || key != n.key
	})
}
