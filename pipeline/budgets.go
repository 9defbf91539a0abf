package pipeline

import (
	"fmt"

	"github.com/dustin/go-humanize"
)

const (
	// processBytes covers the program, the runtime, connections and request bodies.
	processBytes    = 48 << 20
	minStreamsBytes = 16 << 20
)

// budgets divides the memory limit, so that no use can starve another.
type budgets struct {
	decoding, cacheIndex, streams int64
	// kept is the most that listings, indexes, columns and plans may borrow of streams.
	kept int64
	// goHeap is the limit less what lives outside Go: the cache and libjpeg-turbo's buffers.
	goHeap int64
}

func divideMemory(c Config) (budgets, error) {
	b := budgets{decoding: c.MemoryLimit / 10, cacheIndex: c.CacheSize}
	outsideGo := c.CacheSize
	if c.CacheDir != "" && c.CacheSize > 0 {
		b.cacheIndex = c.MemoryLimit / 16
		outsideGo = 0
	}
	rest := c.MemoryLimit - b.cacheIndex - processBytes - b.decoding
	// The collector needs room too, for pooled buffers and garbage.
	rest -= rest / 7
	b.streams = rest
	b.kept = rest / 2
	b.goHeap = c.MemoryLimit - outsideGo - b.decoding/2 - processBytes/2
	if b.streams < minStreamsBytes {
		return b, fmt.Errorf("a memory limit of %s with a cache of %s leaves no room for batches: "+
			"raise --memory-limit, lower --cache-size, or move the cache to disk with --cache-dir",
			humanize.IBytes(uint64(c.MemoryLimit)), humanize.IBytes(uint64(b.cacheIndex)))
	}
	return b, nil
}
