package storage_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"batchwell/pipeline/storage"
	"batchwell/pipeline/storage/storagetest"
)

// shelf is a store behind a handler, and the keys that it should have.
type shelf struct {
	*testing.T
	store *storagetest.Store
	tree  *storage.Tree
	keys  map[string]bool
}

func newShelf(t *testing.T, alter func(*http.Request)) *shelf {
	s := &shelf{T: t, store: storagetest.New(t), keys: map[string]bool{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = r.ParseForm()
		alter(r)
		s.store.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	var err error
	s.tree, err = storage.Open([]string{"d=s3://bucket"}, storage.Options{Endpoint: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.tree.Close() })
	s.put("%04d", 0, 4000)
	s.expectListed()
	return s
}

func (s *shelf) put(format string, from, to int) {
	for i := from; i < to; i++ {
		s.store.Put("f/"+fmt.Sprintf(format, i), nil)
		s.keys[fmt.Sprintf(format, i)] = true
	}
}

func (s *shelf) delete(from, to int) {
	for i := from; i < to; i++ {
		s.store.Delete(fmt.Sprintf("f/%04d", i))
		delete(s.keys, fmt.Sprintf("%04d", i))
	}
}

func (s *shelf) expectListed() {
	s.Helper()
	table := s.tree.NewTable(freeMeter{})
	rows, err := table.List(s.Context(), "d/f")
	var names []string
	for _, row := range rows {
		names = append(names, table.Name(row))
	}
	if err != nil || !slices.Equal(names, slices.Sorted(maps.Keys(s.keys))) {
		s.Errorf("listed %d of %d names (%v)", len(names), len(s.keys), err)
	}
}

type freeMeter struct{}

func (freeMeter) Charge(string, int64) error  { return nil }
func (freeMeter) Report(int64, int64, string) {}

func TestASecondListingAsksForAllItsPagesAtOnce(t *testing.T) {
	s := newShelf(t, func(*http.Request) {})
	const pages = 5
	var asked sync.WaitGroup
	asked.Add(pages)
	s.store.Pages.Store(0)
	s.store.BeforePage = func() {
		asked.Done()
		asked.Wait()
	}
	s.expectListed()
	if s.store.Pages.Load() != pages {
		t.Errorf("asked for %d pages", s.store.Pages.Load())
	}
}

func TestASecondListingHasEachKeyOnceWhateverChanged(t *testing.T) {
	changes := map[string]func(*shelf){
		"nothing":          func(*shelf) {},
		"a few added":      func(s *shelf) { s.put("%04d+", 890, 910) },
		"many added":       func(s *shelf) { s.put("%04d+", 500, 2500) },
		"added at the end": func(s *shelf) { s.put("%04d", 4000, 5500) },
		"a mark deleted":   func(s *shelf) { s.delete(899, 900) },
		"many deleted":     func(s *shelf) { s.delete(700, 2900) },
		"the end deleted":  func(s *shelf) { s.delete(1900, 4000) },
		"a folder among them": func(s *shelf) {
			s.store.Put("f/1850+/a", nil)
			s.keys["1850+"] = true
		},
	}
	stores := map[string]func(*http.Request){
		"sound":               func(*http.Request) {},
		"ignores start-after": func(r *http.Request) { r.Form.Del("start-after") },
		"small pages":         func(r *http.Request) { r.Form.Set("max-keys", "600") },
		"starts too late": func(r *http.Request) {
			if r.Form.Has("start-after") {
				r.Form.Set("start-after", "f/3000")
			}
		},
	}
	for what, change := range changes {
		for kind, alter := range stores {
			t.Run(what+", "+kind, func(t *testing.T) {
				s := newShelf(t, alter)
				change(s)
				s.expectListed()
			})
		}
	}
}
