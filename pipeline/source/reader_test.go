package source

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
	"batchwell/pipeline/source/example"
	"batchwell/pipeline/source/tfrecord"
)

func TestAnyOrderReadsTheSameWhateverIsInMemory(t *testing.T) {
	w := newWorld(t)
	w.write("a", slices.Concat(numbered(0, 3000, 150), numbered(3000, 9, 40_000)))
	w.write("b", nil)
	w.write("c", numbered(3009, 20, 30_000))
	w.write("d", withGzip(numbered(3029, 3000, 100)))
	for _, blocks := range []*memory.Budget{nil, memory.NewBudget(600 << 10), memory.NewBudget(64 << 20)} {
		for _, restart := range []func(){w.pageIndexes, func() { w.config.IndexMemory = memory.NewBudget(1 << 20); w.restart() }} {
			w.config.BlockMemory = blocks
			restart()
			d := w.open("*")
			rapid.Check(t, func(t *rapid.T) {
				var records []int64
				for _, first := range rapid.SliceOfN(rapid.OneOf(rapid.Int64Range(0, 6028), rapid.Int64Range(2990, 3040)), 0, 12).Draw(t, "runs") {
					records = append(records, upTo(min(first+rapid.Int64Range(1, 50).Draw(t, "run"), 6029))[first:]...)
				}
				w.expectIDs(d, records...)
			})
			if d.Close(); w.config.IndexMemory.Used() != 0 || blocks != nil && blocks.Used() != 0 {
				t.Error("a closed dataset holds memory")
			}
		}
	}
}

func TestReadersShareBlocks(t *testing.T) {
	w := newWorld(t)
	file := numbered(0, 8000, 100)
	w.write("a", file)
	var readers sync.WaitGroup
	for range 4 {
		d := w.open("a")
		readers.Go(func() { w.expectIDs(d, upTo(8000)...) })
	}
	readers.Wait()
	if used := w.config.BlockMemory.Used(); used < int64(len(file)) || used > int64(len(file))*101/100 {
		t.Errorf("%d bytes of blocks for a file of %d", used, len(file))
	}
}

func TestOnlyIdleBlocksMakeRoom(t *testing.T) {
	w := newWorld(t)
	w.config.BlockMemory = memory.NewBudget(100 << 10)
	w.restart()
	now := time.Hour
	w.library.clock = func() time.Duration { return now }
	w.write("a", numbered(0, 500, 100))
	w.write("b", numbered(0, 500, 100))
	a, b := w.open("a"), w.open("b")
	w.expectIDs(a, 1)
	for _, pause := range []time.Duration{time.Minute, idleAfter} {
		now += pause
		w.expectIDs(b, 1)
		if taken := b.files[0].blocks.held > 0; taken != (pause == idleAfter) || taken == (a.files[0].blocks.held > 0) {
			t.Errorf("after %v the blocks were taken: %v", pause, taken)
		}
	}
	w.expectIDs(a, 1)
}

func TestAChangeUnderAReaderIsAnError(t *testing.T) {
	for name, file := range map[string][]byte{"blocks": numbered(0, 9, 9), "large": numbered(0, 9, 9000), "copy": withGzip(numbered(0, 9, 9000))} {
		for _, change := range []func(string) error{os.Remove, func(path string) error { return os.Truncate(path, 100) }} {
			w := newWorld(t)
			w.write("a", file)
			r := w.reader(w.open("a"), "id")
			w.must(r.Load(t.Context(), []int64{0}, memory.Heap{}))
			w.must(change(filepath.Join(w.data, "a")))
			if err := r.Load(t.Context(), []int64{0}, memory.Heap{}); err == nil || fault.From(err).Kind != fault.Changed {
				t.Errorf("%s: got %v", name, err)
			}
		}
	}
}

func TestLargeRecordsAreReadIntoTheAllocatorsBuffer(t *testing.T) {
	w := newWorld(t)
	w.write("a", numbered(0, 5, 50_000))
	r, buffer := w.reader(w.open("a"), "pad"), &reusedBuffer{}
	w.must(r.Load(t.Context(), []int64{3}, buffer))
	values, err := r.Parse(0)
	w.must(err)
	if (*buffer)[25_000] = 1; !slices.Contains(values[0].Bytes[0], 1) || len(*buffer) > 50_100 {
		t.Error("the value is not a view of the buffer")
	}
	w.refusal(r.Load(t.Context(), []int64{5}, buffer), "no_such_record")
}

func TestSteadyReadingDoesNotAllocatePerRecord(t *testing.T) {
	w := newWorld(t)
	w.write("a", numbered(0, 500, 10))
	r, records := w.reader(w.open("a"), "id", "pad"), upTo(500)
	if allocations := testing.AllocsPerRun(5, func() { loadAndParse(t, r, records, memory.Heap{}) }); allocations > 4 {
		t.Errorf("%v allocations for 500 records", allocations)
	}
}

func TestIdentities(t *testing.T) {
	identities := func(file []byte) (fingerprint, origin [16]byte) {
		w := newWorld(t)
		w.write("first", numbered(0, 2, 0))
		w.write("second", file)
		d := w.open("*")
		origin, position := d.Origin(3)
		if position != 1 {
			t.Error("position", position)
		}
		return d.Fingerprint(), origin
	}
	fingerprint, origin := identities(numbered(0, 100, 3000))
	if copied, elsewhere := identities(numbered(0, 100, 3000)); copied != fingerprint || elsewhere == origin {
		t.Error("a copy must have the same fingerprint and another origin")
	}
	if edited, _ := identities(slices.Concat(numbered(0, 99, 3000), numbered(0, 1, 3000))); edited == fingerprint {
		t.Error("another last record gives the same fingerprint")
	}
}

func loadAndParse(t testing.TB, r record.Reader, records []int64, alloc memory.Allocator) {
	if err := r.Load(t.Context(), records, alloc); err != nil {
		t.Fatal(err)
	}
	for i := range records {
		if _, err := r.Parse(i); err != nil {
			t.Fatal(err)
		}
	}
}

func BenchmarkShuffledTokens(b *testing.B) {
	const records, batch = 1 << 18, 256
	for _, files := range []int{1, 64} {
		w, dice := newWorld(b), rand.New(rand.NewPCG(1, 1))
		for i := range files {
			var file []byte
			for range records / files {
				ids := make([]int64, 16+dice.IntN(240))
				for k := range ids {
					ids[k] = dice.Int64N(32000)
				}
				file = tfrecord.Append(file, example.Marshal(map[string]any{"ids": ids, "label": []int64{1}}))
			}
			w.write(fmt.Sprint(i), file)
		}
		r, order := w.reader(w.open("*"), "ids", "label"), upTo(records)
		dice.Shuffle(records, func(i, j int) { order[i], order[j] = order[j], order[i] })
		loadAndParse(b, r, order[:16*batch], memory.Heap{})
		b.Run(fmt.Sprint(files, " files"), func(b *testing.B) {
			for n := 0; n < b.N; n += batch {
				loadAndParse(b, r, order[n%records:][:batch], memory.Heap{})
			}
		})
	}
}

func BenchmarkSequentialLoad(b *testing.B) {
	const records, batch = 1 << 18, 1024
	w := newWorld(b)
	w.write("a", slices.Repeat(tfrecord.Append(nil, []byte("12345678")), records))
	r, order := w.reader(w.open("a")), upTo(records)
	b.ResetTimer()
	for n := 0; n < b.N; n += batch {
		w.must(r.Load(b.Context(), order[n%records:][:batch], memory.Heap{}))
	}
}
