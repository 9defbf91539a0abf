package listing

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"batchwell/pipeline/keep"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/storage"
)

type world struct {
	*testing.T
	dir    string
	store  *keep.Store
	lister *Lister
}

func newWorld(t *testing.T, memory int64, names ...string) *world {
	dir := t.TempDir()
	tree, err := storage.Open([]string{dir}, storage.Options{})
	w := worldOn(t, tree, memory)
	w.must(err)
	t.Cleanup(func() { tree.Close() })
	w.dir = dir
	for _, name := range names {
		w.write(name, "")
	}
	return w
}

// worldOn checks at the end that all memory is given back.
func worldOn(t *testing.T, tree *storage.Tree, memory int64) *world {
	store := keep.NewStore(memory)
	t.Cleanup(func() {
		store.Close()
		if store.Used() != 0 {
			t.Errorf("%d bytes were not given back", store.Used())
		}
	})
	return &world{T: t, store: store, lister: New(tree, store, limit.Defaults().Files)}
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// write makes a symlink for a name like "a -> b".
func (w *world) write(name, content string) {
	name, target, isLink := strings.Cut(name, " -> ")
	path := filepath.Join(w.dir, name)
	w.must(os.MkdirAll(filepath.Dir(path), 0o755))
	if isLink {
		w.must(os.Symlink(target, path))
	} else {
		w.must(os.WriteFile(path, []byte(content), 0o644))
	}
}

// manyImages has more images than are checked at each opening, the first being d/0/0.jpg.
func manyImages() []string {
	names := make([]string, 2*fewImages)
	for i := range names {
		names[i] = fmt.Sprintf("d/%d/%d.jpg", i%4, i)
	}
	return names
}

func (w *world) selection(patterns ...string) *Selection {
	w.Helper()
	s, err := w.lister.Select(w.Context(), patterns)
	w.must(err)
	w.Cleanup(s.Release)
	return s
}
