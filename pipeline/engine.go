// Package pipeline compiles a spec to a dataset and runs its streams on one
// shared pool of workers. A batch is a pure function of the spec, the data,
// the seed, the epoch, the shard and its index.
package pipeline

import (
	"context"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"batchwell/metrics"
	"batchwell/pipeline/cache"
	"batchwell/pipeline/derived"
	"batchwell/pipeline/format"
	"batchwell/pipeline/format/formats"
	"batchwell/pipeline/keep"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/picture"
	"batchwell/pipeline/state"
	"batchwell/pipeline/storage"
	"batchwell/pipeline/stream"
	"batchwell/pipeline/work"
)

// idleTime is how long what nobody uses is kept, if its room is not needed. It outlasts a long validation.
const idleTime = time.Hour

// Config is what an Engine works with.
type Config struct {
	Tree    *storage.Tree
	State   *state.Dir
	Limits  limit.Set
	Workers int
	// MemoryLimit covers the whole process: New sets the Go runtime's limit from it.
	MemoryLimit int64
	// CacheSize is 0 for no cache. The cache is in memory unless CacheDir is set.
	CacheSize int64
	CacheDir  string
	Metrics   *metrics.Metrics
}

// Engine opens datasets and runs their streams. It is safe for concurrent use.
type Engine struct {
	config    Config
	resources *stream.Resources
	lister    *listing.Lister
	library   *format.Library
	derived   *derived.Store
	// cache is nil if there is none.
	cache    *cache.Cache
	kept     *keep.Store
	outcomes *keep.Map[string, *outcome]

	// ctx ends with Close, and with it all that runs in background.
	ctx        context.Context
	stop       context.CancelFunc
	background sync.WaitGroup
}

// New starts an engine.
func New(config Config) (*Engine, error) {
	budgets, err := divideMemory(config)
	if err != nil {
		return nil, err
	}
	streams := memory.NewBudget(budgets.streams)
	e := &Engine{config: config, derived: derived.New(config.State), kept: keep.Borrow(streams, budgets.kept)}
	if config.CacheSize > 0 {
		e.cache, err = cache.New(config.CacheSize, config.CacheDir, budgets.cacheIndex)
		if err != nil {
			return nil, err
		}
	}
	e.outcomes = keep.NewMap[string, *outcome](e.kept)
	e.resources = &stream.Resources{
		Pool: work.New(config.Workers), Memory: streams,
		Limits: config.Limits, Metrics: config.Metrics,
		Decoders: picture.NewDecoders(picture.Config{
			Tree: config.Tree, Limits: config.Limits, Metrics: config.Metrics,
			Workers: config.Workers, Memory: budgets.decoding,
		}),
	}
	e.lister = listing.New(config.Tree, e.kept, config.Limits.Files)
	e.library = format.NewLibrary(formats.All, format.Config{
		Tree: config.Tree, Derived: e.derived, Keep: e.kept, Limits: config.Limits, Workers: config.Workers,
	})
	debug.SetMemoryLimit(budgets.goHeap)
	e.ctx, e.stop = context.WithCancel(context.Background())
	e.background.Go(e.tidy)
	return e, nil
}

// Lister lists the data folders.
func (e *Engine) Lister() *listing.Lister { return e.lister }

// tidy closes idle datasets, and returns memory to the system once a load has
// passed: an idle process never collects its pooled buffers.
func (e *Engine) tidy() {
	const interval, worthReturning = 5 * time.Second, 16 << 20
	var highest int64
	for ticks := time.Tick(interval); ; {
		select {
		case <-ticks:
		case <-e.ctx.Done():
			return
		}
		evicted := e.kept.Sweep(idleTime)
		recent := e.resources.Memory.TakePeak()
		highest = max(highest, recent)
		if evicted || highest > worthReturning && recent < highest/4 {
			memory.DropSpares()
			runtime.GC() // A sync.Pool is emptied by the second collection.
			debug.FreeOSMemory()
			highest = recent
		}
	}
}

// Close stops indexing and frees what the engine holds. Streams must have been closed.
func (e *Engine) Close() {
	e.stop()
	e.background.Wait()
	e.kept.Close()
	if e.cache != nil {
		_ = e.cache.Close() // Entries that were not written are decoded again.
	}
}

// Stats describes the workers, the memory and the cache.
func (e *Engine) Stats() metrics.EngineStats {
	var cached cache.Stats
	if e.cache != nil {
		cached = e.cache.Stats()
	}
	opening, _ := e.outcomes.Count()
	return metrics.EngineStats{
		Workers: e.resources.Pool.Size(), BusyWorkers: e.resources.Pool.Busy(), Indexing: opening,
		MemoryLimit: e.config.MemoryLimit,
		Memory: map[string]int64{
			"streams": e.resources.Memory.Used(), "decoding": e.resources.Decoders.Used(),
			"indexes": e.kept.Used(), "cache": cached.IndexBytes + cached.MappedBytes,
		},
		CacheHits: cached.Hits, CacheMisses: cached.Misses, CacheBytes: cached.Bytes, CacheCapacity: cached.Capacity,
		CacheEntries: cached.Entries, CacheEvictions: cached.Evictions, CacheDamaged: cached.Damaged,
		CacheUses: cached.Uses,
	}
}
