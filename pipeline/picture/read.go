package picture

import (
	"context"
	"time"

	"batchwell/metrics"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/storage"
)

const (
	// largeFile is the size above which a file waits its turn to be read.
	largeFile = 1 << 20
	// maxVersions bounds the tries at a file that is being replaced over and over.
	maxVersions = 32
)

// Read returns a whole file, in Buffers.
func (l *Loader) Read(ctx context.Context, file storage.Info) ([]byte, error) {
	return l.read(ctx, file, l.Buffers)
}

func (l *Loader) read(ctx context.Context, file storage.Info, buffers *memory.Arena) ([]byte, error) {
	config := &l.decoders.config
	if err := config.Limits.Record.Check(file.Size); err != nil {
		return nil, skippable(err)
	}
	data, err := buffers.Alloc(int(file.Size))
	if err != nil {
		return nil, err
	}
	start := time.Now()
	err = config.Tree.Blob(file).Read(ctx, storage.Range{Dst: data})
	config.Metrics.AddStage(metrics.Read, time.Since(start))
	return data, err
}

// withBytes gives a task the image's bytes, which last until it returns.
func (l *Loader) withBytes(ctx context.Context, img *Image, task func(encoded []byte) error) error {
	switch {
	case img.Omitted:
		return ErrNotCached
	case img.File == nil:
		return task(img.Encoded)
	}
	buffers := l.Buffers
	if img.File.Size > largeFile {
		weight := min(img.File.Size, l.decoders.config.Memory)
		if err := l.decoders.files.Acquire(ctx, weight); err != nil {
			return err
		}
		defer l.decoders.files.Release(weight)
		defer l.large.Free()
		buffers = &l.large
	}
	encoded, err := l.read(ctx, *img.File, buffers)
	if err != nil {
		return err
	}
	return task(encoded)
}

// withLatest runs a task on an image, and again on each new version of a
// replaceable file that made it fail. It explains the last error.
func (l *Loader) withLatest(ctx context.Context, img *Image, task func() error) error {
	err := task()
	for tries := 1; err != nil && img.Replaceable && tries < maxVersions; tries++ {
		latest, statErr := l.decoders.config.Tree.Stat(ctx, img.File.Path)
		if statErr != nil {
			err = whyGone(statErr)
			break
		}
		if latest.Identity() == img.File.Identity() {
			break
		}
		img.File = &latest
		err = task()
	}
	if err == nil {
		return nil
	}
	err = l.explain(err)
	if img.File == nil || ctx.Err() != nil {
		return err
	}
	return fault.From(err).At(fault.Place{File: img.File.Path})
}

func whyGone(err error) error {
	if fault.From(err).Kind != fault.NotFound {
		return err
	}
	return fault.Content("image_not_found", "the image was deleted").
		WithHint(`put it back, or set "on_error": "skip" to leave such records out`)
}
