// Package cache keeps decoded images, in memory or on disk, for all streams.
//
// Under a shuffle, evicting the least recently used entry evicts what is needed
// next. So the cache fills and then keeps what it has, and makes room only by
// dropping the segments of datasets that have been idle for minutes.
//
// One lock guards the index. No file is touched while it is held.
package cache

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"batchwell/metrics"
)

// entryOverhead is the Go heap that the index spends on one entry.
const entryOverhead = 256

// Key is a hash of all that decides an entry's bytes.
type Key [16]byte

// Stats describes a cache.
type Stats struct {
	Hits, Misses, Entries, Evictions, Damaged int64
	// Bytes is what counts against Capacity, overhead included.
	Bytes, Capacity int64
	// IndexBytes is on the Go heap. MappedBytes is memory outside it, which the
	// runtime's memory limit does not see.
	IndexBytes, MappedBytes int64
	// Uses has, by id, the datasets that were served last.
	Uses map[string]metrics.CacheUse
}

// Cache is safe for concurrent use.
type Cache struct {
	size, maxEntries int64
	// folder is nil for a cache in memory.
	folder *folder
	now    func() time.Time

	mu       sync.Mutex
	entries  map[Key]*Entry
	claims   map[Key]*Claim
	segments map[*segment]struct{}
	stats    Stats
	reported map[string]*View
	// nextEviction spares a full cache from looking for idle segments at every miss.
	nextEviction time.Time
	closed       bool
	// owner is true once this process has the folder's lock and has indexed its files.
	owner bool
	// pausedUntil follows a failed write, or a failed try for the folder's lock.
	pausedUntil time.Time
}

// New makes a cache of at most size bytes: on disk if dir is given, or else in
// memory that is mapped outside the Go heap as it fills. Its index, which is
// always in memory, stays within indexBytes.
func New(size int64, dir string, indexBytes int64) (*Cache, error) {
	c := &Cache{
		size: size, maxEntries: indexBytes / entryOverhead, now: time.Now,
		entries: map[Key]*Entry{}, claims: map[Key]*Claim{}, segments: map[*segment]struct{}{},
		reported: map[string]*View{},
	}
	if dir == "" || size <= 0 {
		return c, nil
	}
	var err error
	c.folder, err = openFolder(dir)
	if err != nil {
		return nil, err
	}
	if err := c.joinFolder(); err != nil {
		err = fmt.Errorf("cannot lock the cache folder; choose one on a local disk: %w", err)
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// Stats returns the present figures.
func (c *Cache) Stats() Stats {
	c.mu.Lock()
	defer c.mu.Unlock()
	stats := c.stats
	stats.Capacity = c.size
	stats.Entries = int64(len(c.entries))
	stats.IndexBytes = stats.Entries * entryOverhead
	if c.folder == nil {
		stats.MappedBytes = stats.Bytes - stats.IndexBytes
	}
	stats.Uses = map[string]metrics.CacheUse{}
	for id, v := range c.reported {
		use := v.use()
		stats.Uses[id] = metrics.CacheUse{
			Share: use.Share, Bytes: use.Bytes, NeededBytes: use.NeededBytes, PixelBytes: use.PixelBytes,
		}
	}
	return stats
}

// Close frees the cache's memory, each entry's once it is released. Files stay.
func (c *Cache) Close() error {
	c.mu.Lock()
	wasClosed := c.closed
	c.closed = true
	for s := range c.segments {
		c.forget(s)
	}
	c.mu.Unlock()
	if wasClosed || c.folder == nil {
		return nil
	}
	return c.folder.close()
}

func (c *Cache) insert(entry *Entry) {
	c.entries[entry.key] = entry
	entry.spot.segment.entries[entry.spot.slot] = entry
}
