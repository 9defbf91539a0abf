package picture

import (
	"context"
	"errors"
	"time"

	"batchwell/imaging"
	"batchwell/pipeline/cache"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/storage"
	"batchwell/pipeline/work"
)

// ErrNotCached is the error for an omitted image that the cache does not hold.
var ErrNotCached = errors.New("the image is not in the cache")

// Image is an encoded image: bytes from a record, or a file not read yet.
type Image struct {
	Encoded []byte
	// Identity tells these bytes from all others, if File is nil.
	Identity []byte
	// Omitted is true if there is only the Identity, so that only the cache can give the image.
	Omitted bool

	File *storage.Info
	// Replaceable is true if the file is wanted in whichever version it has when it is read.
	Replaceable bool
}

// Loader belongs to one goroutine, which must not hold a worker when it calls.
type Loader struct {
	// Buffers holds the files that are read, until its owner frees it.
	Buffers *memory.Arena
	// Cache may be nil.
	Cache *cache.View
	// Thorough decodes all of each image, also the part that a crop leaves out, and writes no pixels.
	Thorough bool
	// Spent adds up the time taken by this loader's calls, waiting included.
	Spent time.Duration
	// Uncached counts the images that were rendered and are not in the cache.
	Uncached int

	decoders *Decoders
	share    *work.Share
	// large holds a large file, only until its image is decoded.
	large     memory.Arena
	keyText   []byte
	rendering rendering
	// demand is that of the record at hand.
	demand cache.Demand
}

// NewLoader makes a loader that works in share's turns, and charges the account of buffers.
func (d *Decoders) NewLoader(share *work.Share, buffers *memory.Arena) *Loader {
	return &Loader{Buffers: buffers, decoders: d, share: share, large: memory.Arena{Account: buffers.Account}}
}

// EndRecord tells the cache what the images since the last call take, if their record was served.
func (l *Loader) EndRecord(served bool) {
	if served && l.demand.Images > 0 {
		l.demand.Records = 1
		l.Cache.Count(l.demand)
	}
	l.demand = cache.Demand{}
}

// onWorker waits for the scratch memory first, so that a large image holds no worker while it waits.
func (l *Loader) onWorker(ctx context.Context, scratch int64, task func(*imaging.Renderer) error) error {
	return l.decoders.withScratch(ctx, scratch, l.Buffers.Account, func() error {
		return l.share.Do(ctx, func() error { return l.decoders.withRenderer(scratch, task) })
	})
}

func (l *Loader) count(since time.Time) { l.Spent += time.Since(since) }

// explain turns an imaging error into a fault of the record.
func (l *Loader) explain(err error) error {
	bad, ok := errors.AsType[*imaging.Error](err)
	if !ok {
		return err
	}
	limits := &l.decoders.config.Limits
	switch bad.Limit {
	case "pixels":
		return skippable(limits.Pixels.Check(bad.Found))
	case "scans":
		return skippable(limits.Scans.Check(bad.Found))
	}
	return fault.Content(bad.Code, "%s", bad.Detail).WithHint("%s", bad.Hint)
}

// skippable marks a limit that one record's content is past.
func skippable(err error) error {
	refusal := *fault.From(err)
	refusal.Skippable = true
	return &refusal
}
