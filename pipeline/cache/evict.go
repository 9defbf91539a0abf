package cache

import "time"

// allocate returns a pinned spot of at least n bytes, or the zero spot. It evicts idle segments to make room.
func (v *View) allocate(n int64) spot {
	c := v.cache
	if c.folder != nil && !c.canWrite() {
		return spot{}
	}
	size := roundUp(max(n, 1), alignment)
	for {
		found, evicted := v.placeOrEvict(size)
		if evicted == nil {
			return found
		}
		if c.folder != nil && !c.deleteFile(evicted) {
			return spot{}
		}
	}
}

// placeOrEvict gives a spot, or else a segment that it took out of the index, or neither.
func (v *View) placeOrEvict(size int64) (found spot, evicted *segment) {
	c := v.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed || size > c.size {
		v.refused = true
		return spot{}, nil
	}
	if int64(len(c.entries)+len(c.claims)) <= c.maxEntries {
		found, ok := v.place(size)
		if ok {
			found.segment.usedBy(v)
			found.segment.pins++
			return found, nil
		}
	}
	evicted = c.evictIdlest()
	v.refused = v.refused || evicted == nil
	return spot{}, evicted
}

// evictIdlest forgets the segment that has been idle longest, if any is idle. Its file counts until it is deleted.
func (c *Cache) evictIdlest() *segment {
	now := c.now()
	if now.Before(c.nextEviction) {
		return nil
	}
	var idlest *segment
	since := now.Add(-idleAfter)
	for s := range c.segments {
		last := s.lastUsed()
		if s.pins == 0 && last.Before(since) {
			idlest = s
			since = last
		}
	}
	if idlest == nil {
		c.nextEviction = now.Add(time.Second)
		return nil
	}
	entries := len(c.entries)
	charged := idlest.charged
	c.forget(idlest)
	c.stats.Evictions += int64(entries - len(c.entries))
	if c.folder != nil {
		idlest.charge(charged)
	}
	return idlest
}

// deleteFile ends the eviction of a segment on disk. If that fails, the room stays taken.
func (c *Cache) deleteFile(evicted *segment) bool {
	deleted := c.folder.remove(evicted.name)
	c.mu.Lock()
	defer c.mu.Unlock()
	if deleted {
		evicted.charge(-evicted.charged)
	} else {
		c.pausedUntil = c.now().Add(retryAfter)
	}
	return deleted
}
