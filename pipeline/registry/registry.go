// Package registry remembers specs by id, across restarts. Specs stay in the
// state folder; memory holds a short summary of each.
package registry

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"sync"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/state"
)

// Status is what came of opening a spec. With neither field set, it is not known yet.
type Status struct {
	Records *int64
	Failure *fault.Error
}

// Entry summarises a registered spec.
type Entry struct {
	ID string
	// Files has the spec's first patterns, to tell it from others in a list.
	Files []string
	// Size is the length of the spec's JSON.
	Size int64
	Status

	// held is the JSON of a spec that is not stored.
	held []byte
}

// Registry is safe for concurrent use.
type Registry struct {
	dir *state.Dir
	max limit.Limit

	// changing orders the changes, whose writes to disk must not hold up readers.
	changing sync.Mutex
	mu       sync.RWMutex
	entries  map[string]Entry
}

// Open loads what dir holds. It leaves out each entry that cannot be read, and says why.
func Open(dir *state.Dir, max limit.Limit) (r *Registry, problems []error) {
	r = &Registry{dir: dir, max: max, entries: map[string]Entry{}}
	ids, err := dir.List(folder)
	if err != nil {
		problems = append(problems, err)
	}
	for _, id := range ids {
		file, err := r.read(id)
		if err != nil {
			problems = append(problems, err)
			continue
		}
		status := Status{Records: file.Records}
		r.entries[id] = Entry{ID: id, Files: file.Files, Size: int64(len(file.Spec)), Status: status}
	}
	return r, problems
}

// Len counts the entries.
func (r *Registry) Len() int {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return len(r.entries)
}

// List gives all entries, sorted by id.
func (r *Registry) List() []Entry {
	r.mu.RLock()
	entries := slices.Collect(maps.Values(r.entries))
	r.mu.RUnlock()
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Compare(a.ID, b.ID) })
	return entries
}

// Get finds an entry.
func (r *Registry) Get(id string) (Entry, error) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	entry, ok := r.entries[id]
	if !ok {
		return entry, unknown(id)
	}
	return entry, nil
}

// JSON gives an entry's spec.
func (r *Registry) JSON(entry Entry) ([]byte, error) {
	if entry.held != nil {
		return entry.held, nil
	}
	file, err := r.read(entry.ID)
	return file.Spec, err
}

// CheckRoom refuses an id that Add would have no room for.
func (r *Registry) CheckRoom(id string) error {
	r.mu.RLock()
	defer r.mu.RUnlock()
	if _, known := r.entries[id]; known || int64(len(r.entries)) < r.max.Max {
		return nil
	}
	return r.max.Exceeded().WithHint("delete a dataset, stream through POST /v1/batches, which registers nothing, "+
		"or start the server with a higher --%s", r.max.Flag)
}

// Add stores a spec and says whether it is new. records is nil if it has not been opened yet.
func (r *Registry) Add(s *spec.Spec, records *int64) (created bool, err error) {
	entry, content, err := summarise(s, records)
	if err != nil {
		return false, err
	}
	r.changing.Lock()
	defer r.changing.Unlock()
	if err := r.CheckRoom(entry.ID); err != nil {
		return false, err
	}
	previous, err := r.Get(entry.ID)
	created = err != nil
	entry.held = previous.held
	if entry.held == nil {
		if err := r.write(entry, content); err != nil {
			return false, err
		}
	}
	r.set(entry)
	return created, nil
}

// Hold registers a spec until the process ends, without storing it.
func (r *Registry) Hold(s *spec.Spec) error {
	entry, content, err := summarise(s, nil)
	if err != nil {
		return err
	}
	r.changing.Lock()
	defer r.changing.Unlock()
	entry.held = content
	r.set(entry)
	return nil
}

// Settle notes what came of opening a spec, if it is still registered.
func (r *Registry) Settle(id string, status Status) {
	r.changing.Lock()
	defer r.changing.Unlock()
	r.mu.Lock()
	entry, known := r.entries[id]
	before := entry.Records
	entry.Status = status
	if known {
		r.entries[id] = entry
	}
	r.mu.Unlock()

	if known && entry.held == nil && status.Records != nil && (before == nil || *before != *status.Records) {
		if file, err := r.read(id); err == nil {
			// A count that could not be stored is only found again after a restart.
			_ = r.write(entry, file.Spec)
		}
	}
}

// Remove forgets a spec.
func (r *Registry) Remove(id string) error {
	r.changing.Lock()
	defer r.changing.Unlock()
	if _, err := r.Get(id); err != nil {
		return err
	}
	if err := r.dir.Remove(nameOf(id)); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.entries, id)
	return nil
}

func (r *Registry) set(entry Entry) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.entries[entry.ID] = entry
}

func summarise(s *spec.Spec, records *int64) (Entry, []byte, error) {
	const maxPatterns, maxRunes = 4, 256
	content, err := json.Marshal(s)
	entry := Entry{ID: s.ID(), Size: int64(len(content)), Status: Status{Records: records}}
	patterns := s.Patterns()
	for _, pattern := range patterns[:min(len(patterns), maxPatterns)] {
		runes := []rune(pattern)
		entry.Files = append(entry.Files, string(runes[:min(len(runes), maxRunes)]))
	}
	return entry, content, err
}

func unknown(id string) *fault.Error {
	return fault.New(fault.NotFound, "unknown_dataset", "no dataset %s is registered with this server",
		fault.Quote(id)).
		WithHint("GET /v1/datasets lists the ids; registration is per replica, and POST /v1/batches needs none")
}
