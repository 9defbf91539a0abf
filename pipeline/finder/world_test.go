package finder

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/keep"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/storage"
)

type world struct {
	t      *testing.T
	data   string
	lister *listing.Lister
}

func newWorld(t *testing.T) *world {
	w := &world{t: t, data: t.TempDir()}
	tree, err := storage.Open([]string{w.data}, storage.Options{Files: limit.Defaults().Files})
	w.must(err)
	t.Cleanup(func() { tree.Close() })
	store := keep.NewStore(64 << 20)
	t.Cleanup(store.Close)
	w.lister = listing.New(tree, store, limit.Defaults().Files)
	return w
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) write(name string, data []byte) {
	path := filepath.Join(w.data, name)
	w.must(os.MkdirAll(filepath.Dir(path), 0o755))
	w.must(os.WriteFile(path, data, 0o644))
}

func (w *world) refusal(err error, code, part string) fault.Error {
	w.t.Helper()
	if err == nil || fault.From(err).Code != code || fault.From(err).Hint == "" ||
		!strings.Contains(err.Error(), part) {
		w.t.Fatalf("expected %s with a hint and %q, got %v", code, part, err)
	}
	return *fault.From(err)
}
