package order

import (
	"slices"
	"sync"
)

// recent keeps the last few results of a pure function. Callers that ask for one at once share its making.
type recent[K comparable, V any] struct {
	mu      sync.Mutex
	entries []recentEntry[K, V]
}

type recentEntry[K comparable, V any] struct {
	key   K
	value func() V
}

func (r *recent[K, V]) get(key K, most int, compute func() V) V {
	r.mu.Lock()
	at := slices.IndexFunc(r.entries, func(e recentEntry[K, V]) bool { return e.key == key })
	if at < 0 {
		at = 0
		r.entries = slices.Insert(r.entries[:min(len(r.entries), most-1)], 0, recentEntry[K, V]{key: key})
		r.entries[0].value = sync.OnceValue(compute)
	}
	value := r.entries[at].value
	r.mu.Unlock()
	return value()
}
