package api

import (
	"math"
	"sync"

	"batchwell/pipeline"
)

// maxAdvised bounds the datasets that are remembered. Specs need no registering, so there may be any number.
const maxAdvised = 1024

// advised has the ids of the datasets for which the log has said how large a cache they need.
type advised struct {
	mu  sync.Mutex
	ids map[string]bool
}

func (a *advised) add(id string) (isNew bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.ids[id] {
		return false
	}
	if a.ids == nil || len(a.ids) == maxAdvised {
		a.ids = map[string]bool{}
	}
	a.ids[id] = true
	return true
}

// logCache adds to a stream's log line what the cache holds of its dataset, and says once if that is not all.
func (s *Server) logCache(c *call, dataset *pipeline.Dataset) {
	described := dataset.Describe()
	use := described.Cache
	if use == nil {
		return
	}
	share := math.Round(100*use.Share) / 100
	c.note("cache_share", share, "cache_bytes", use.Bytes, "cache_needed_bytes", use.NeededBytes)
	if !use.Full {
		return
	}
	id := described.Spec.ID()
	if s.advised.add(id) {
		s.Log.Warn(use.Advice(), "dataset", id)
	}
}
