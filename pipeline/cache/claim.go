package cache

import "batchwell/pipeline/memory"

// Claim is one goroutine's right to make an entry. It ends with Commit, Abandon
// or a Reserve that finds no room.
type Claim struct {
	view  *View
	key   Key
	alloc memory.Allocator
	ended chan struct{}
	over  bool
	spot  spot
	data  []byte
}

// Reserve, called once, returns the n bytes to fill, or nil if there is no room.
func (cl *Claim) Reserve(n int) []byte {
	c := cl.view.cache
	cl.spot = cl.view.allocate(int64(n))
	s := cl.spot.segment
	switch {
	case s == nil:
	case c.folder == nil:
		end := cl.spot.offset + int64(n)
		cl.data = s.memory[cl.spot.offset:end:end]
	default:
		data, err := cl.alloc.Alloc(n)
		if err == nil {
			cl.data = data
		}
	}
	if cl.data == nil {
		cl.Abandon()
	}
	return cl.data
}

// Commit publishes the reserved bytes and returns them as an entry to release.
// If the disk will not take them, only the caller gets that entry.
func (cl *Claim) Commit(meta [16]byte) *Entry {
	c := cl.view.cache
	stored := &Entry{Meta: meta, key: cl.key, spot: cl.spot, length: int64(len(cl.data))}
	result := stored
	var err error
	if c.folder == nil {
		stored.Data = cl.data
	} else {
		result = &Entry{Data: cl.data, Meta: meta}
		err = c.folder.write(stored, cl.data)
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil {
		c.pausedUntil = c.now().Add(retryAfter)
		cl.view.freed = append(cl.view.freed, cl.spot)
	} else if !c.closed {
		c.insert(stored)
		cl.spot.segment.usedBy(cl.view).mark(stored, true)
	}
	if result != stored {
		cl.spot.segment.unpin()
	}
	cl.end()
	return result
}

// Store is Reserve and Commit for bytes that are at hand. It gives nil if there is no room.
func (cl *Claim) Store(data []byte, meta [16]byte) *Entry {
	room := cl.Reserve(len(data))
	if room == nil {
		return nil
	}
	copy(room, data)
	return cl.Commit(meta)
}

// Abandon lets another fetch of the key try. It does nothing to a claim that has ended.
func (cl *Claim) Abandon() {
	if cl.over {
		return
	}
	c := cl.view.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	if cl.spot.segment != nil {
		cl.view.freed = append(cl.view.freed, cl.spot)
		cl.spot.segment.unpin()
	}
	cl.end()
}

func (cl *Claim) end() {
	cl.over = true
	delete(cl.view.cache.claims, cl.key)
	close(cl.ended)
}
