package cache

import (
	"context"
	"time"

	"batchwell/pipeline/memory"
)

// View is one dataset's use of the cache. Views share entries by key, and an
// entry is kept while a view that used it stays busy. A view needs no closing.
type View struct {
	cache    *Cache
	lastUsed time.Time
	// open takes the view's new entries, unless one fits a spot that came free.
	open  *segment
	freed []spot
	// weight is what a hit or a miss adds to the stats.
	weight int64

	id      string
	records int64
	beside  *View
	demand  Demand
	held    holding
	// refused is true once an entry has found no room.
	refused bool
	// idleBytes is what eviction could free, and othersBytes what other busy datasets hold.
	idleBytes, othersBytes int64
	nextSurvey             time.Time
}

// View starts the use of the cache by a dataset of so many records.
func (c *Cache) View(id string, records int64) *View {
	return &View{cache: c, weight: 1, id: id, records: records}
}

// Beside makes the view for what a dataset keeps of each record besides its images.
// Those hits and misses are left out of the stats. Call it once, before v is used.
func (v *View) Beside() *View {
	v.beside = &View{cache: v.cache}
	return v.beside
}

// Entry is a cached value. It is read-only.
type Entry struct {
	// Data is valid until Release. On disk it belongs to the allocator given to Fetch.
	Data []byte
	Meta [16]byte

	key      Key
	spot     spot
	length   int64
	checksum uint64
}

// Release ends one use of an entry from Fetch or Commit.
func (e *Entry) Release() {
	s := e.spot.segment
	if s != nil {
		s.cache.mu.Lock()
		defer s.cache.mu.Unlock()
		s.unpin()
	}
}

// Fetch returns key's entry, or on a miss the claim to make it. Other fetches of
// key wait until that claim ends, so end one claim before fetching another key.
func (v *View) Fetch(ctx context.Context, key Key, alloc memory.Allocator) (*Entry, *Claim, error) {
	for {
		entry, claim, busy := v.lookUp(key, alloc)
		switch {
		case busy != nil:
			select {
			case <-busy:
			case <-ctx.Done():
				return nil, nil, ctx.Err()
			}
		case entry == nil || v.cache.folder == nil:
			return entry, claim, nil
		default:
			loaded, err := v.load(entry, alloc)
			if loaded != nil || err != nil {
				return loaded, nil, err
			}
		}
	}
}

// lookUp returns one of: the entry, a new claim, or the end of another's claim.
func (v *View) lookUp(key Key, alloc memory.Allocator) (*Entry, *Claim, <-chan struct{}) {
	c := v.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	v.lastUsed = c.now()
	entry := c.entries[key]
	if entry != nil {
		entry.spot.segment.usedBy(v).mark(entry, true)
		if c.folder == nil {
			entry.spot.segment.pins++
			c.stats.Hits += v.weight
		}
		return entry, nil, nil
	}
	other := c.claims[key]
	if other != nil {
		return nil, nil, other.ended
	}
	c.stats.Misses += v.weight
	claim := &Claim{view: v, key: key, alloc: alloc, ended: make(chan struct{})}
	c.claims[key] = claim
	return nil, claim, nil
}

// load reads an entry from disk. It drops a damaged one and returns nil.
func (v *View) load(entry *Entry, alloc memory.Allocator) (*Entry, error) {
	c := v.cache
	data, err := alloc.Alloc(int(entry.length))
	if err != nil {
		return nil, err
	}
	if !c.folder.read(entry, data) {
		v.dropDamaged(entry)
		return nil, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stats.Hits += v.weight
	return &Entry{Data: data, Meta: entry.Meta}, nil
}

// dropDamaged takes an entry out of the index, and if it can out of its file, to use its spot again.
func (v *View) dropDamaged(entry *Entry) {
	c := v.cache
	c.mu.Lock()
	indexed := c.entries[entry.key] == entry
	if indexed {
		c.stats.Damaged++
		delete(c.entries, entry.key)
		for _, u := range entry.spot.segment.users {
			u.mark(entry, false)
		}
	}
	erases := indexed && c.owner
	if erases {
		entry.spot.segment.pins++ // An eviction now would be undone by the write.
	}
	c.mu.Unlock()
	if !erases {
		return
	}
	err := c.folder.erase(entry.spot)
	c.mu.Lock()
	defer c.mu.Unlock()
	entry.spot.segment.unpin()
	if err == nil {
		v.freed = append(v.freed, entry.spot)
	}
}
