package keep

import (
	"container/list"
	"context"
	"sync"
	"time"

	"batchwell/pipeline/fault"
)

// Map builds each key's value once, while other callers wait, and keeps it until its room is needed.
type Map[K comparable, V any] struct {
	store   *Store
	entries map[K]*entry
}

// NewMap makes a map whose values are charged to a store.
func NewMap[K comparable, V any](store *Store) *Map[K, V] {
	return &Map[K, V]{store: store, entries: map[K]*entry{}}
}

// Builder makes a value. Its context ends only with the store, so the work outlives its callers.
type Builder[V any] func(ctx context.Context, b *Build) (V, error)

type entry struct {
	Build
	// done is closed once value or err is set.
	done  chan struct{}
	value any
	err   error

	// These belong to Store.mu. The build itself is a user.
	users     int
	idleAt    *list.Element
	idleSince time.Time
	// remove takes the entry out of its map, and is nil once it has.
	remove func()
}

func (e *entry) unlist() {
	if e.remove != nil {
		e.remove()
		e.remove = nil
	}
}

// Get holds the key's value, which build makes in the background if need be. If ctx's deadline comes
// first, the error has the code "indexing" and the progress. A failure is kept until a caller has had it.
func (m *Map[K, V]) Get(ctx context.Context, key K, build Builder[V]) (*Hold[V], error) {
	e := m.join(key, build, AsOf(ctx))
	hold := &Hold[V]{store: m.store, entry: e}
	if !await(ctx, e) {
		hold.Release()
		return nil, e.unfinished(ctx)
	}
	if e.err != nil {
		hold.Discard()
		return nil, e.err
	}
	hold.Value, _ = e.value.(V)
	return hold, nil
}

func await(ctx context.Context, e *entry) (finished bool) {
	if outer, nested := ctx.Value(buildKey{}).(*Build); nested {
		outer.awaited.Store(&e.Build)
		defer outer.awaited.Store(nil)
	}
	select {
	case <-e.done:
	case <-ctx.Done():
	}
	return e.finished()
}

func (e *entry) finished() bool {
	select {
	case <-e.done:
		return true
	default:
		return false
	}
}

func (m *Map[K, V]) join(key K, build Builder[V], asOf time.Time) *entry {
	s := m.store
	s.mu.Lock()
	defer s.mu.Unlock()
	e := m.entries[key]
	if e == nil {
		e = &entry{done: make(chan struct{}), users: 1, remove: func() { delete(m.entries, key) }}
		e.Account = s.NewAccount()
		m.entries[key] = e
		s.building.Go(func() { m.run(e, build, asOf) })
	}
	if e.idleAt != nil {
		s.idle.Remove(e.idleAt)
		e.idleAt = nil
	}
	e.users++
	return e
}

func (m *Map[K, V]) run(e *entry, build Builder[V], asOf time.Time) {
	ctx := context.WithValue(WithAsOf(m.store.ctx, asOf), buildKey{}, &e.Build)
	e.err = fault.Contain(func() (err error) {
		e.value, err = build(ctx, &e.Build)
		return err
	})
	if e.err != nil {
		e.close()
	}
	// Leaving first means that a caller's Release is the last, and takes effect at once.
	m.store.leave(e, false)
	close(e.done)
}

// Count gives the number of values being built, and of those built that someone holds.
func (m *Map[K, V]) Count() (building, held int) {
	m.store.mu.Lock()
	defer m.store.mu.Unlock()
	for _, e := range m.entries {
		switch {
		case !e.finished():
			building++
		case e.users > 0:
			held++
		}
	}
	return building, held
}

// Hold keeps a value from being evicted until its first Release or Discard.
type Hold[V any] struct {
	Value V

	store *Store
	entry *entry
	ended sync.Once
}

// Release ends the hold. The value stays for the next caller.
func (h *Hold[V]) Release() { h.ended.Do(func() { h.store.leave(h.entry, false) }) }

// Discard ends the hold on a value that is out of date. The next Get builds
// another, and this one is closed when its last holder has left.
func (h *Hold[V]) Discard() { h.ended.Do(func() { h.store.leave(h.entry, true) }) }

func (s *Store) leave(e *entry, discard bool) {
	s.mu.Lock()
	if discard {
		e.unlist()
	}
	e.users--
	unused := e.users == 0
	listed := e.remove != nil
	if unused && listed {
		e.idleAt = s.idle.PushBack(e)
		e.idleSince = time.Now()
	}
	s.mu.Unlock()
	if unused && !listed {
		e.close()
	}
}
