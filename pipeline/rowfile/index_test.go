package rowfile_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/format/formattest"
	"batchwell/pipeline/format/tfrecord"
	"batchwell/pipeline/record"
	"batchwell/pipeline/rowfile"
	"batchwell/pipeline/spec"
	"batchwell/testdata/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

// countingFormat counts the files that are indexed, and holds up the one named "slow" until resume closes.
type countingFormat struct {
	tfrecord.Format
	count  atomic.Int64
	resume chan struct{}
}

func (c *countingFormat) Open(ctx context.Context, r *format.Request) (record.Source, error) {
	return rowfile.Open(ctx, r, c)
}

func (c *countingFormat) Index(ctx context.Context, x *rowfile.Indexer) error {
	c.count.Add(1)
	if x.Info.Path == "slow" {
		<-c.resume
	}
	return c.Format.Index(ctx, x)
}

func countingWorld(t *testing.T) (*formattest.World, *countingFormat) {
	w := formattest.NewWorld(t)
	counter := &countingFormat{resume: make(chan struct{})}
	w.Formats = []format.Format{counter}
	w.Restart()
	return w, counter
}

func stored(w *formattest.World, shelf string) []string {
	paths, err := filepath.Glob(filepath.Join(w.State, shelf, "*"))
	w.Must(err)
	return paths
}

// restartWith limits the memory. With 16 KiB, an index of 2,000 rows is read from the state folder.
func restartWith(w *formattest.World, memory int64) {
	w.Memory = memory
	w.Restart()
}

func TestEachFileIsIndexedOnce(t *testing.T) {
	w, indexed := countingWorld(t)
	for i := range int64(4) {
		w.Write(fmt.Sprint(i), formattest.Numbered(i*1000, 1000, 0))
	}
	var ranks sync.WaitGroup
	for _, pattern := range slices.Repeat([]string{"*", "[01]"}, 4) {
		ranks.Go(func() {
			if _, err := w.TryOpen("", nil, pattern); err != nil {
				t.Error(err)
			}
		})
	}
	ranks.Wait()
	w.Restart()
	w.ExpectIDs(w.Open("*"), 3999, 0, 1000)
	if indexed.count.Load() != 4 {
		t.Errorf("%d passes over 4 files", indexed.count.Load())
	}
	if info, err := os.Stat(stored(w, "index")[0]); err != nil || info.Size() > 13*1000 {
		t.Errorf("the index of 1,000 records is %v, %v", info, err)
	}
}

func TestIndexingOutlivesItsFirstCaller(t *testing.T) {
	w, indexed := countingWorld(t)
	file := formattest.Numbered(0, 10, 0)
	w.Write("quick", file)
	w.Write("slow", formattest.Numbered(10, 10, 0))
	selection, err := w.Select("*")
	w.Must(err)
	want := fault.Progress{Done: int64(len(file)), Total: 2 * int64(len(file)), Unit: "bytes"}
	var got fault.Progress
	for tries := 0; got != want && tries < 1000; tries++ {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		_, err := w.Library.Open(ctx, selection, &spec.Spec{})
		cancel()
		got = *w.Refusal(err, "indexing").Progress
	}
	close(indexed.resume)
	w.ExpectIDs(w.Open("*"), 19)
	if got != want || indexed.count.Load() != 2 {
		t.Errorf("progress %v, after %d passes", got, indexed.count.Load())
	}
}

func TestAChangedFileIsIndexedAgain(t *testing.T) {
	w := formattest.NewWorld(t)
	for count := range int64(3) {
		w.Write("a", formattest.Numbered(0, count+1, 0))
		if d := w.Open("a"); d.Len() != count+1 {
			t.Fatal(d.Len())
		}
	}
}

func TestDamagedIndexesAndCopiesAreMadeAgain(t *testing.T) {
	damages := map[string]func([]byte) []byte{
		"middle":  func(b []byte) []byte { b[len(b)/2]++; return b },
		"end":     func(b []byte) []byte { b[len(b)-30]++; return b },
		"cut":     func(b []byte) []byte { return b[:len(b)/2] },
		"emptied": func([]byte) []byte { return nil },
	}
	w := formattest.NewWorld(t)
	w.Write("a", formattest.WithGzip(formattest.Numbered(0, 2000, 0)))
	for _, memory := range []int64{16 << 10, 1 << 20} {
		for _, shelf := range []string{"index", "copies"} {
			for name, damage := range damages {
				restartWith(w, memory)
				before := w.Open("a")
				path := stored(w, shelf)[0]
				sound, err := os.ReadFile(path)
				w.Must(err)
				w.Must(os.WriteFile(path, damage(slices.Clone(sound)), 0o600))
				w.ExpectIDs(before, formattest.UpTo(2000)...)
				w.Must(os.WriteFile(path, damage(slices.Clone(sound)), 0o600))
				w.Restart()
				w.ExpectIDs(w.Open("a"), formattest.UpTo(2000)...)
				if now, err := os.ReadFile(path); err != nil || !bytes.Equal(now, sound) {
					t.Errorf("%s, %s: not made again: %v", shelf, name, err)
				}
			}
		}
	}
}

func TestAnUnwritableStateFolderMeansMemory(t *testing.T) {
	w := formattest.NewWorld(t)
	w.Write("a", formattest.Numbered(0, 5000, 0))
	w.State = filepath.Join(w.Data, "a", "state")
	w.Restart()
	w.ExpectIDs(w.Open("a"), 4999, 0)
	restartWith(w, 16<<10)
	_, err := w.TryOpen("", nil, "a")
	w.Refusal(err, "memory_limit", "--state-dir")
	expectNoMemoryHeld(w)
}

func expectNoMemoryHeld(w *formattest.World) {
	w.T.Helper()
	w.Config.Keep.Sweep(0)
	if used := w.Config.Keep.Used(); used != 0 {
		w.T.Errorf("%d bytes are still held", used)
	}
}

func TestManySmallFilesShareIndexesAndTakeLittleMemory(t *testing.T) {
	const files = 1000
	w, indexed := countingWorld(t)
	for i := range int64(files) {
		w.Write(fmt.Sprintf("%04d", i), formattest.Numbered(2*i, 2, 0))
	}
	for range 2 {
		restartWith(w, files*1600)
		w.ExpectIDs(w.Open("*"), formattest.UpTo(2*files)...)
	}
	if count := len(stored(w, "index")); count > files/50 || indexed.count.Load() != files {
		t.Errorf("%d indexes, after %d passes", count, indexed.count.Load())
	}
	w.Write("0500", slices.Concat(formattest.Numbered(1000, 1, 0), []byte("cut")))
	w.Restart()
	_, err := w.TryOpen("", nil, "*")
	w.Refusal(err, "truncated_file", `file "0500", record 1001`)
	if again := indexed.count.Load() - files; again > files/2 {
		t.Errorf("one changed file cost %d passes", again)
	}
}

func TestIdleCopiesMakeRoom(t *testing.T) {
	w := formattest.NewWorld(t)
	w.Config.Limits.Inflated.Max = 30_000
	w.Restart()
	for _, name := range []string{"a", "b"} {
		w.Write(name, formattest.WithGzip(formattest.Numbered(0, 2, 10_000)))
		d := w.Open(name)
		w.ExpectIDs(d, 1)
		d.Close()
	}
}
