package derived

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"batchwell/pipeline/limit"
	"batchwell/pipeline/state"
	"batchwell/pipeline/storage"
)

var key = NewKey("test", 1)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func newStore(t *testing.T, path string) *Store {
	dir := state.Open(path, limit.Defaults().Inflated)
	t.Cleanup(dir.Close)
	return New(dir)
}

func noise(size int) []byte {
	content := make([]byte, size)
	must(rand.NewChaCha8([32]byte{}).Read(content))
	return content
}

func writing(content []byte, calls *atomic.Int64) WriteFunc {
	return func(_ context.Context, dst io.Writer) error {
		calls.Add(1)
		_, err := dst.Write(content)
		return err
	}
}

var damages = map[string]func(stored []byte) []byte{
	"a byte":       func(b []byte) []byte { b[len(b)/2] ^= 1; return b },
	"a cut page":   func(b []byte) []byte { return b[:len(b)-7] },
	"a lost page":  func(b []byte) []byte { return b[:2*pageSize] },
	"nothing left": func([]byte) []byte { return nil },
	"zeros":        func(b []byte) []byte { return make([]byte, len(b)) },
	"swapped pages": func(b []byte) []byte {
		return slices.Concat(b[pageSize:2*pageSize], b[:pageSize], b[2*pageSize:])
	},
}

func damage(path string, change func([]byte) []byte) {
	check(os.WriteFile(path, change(must(os.ReadFile(path))), 0o600))
}

func TestKeysTellTheirPartsApart(t *testing.T) {
	keys := map[Key]bool{
		NewKey("a", 1): true, NewKey("a", 2): true, NewKey("b", 1): true, NewKey("a", 1, ""): true,
		NewKey("a", 1, "bc"): true, NewKey("a", 1, "b", "c"): true, NewKey("ab", 1, "c"): true,
	}
	if len(keys) != 7 {
		t.Errorf("%d distinct keys", len(keys))
	}
}

func TestWhatIsSavedLoadsAfterARestart(t *testing.T) {
	path := t.TempDir()
	for _, size := range []int{0, 1, pageContent - 1, pageContent, pageContent + 1, 300_000} {
		content := noise(size)
		newStore(t, path).Save(key, content[:size/2], content[size/2:])
		if got, ok := newStore(t, path).Load(key); !ok || !bytes.Equal(got, content) {
			t.Errorf("%d bytes: loaded %d, %v", size, len(got), ok)
		}
	}
}

func TestDamageIsAMiss(t *testing.T) {
	for name, change := range damages {
		path := t.TempDir()
		store := newStore(t, path)
		store.Save(key, noise(5000))
		damage(filepath.Join(path, "index", key.String()), change)
		if _, ok := store.Load(key); ok {
			t.Errorf("%s: loaded", name)
		}
	}
}

func TestWithoutAFolderAllIsAMiss(t *testing.T) {
	store := newStore(t, "")
	store.Save(key, noise(10))
	if _, ok := store.Load(key); ok {
		t.Error("loaded")
	}
}

func TestAnyRangesReadAsWritten(t *testing.T) {
	content := noise(400 * pageContent)
	file := must(newStore(t, t.TempDir()).Copy(t.Context(), key, writing(content, new(atomic.Int64))))
	defer file.Release()
	random := rand.New(rand.NewPCG(1, 2))
	ranges := []storage.Range{{Dst: make([]byte, len(content))}}
	for range 500 {
		offset := random.IntN(len(content))
		size := min(random.IntN(3*pageSize), len(content)-offset)
		ranges = append(ranges, storage.Range{Offset: int64(offset), Dst: make([]byte, size)})
	}
	check(file.Read(t.Context(), ranges...))
	for _, r := range ranges {
		if !bytes.HasPrefix(content[r.Offset:], r.Dst) {
			t.Fatalf("wrong bytes at %d", r.Offset)
		}
	}
}

func TestADamagedCopyIsMadeAgainOnce(t *testing.T) {
	content := noise(5000)
	for name, change := range damages {
		path := t.TempDir()
		var calls atomic.Int64
		open := func() *File { return must(newStore(t, path).Copy(t.Context(), key, writing(content, &calls))) }
		expectWhole := func(file *File) {
			got, err := io.ReadAll(must(file.Sequential(t.Context())))
			if err != nil || !bytes.Equal(got, content) {
				t.Errorf("%s: read %d bytes, %v", name, len(got), err)
			}
		}
		first := open()
		damage(filepath.Join(path, "copies", key.String()), change)
		var readers sync.WaitGroup
		for range 4 {
			readers.Go(func() { expectWhole(first) })
		}
		readers.Wait()
		damage(filepath.Join(path, "copies", key.String()), change)
		expectWhole(open())
		expectWhole(first)
		if calls.Load() != 3 {
			t.Errorf("%s: made %d times", name, calls.Load())
		}
	}
}

func TestAFailureToMakeItAgainIsTheError(t *testing.T) {
	path := t.TempDir()
	var failure error
	file := must(newStore(t, path).Copy(t.Context(), key, func(_ context.Context, dst io.Writer) error {
		must(dst.Write(noise(5000)))
		return failure
	}))
	failure = errors.New("the original changed")
	check(os.RemoveAll(path))
	if err := file.Read(t.Context(), storage.Range{Dst: make([]byte, 1)}); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
}
