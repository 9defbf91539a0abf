package rowfile_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"batchwell/pipeline/example"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/format/formattest"
	"batchwell/pipeline/format/tfrecord"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
)

func TestAnyOrderReadsTheSameWhateverIsInMemory(t *testing.T) {
	w := formattest.NewWorld(t)
	w.Write("a", slices.Concat(formattest.Numbered(0, 3000, 150), formattest.Numbered(3000, 9, 40_000)))
	w.Write("b", nil)
	w.Write("c", formattest.Numbered(3009, 20, 30_000))
	w.Write("d", formattest.WithGzip(formattest.Numbered(3029, 3000, 100)))
	firsts := rapid.SliceOfN(rapid.OneOf(rapid.Int64Range(0, 6028), rapid.Int64Range(2990, 3040)), 0, 12)
	for _, memory := range []int64{16 << 10, 600 << 10, 64 << 20} {
		restartWith(w, memory)
		d := w.Open("*")
		rapid.Check(t, func(t *rapid.T) {
			var records []int64
			for _, first := range firsts.Draw(t, "runs") {
				end := min(first+rapid.Int64Range(1, 50).Draw(t, "run"), 6029)
				records = append(records, formattest.UpTo(end)[first:]...)
			}
			w.ExpectIDs(d, records...)
		})
		d.Close()
		expectNoMemoryHeld(w)
	}
}

func TestRowsAcrossBlocksOfTheIndex(t *testing.T) {
	const rows = 50_000
	w := formattest.NewWorld(t)
	w.Write("a", formattest.Numbered(0, rows, 0))
	backward := formattest.UpTo(rows)
	slices.Reverse(backward)
	w.ExpectIDs(w.Open("a"), backward...)
	w.Restart()
	w.ExpectIDs(w.Open("a"), formattest.UpTo(rows)...)
}

func TestReadersShareBlocks(t *testing.T) {
	w := formattest.NewWorld(t)
	file := formattest.Numbered(0, 8000, 100)
	w.Write("a", file)
	var readers sync.WaitGroup
	for range 4 {
		d := w.Open("a")
		readers.Go(func() { w.ExpectIDs(d, formattest.UpTo(8000)...) })
	}
	readers.Wait()
	if used, want := w.Config.Keep.Used(), int64(len(file)+12*8000); used < want || used > want*101/100 {
		t.Errorf("%d bytes of blocks for a file and index of %d", used, want)
	}
}

func TestOnlyIdleBlocksMakeRoom(t *testing.T) {
	const size = 500 * 100
	w := formattest.NewWorld(t)
	restartWith(w, 2*size+size/2)
	var sources []record.Source
	for _, name := range []string{"a", "b", "c"} {
		w.Write(name, formattest.Numbered(0, 500, 100))
		sources = append(sources, w.Open(name))
	}
	w.ExpectIDs(sources[0], 1)
	w.ExpectIDs(sources[1], 1)
	withOne := w.Config.Keep.Used()
	sources[0].Close()
	w.ExpectIDs(sources[2], 1)
	if used := w.Config.Keep.Used(); withOne < size || withOne > 2*size || used < size || used > 2*size {
		t.Errorf("%d bytes were held, and then %d", withOne, used)
	}
}

func TestARewriteIsToldFromAChmod(t *testing.T) {
	w := formattest.NewWorld(t)
	file := formattest.Numbered(0, 30, 9000)
	w.Write("a", file)
	path := filepath.Join(w.Data, "a")
	before, err := os.Stat(path)
	w.Must(err)
	d := w.Open("a")
	// A file's times move in steps of a few milliseconds.
	time.Sleep(20 * time.Millisecond)
	w.Must(os.Chmod(path, before.Mode()))
	w.ExpectIDs(d, 15)
	time.Sleep(20 * time.Millisecond)
	w.Write("a", slices.Concat(file[:len(file)/2], formattest.Numbered(99, 1, 9000), file[len(file)/30*16:]))
	w.Must(os.Chtimes(path, time.Time{}, before.ModTime()))
	w.Refusal(d.Verify(t.Context(), 15), "data_changed")
}

func TestTheChecksumCoversTheMiddleOfAFile(t *testing.T) {
	w := formattest.NewWorld(t)
	filler := strings.Repeat("x", 200_000)
	for name, file := range map[string]func(middle string) []byte{
		"csv": func(middle string) []byte {
			return []byte(strings.Repeat("1,2\n", 50_000) + middle + ",2\n" + strings.Repeat("1,2\n", 50_000))
		},
		"tar":       func(middle string) []byte { return w.Shard(0, "0.a", filler, "1.a", middle, "2.a", filler) },
		"tar names": func(middle string) []byte { return w.Shard(0, "0.a", filler, middle+".a", filler) },
		"tfrecord": func(middle string) []byte {
			return tfrecord.Append(tfrecord.Append(nil, []byte(filler+middle)), []byte(filler))
		},
	} {
		identify := func(middle string) (fingerprint, checksum record.Digest) {
			elsewhere := formattest.NewWorld(t)
			elsewhere.Write("a", file(middle))
			d := elsewhere.Open("a")
			return d.Fingerprint(), d.Checksum()
		}
		fingerprint, checksum := identify("7")
		_, copied := identify("7")
		sameEnds, edited := identify("8")
		if copied != checksum || edited == checksum || sameEnds != fingerprint {
			t.Errorf("%s: %x, a copy %x, edited %x", name, checksum, copied, edited)
		}
	}
}

func TestAFilesPartOutlivesChangesToOthers(t *testing.T) {
	w := formattest.NewWorld(t)
	w.Write("a", formattest.Numbered(0, 2, 0))
	w.Write("b", formattest.Numbered(2, 3, 0))
	before := w.Open("*").Parts()
	w.Write("a", formattest.Numbered(0, 1, 0))
	w.Restart()
	if after := w.Open("*").Parts(); after[0].Version == before[0].Version || after[1] != before[1] {
		t.Error(before, after)
	}
}

// keptBuffer is an Allocator that shows its last buffer.
type keptBuffer []byte

func (b *keptBuffer) Alloc(n int) ([]byte, error) {
	*b = make([]byte, n)
	return *b, nil
}

func TestAChangeUnderAReaderIsAnError(t *testing.T) {
	large := formattest.Numbered(0, 9, 9000)
	files := map[string][]byte{"blocks": formattest.Numbered(0, 9, 9), "large": large,
		"copy": formattest.WithGzip(large)}
	truncate := func(path string) error { return os.Truncate(path, 100) }
	for name, file := range files {
		for _, change := range []func(string) error{os.Remove, truncate} {
			w := formattest.NewWorld(t)
			w.Write("a", file)
			r := w.Reader(w.Open("a"), "id")
			w.Must(r.Load(t.Context(), []int64{0}, memory.Heap{}))
			w.Must(change(filepath.Join(w.Data, "a")))
			if err := r.Load(t.Context(), []int64{0}, memory.Heap{}); err == nil ||
				fault.From(err).Kind != fault.Changed {
				t.Errorf("%s: got %v", name, err)
			}
		}
	}
}

func TestLargeRecordsAreReadIntoTheAllocatorsBuffer(t *testing.T) {
	w := formattest.NewWorld(t)
	w.Write("a", formattest.Numbered(0, 5, 50_000))
	r, buffer := w.Reader(w.Open("a"), "pad"), &keptBuffer{}
	w.Must(r.Load(t.Context(), []int64{3}, buffer))
	values, err := r.Parse(0)
	w.Must(err)
	(*buffer)[25_000] = 1
	if !slices.Contains(values[0].Bytes[0], 1) || len(*buffer) > 50_100 {
		t.Error("the value is not a view of the buffer")
	}
	w.Refusal(r.Load(t.Context(), []int64{5}, buffer), "no_such_record")
}

func TestSteadyReadingDoesNotAllocatePerRecord(t *testing.T) {
	w := formattest.NewWorld(t)
	w.Write("a", formattest.Numbered(0, 500, 10))
	r, records := w.Reader(w.Open("a"), "id", "pad"), formattest.UpTo(500)
	allocations := testing.AllocsPerRun(5, func() { loadAndParse(t, r, records, memory.Heap{}) })
	if allocations > 4 {
		t.Errorf("%v allocations for 500 records", allocations)
	}
}

func TestIdentities(t *testing.T) {
	identities := func(file []byte) (fingerprint, origin [16]byte) {
		w := formattest.NewWorld(t)
		w.Write("first", formattest.Numbered(0, 2, 0))
		w.Write("second", file)
		d := w.Open("*")
		origin, position := d.Origin(3)
		if position != 1 {
			t.Error("position", position)
		}
		return d.Fingerprint(), origin
	}
	fingerprint, origin := identities(formattest.Numbered(0, 100, 3000))
	if copied, elsewhere := identities(formattest.Numbered(0, 100, 3000)); copied != fingerprint ||
		elsewhere == origin {
		t.Error("a copy must have the same fingerprint and another origin")
	}
	edited, _ := identities(slices.Concat(formattest.Numbered(0, 99, 3000), formattest.Numbered(0, 1, 3000)))
	if edited == fingerprint {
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
		w, random := formattest.NewWorld(b), rand.New(rand.NewPCG(1, 1))
		for i := range files {
			var file []byte
			for range records / files {
				ids := make([]int64, 16+random.IntN(240))
				for k := range ids {
					ids[k] = random.Int64N(32000)
				}
				file = tfrecord.Append(file, example.Marshal(map[string]any{"ids": ids, "label": []int64{1}}))
			}
			w.Write(fmt.Sprint(i), file)
		}
		r, order := w.Reader(w.Open("*"), "ids", "label"), formattest.UpTo(records)
		random.Shuffle(records, func(i, j int) { order[i], order[j] = order[j], order[i] })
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
	w := formattest.NewWorld(b)
	w.Write("a", slices.Repeat(tfrecord.Append(nil, []byte("12345678")), records))
	r, order := w.Reader(w.Open("a")), formattest.UpTo(records)
	b.ResetTimer()
	for n := 0; n < b.N; n += batch {
		w.Must(r.Load(b.Context(), order[n%records:][:batch], memory.Heap{}))
	}
}
