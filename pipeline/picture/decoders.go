// Package picture gets an image's pixels: from the cache, or by reading and
// decoding it on a worker. Large images wait their turn for memory.
package picture

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"batchwell/imaging"
	"batchwell/metrics"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/storage"
)

// Config is what decoders work with.
type Config struct {
	Tree    *storage.Tree
	Limits  limit.Set
	Metrics *metrics.Metrics
	// Workers is how many images are decoded at once, at most.
	Workers int
	// Memory is what they may take together. An image that needs more is decoded
	// alone, and the rest is charged to its stream meanwhile.
	Memory int64
}

// Decoders holds the memory of decoding, for all streams. It is safe for concurrent use.
type Decoders struct {
	config Config
	// allowance is the scratch that each renderer may use and keep without asking.
	allowance int64
	scratch   *memory.Budget
	// files bounds the bytes of large files in memory, which their streams pay for.
	files *semaphore.Weighted

	mu   sync.Mutex
	idle []*imaging.Renderer
}

// NewDecoders keeps a quarter of the memory for small images, which therefore never wait for it.
func NewDecoders(config Config) *Decoders {
	small := config.Memory / 4
	return &Decoders{
		config:    config,
		allowance: min(16<<20, small/int64(config.Workers)),
		scratch:   memory.NewBudget(config.Memory - small),
		files:     semaphore.NewWeighted(config.Memory),
	}
}

// Used is the memory taken for large images now.
func (d *Decoders) Used() int64 { return d.scratch.Used() }

// withScratch waits until n bytes are free, and holds them during the task.
func (d *Decoders) withScratch(ctx context.Context, n int64, stream *memory.Account, task func() error) error {
	if n <= d.allowance {
		return task()
	}
	covered := min(n, d.scratch.Size())
	if err := d.scratch.Take(ctx, covered); err != nil {
		return err
	}
	defer d.scratch.Give(covered)
	if err := stream.Charge(n - covered); err != nil {
		return err
	}
	defer stream.Refund(n - covered)
	return task()
}

// withRenderer lends a renderer to a task that has a worker, and uses n bytes of scratch.
func (d *Decoders) withRenderer(n int64, task func(*imaging.Renderer) error) error {
	renderer := d.takeIdle()
	start := time.Now()
	err := task(renderer)
	decoding := renderer.TakeDecodeTime()
	d.config.Metrics.AddStage(metrics.Decode, decoding)
	d.config.Metrics.AddStage(metrics.Transform, time.Since(start)-decoding)
	d.config.Metrics.AddImageWarnings(renderer.TakeWarnings())
	if n > d.allowance {
		renderer.Close()
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.idle = append(d.idle, renderer)
	return err
}

func (d *Decoders) takeIdle() *imaging.Renderer {
	d.mu.Lock()
	defer d.mu.Unlock()
	last := len(d.idle) - 1
	if last < 0 {
		return new(imaging.Renderer)
	}
	renderer := d.idle[last]
	d.idle = d.idle[:last]
	return renderer
}
