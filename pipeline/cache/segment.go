package cache

import (
	"slices"
	"time"
)

const (
	idleAfter = 5 * time.Minute
	// A view's segments double in size, so a small dataset holds little and a large one few.
	firstSegment   = 1 << 20
	largestSegment = 64 << 20
	// minSegments keeps the unit of eviction a small share of the cache.
	minSegments = 8
	alignment   = 64
)

// segment is a mapping or a file that one view fills from the start, and the
// unit of eviction. Only the pages that it has reached count against the size.
// Everything in this file runs under the cache's lock.
type segment struct {
	cache                  *Cache
	capacity, filled, page int64
	// charged is the segment's part of Stats.Bytes.
	charged int64
	// entries is indexed by slot.
	entries []*Entry
	users   []*user
	// pins counts the claims, and the entries in memory, that are in use.
	pins      int
	forgotten bool

	mapping
	segmentFile
}

// spot is the room for one entry.
type spot struct {
	segment      *segment
	slot         int
	offset, size int64
}

func roundUp(n, unit int64) int64 { return (n + unit - 1) / unit * unit }

func (v *View) place(size int64) (spot, bool) {
	c := v.cache
	v.freed = slices.DeleteFunc(v.freed, func(s spot) bool { return s.segment.forgotten })
	for i, freed := range slices.Backward(v.freed) {
		if size <= freed.size && freed.size <= 2*size {
			v.freed = slices.Delete(v.freed, i, i+1)
			return freed, true
		}
	}
	s := v.open
	if s == nil || s.forgotten || s.filled+size > s.capacity || (c.folder != nil && len(s.entries) == s.slots) {
		s = v.newSegment(size)
		if s == nil {
			return spot{}, false
		}
		v.open = s
		c.segments[s] = struct{}{}
	}
	if c.stats.Bytes+s.cost(size) > c.size {
		return spot{}, false
	}
	found := spot{s, len(s.entries), s.filled, size}
	s.charge(s.cost(size))
	s.filled += size
	s.entries = append(s.entries, nil)
	return found, true
}

// newSegment returns nil unless there is room for the segment with an entry of this size.
func (v *View) newSegment(size int64) *segment {
	c := v.cache
	room := c.size - c.stats.Bytes
	wanted := int64(firstSegment)
	if v.open != nil {
		wanted = 2 * v.open.capacity
	}
	s := &segment{cache: c, page: smallPage}
	s.capacity = max(size, min(wanted, largestSegment, c.size/minSegments, room))
	if c.folder != nil {
		s.slots = slotsFor(s.capacity, size, v.held)
		s.filled = int64(s.slots) * slotSize
		s.capacity += s.filled
	} else if s.capacity >= minHugeSegment && room >= size+2*hugePage {
		s.page = hugePage
	}
	if s.cost(size) > room {
		return nil
	}
	s.capacity = roundUp(s.capacity, s.page)
	if c.folder != nil {
		s.name = newFileName(s.slots)
	} else if s.mapPages(s.capacity, s.page) != nil {
		return nil
	}
	return s
}

// cost is what one more entry would add to the segment's charge.
func (s *segment) cost(size int64) int64 {
	total := roundUp(s.filled+size, s.page)
	if s.cache.folder == nil {
		total += int64(len(s.entries)+1) * entryOverhead
	}
	return total - s.charged
}

func (s *segment) charge(n int64) {
	s.charged += n
	s.cache.stats.Bytes += n
}

func (s *segment) unpin() {
	s.pins--
	if s.pins == 0 && s.forgotten {
		s.unmap()
	}
}

// forget takes a segment out of the index.
func (c *Cache) forget(s *segment) {
	for _, entry := range s.entries {
		if entry != nil && c.entries[entry.key] == entry {
			delete(c.entries, entry.key)
		}
	}
	delete(c.segments, s)
	s.charge(-s.charged)
	s.forgotten = true
	s.entries = nil
	for _, u := range s.users {
		u.leave()
	}
	s.users = nil
	if s.pins == 0 {
		s.unmap()
	}
}
