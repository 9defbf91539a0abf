package pipeline

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"batchwell/pipeline/batch"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/keep"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/order"
	"batchwell/pipeline/stream"
)

// writeNumbers writes a table whose column v has each row's number, or text in the bad rows.
func (w *world) writeNumbers(rows int, bad ...int) {
	var table strings.Builder
	table.WriteString("v,user\n")
	for i := range rows {
		if slices.Contains(bad, i) {
			table.WriteString("x")
		}
		fmt.Fprintf(&table, "%d,u%d\n", i, i%50)
	}
	w.write("d", []byte(table.String()))
}

const number = `"dtype": "int64"`

func TestSkippingNamesEachRecordAndKeepsBatchCounts(t *testing.T) {
	w := newWorld(t)
	w.writeNumbers(8, 1, 2, 3)
	skipping := one(number, `"on_error": "skip"`, `"batch": {"size": 2}`)
	w.expect(skipping, "v=[0] | v=[] | v=[4 5] | v=[6 7]")
	var skipped []int64
	for shard := range int64(2) {
		batches := 0
		w.must(w.each(skipping, order.Params{Shard: shard, Shards: 2}, func(b *batch.Batch) {
			batches++
			for _, bad := range b.Skipped {
				skipped = append(skipped, *bad.Record)
			}
		}))
		if batches != 2 {
			t.Errorf("shard %d got %d batches", shard, batches)
		}
	}
	if !slices.Equal(skipped, []int64{1, 2, 3}) {
		t.Errorf("skipped %v", skipped)
	}
	w.refuse(one(number, `"on_error": "skip", "max_skipped": 2`), "too_many_skipped", "record 3", "max_skipped")
	w.refuse(one(number, `"on_error": "skip", "max_skipped": 2, "batch": {"size": 1}`), "too_many_skipped", "record 3")
	if got := w.served(one(number, `"on_error": "skip", "max_skipped": 3`),
		order.Params{Epochs: new(int64(2))}); len(got) != 2 {
		t.Errorf("the count of skipped records did not start again with the epoch: %v", got)
	}
}

func TestTheFirstBadRecordIsReportedWhateverTheWorkers(t *testing.T) {
	w := newWorld(t, func(c *Config) { c.Workers = 8 })
	w.writeNumbers(20_000, 2047, 2048, 4096, 19_000)
	for range 10 {
		w.refuse(one(number, `"batch": {"size": 20000}`), "not_a_number", "record 2047,", "line 2049")
	}
}

func TestSplitsAreDisjointAndComplete(t *testing.T) {
	w := newWorld(t)
	w.writeNumbers(1000)
	part := func(keys string) []int64 { return slices.Concat(w.served(one(number, keys), order.Params{})...) }
	for _, by := range []string{"", `, "split_by": "user"`} {
		train, rest := part(`"split": [0, 0.8]`+by), part(`"split": [0.8, 1]`+by)
		all := slices.Sorted(slices.Values(slices.Concat(train, rest)))
		if !slices.Equal(all, part(`"split": [0, 1]`)) || len(all) != 1000 || len(rest) == 0 ||
			!slices.IsSorted(train) {
			t.Errorf("split%s: %d and %d records", by, len(train), len(rest))
		}
		sharesAUser := slices.ContainsFunc(rest, func(r int64) bool { return slices.Contains(train, r%50) })
		if sharesAUser != (by == "") {
			t.Errorf("split%s: a user on both sides is %v", by, sharesAUser)
		}
	}
}

func TestACursorIsRefusedOnAnotherSplit(t *testing.T) {
	w := newWorld(t)
	w.writeNumbers(100)
	var cursor string
	w.must(w.each(one(number, `"split": [0, 0.5]`), order.Params{Limit: new(int64(1))}, func(b *batch.Batch) {
		cursor = b.Cursor
	}))
	if rest := w.served(one(number, `"split": [0, 0.5]`),
		order.Params{Cursor: cursor}); len(slices.Concat(rest...)) != 50-32 {
		t.Errorf("resumed with %v", rest)
	}
	err := w.each(one(number, `"split": [0.5, 1]`), order.Params{Cursor: cursor}, func(*batch.Batch) {})
	if err == nil || fault.From(err).Kind != fault.Changed {
		t.Errorf("got %v", err)
	}
}

// Users' checkpoints hold cursors, which hold this hash.
func TestSplitFingerprintIsPinned(t *testing.T) {
	if got := fmt.Sprintf("%x",
		fingerprintWith([16]byte{1}, []float64{0, 0.8}, nil)); got != "842c128cff462e0e8749ca0bdea8bd0a" {
		t.Errorf("got %s", got)
	}
}

func TestBucketsPadLess(t *testing.T) {
	w := newWorld(t)
	var records []fields
	for i := range 512 {
		records = append(records, fields{"v": make([]int64, 1+i*37%100)})
	}
	w.examples("d", records...)
	padded := func(batchKeys string) (elements, served int) {
		w.must(w.each(one(number+`, "shape": [-1]`, `"batch": {"size": 16`+batchKeys+`}`),
			order.Params{Shuffle: new(true)}, func(b *batch.Batch) {
				elements, served = elements+b.Features[0].Len(), served+len(b.Records)
			}))
		return elements, served
	}
	plain, _ := padded("")
	if bucketed, served := padded(`, "mode": "bucketed", "by": "v"`); served != 512 || bucketed > plain*2/3 {
		t.Errorf("buckets served %d records in %d elements, against %d without", served, bucketed, plain)
	}
}

func TestCheckListsEveryBadRecordInOrder(t *testing.T) {
	w := newWorld(t)
	w.writeNumbers(5000, 0, 2500, 4999)
	w.examples("lists", fields{"v": []int64{1}}, fields{"v": []int64{1, 2}}, fields{"v": []int64{3}})
	for text, want := range map[string][]int64{
		one(number): {0, 2500, 4999},
		`{"files": "lists", "features": {"v": {"dtype": "int64", "shape": [-1]}}, ` + fixed + `}`: {1},
	} {
		dataset, err := w.open(text)
		w.must(err)
		var bad []int64
		summary, err := dataset.Check(t.Context(), func(event stream.CheckEvent) error {
			if event.Bad != nil && event.Bad.File != "" {
				bad = append(bad, *event.Bad.Record)
			}
			return nil
		})
		dataset.Close()
		if err != nil || !slices.Equal(bad, want) ||
			summary != (stream.CheckSummary{Records: dataset.Describe().Records, Bad: int64(len(want))}) {
			t.Errorf("%s: found %v, %+v, %v", text, bad, summary, err)
		}
	}
}

func TestRecordShowsWhatWillNotDecode(t *testing.T) {
	w := newWorld(t)
	w.examples("d", fields{}, fields{"v": texts("\xff\xfe"), "n": []int64{7}})
	dataset, err := w.open(one(`"image": {}`))
	w.must(err)
	defer dataset.Close()
	view, err := dataset.Record(t.Context(), nil, 1)
	w.must(err)
	if got := fmt.Sprint(view.File, *view.Offset > 0, view.Values["n"].Values,
		view.Values["v"].Values); got != "dtrue [7] [{2  [255 254]}]" {
		t.Errorf("got %s", got)
	}
	if _, err := dataset.Record(t.Context(), nil, 2); err == nil || fault.From(err).Kind != fault.NotFound {
		t.Errorf("got %v", err)
	}
}

func TestAFileCutUnderAStreamGivesAnError(t *testing.T) {
	w := newWorld(t)
	w.writeNumbers(1000)
	err := w.each(one(number, `"on_error": "skip"`, `"batch": {"size": 1}`), order.Params{}, func(b *batch.Batch) {
		if b.Features[0].Int(0) != b.Index {
			t.Errorf("batch %d is wrong", b.Index)
		}
		if b.Index == 0 {
			w.must(os.Truncate(filepath.Join(w.dir, "d"), 100))
		}
	})
	if err == nil || fault.From(err).Kind != fault.Changed {
		t.Errorf("got %v", err)
	}
}

func TestAPanicEndsOneStream(t *testing.T) {
	w := newWorld(t, func(c *Config) { c.Workers = 1 })
	w.writeNumbers(3)
	dataset, err := w.open(one(number))
	w.must(err)
	defer dataset.Close()
	batches, err := dataset.Stream(t.Context(), order.Params{Shards: 1, Stride: 1},
		func(*batch.Batch, memory.Allocator) (net.Buffers, error) { panic("bug") })
	w.must(err)
	defer batches.Close()
	if _, err := batches.Next(); err == nil || fault.From(err).Kind != fault.Internal {
		t.Errorf("got %v", err)
	}
	w.expect(one(number), "v=[0 1 2]")
}

// padTo makes each batch of one record take this many megabytes.
func padTo(megabytes int) string {
	return one(fmt.Sprintf(`"dtype": "uint8", "shape": [-1], "pad_to": %d`, megabytes*1_000_000),
		`"batch": {"size": 1}`)
}

func TestAGibibyteAdmitsEightLargeStreamsAndThenRefuses(t *testing.T) {
	// The second holds its 20 MB twice: before padding and after.
	unpadded := one(`"from": "list", "raw": {"dtype": "uint8"}, "dtype": "float32", "shape": [-1]`,
		`"batch": {"size": 5}`)
	for _, text := range []string{padTo(20), unpadded} {
		w := newWorld(t, func(c *Config) { c.MemoryLimit, c.CacheSize = 1<<30, 1<<28 })
		w.examples("d", slices.Repeat([]fields{{"v": []int64{1}, "list": [][]byte{make([]byte, 1_000_000)}}}, 20)...)
		w.admitsEight(text)
	}
}

func (w *world) admitsEight(text string) {
	t := w.T
	dataset, err := w.open(text)
	w.must(err)
	defer dataset.Close()
	var running []*stream.Stream
	for err == nil && len(running) < 50 {
		var batches *stream.Stream
		batches, err = dataset.Stream(t.Context(), order.Params{Shards: 1, Stride: 1}, noMessage)
		w.must(err)
		defer batches.Close()
		_, err = batches.Next()
		if err == nil {
			running = append(running, batches)
		}
	}
	if len(running) < 8 || err == nil || fault.From(err).Kind != fault.Overloaded {
		t.Fatalf("%d streams were admitted, then: %v", len(running), err)
	}
	for _, batches := range running {
		for range 3 {
			_, err := batches.Next()
			w.must(err)
		}
	}
}

func TestBatchesPastALimitAreRefused(t *testing.T) {
	w := newWorld(t, func(c *Config) { c.MemoryLimit, c.Limits.BatchBytes.Max = 256<<20, 500<<20 })
	w.writeNumbers(2)
	w.refuse(padTo(600), "limit_exceeded", "--max-batch-bytes")
	w.refuse(padTo(400), "memory_limit", "--memory-limit")
}

func TestAStreamWhoseBatchesGrowSlowsDownInsteadOfFailing(t *testing.T) {
	w := newWorld(t, func(c *Config) { c.MemoryLimit = 128 << 20 })
	records := slices.Repeat([]fields{{"v": texts("x")}}, 3)
	w.examples("d", append(records, slices.Repeat([]fields{{"v": [][]byte{make([]byte, 2<<20)}}}, 8)...)...)
	got := w.served(one(`"raw": {"dtype": "uint8"}, "dtype": "int64", "shape": [-1]`, `"batch": {"size": 1}`),
		order.Params{})
	if all := slices.Concat(got...); len(all) != 11 || !slices.IsSorted(all) {
		t.Errorf("served %v", got)
	}
}

func TestSmallRequestsCannotTakeMuchMemory(t *testing.T) {
	w := newWorld(t, func(c *Config) { c.MemoryLimit = 128 << 20 })
	w.examples("d", fields{})
	w.refuse(one(`"dtype": "int64", "shape": [2000000000, -1]`), "memory_limit")
	w.refuse(one(`"dtype": "string", "shape": [-1, 2000000000], "default": "x"`), "memory_limit")
	words := make([]string, 500_000)
	for i := range words {
		words[i] = fmt.Sprintf(`"%d"`, i)
	}
	w.refuse(one(`"vocabulary": [`+strings.Join(words, ",")+`]`), "memory_limit", "the spec")
}

func TestSpellingsOfOneValueHaveOneSide(t *testing.T) {
	w := newWorld(t)
	table := "v,user\n"
	for i := range 40 {
		table += fmt.Sprintf("0,%d\n0,%d.0\n0,./%03d.jpg\n", i, i, i)
	}
	w.write("d", []byte(table))
	half := slices.Concat(w.served(one(number, `"split": [0, 0.5], "split_by": "user"`), order.Params{})...)
	for spellings := range slices.Chunk(half, 3) {
		if first := spellings[0]; first%3 != 0 || !slices.Equal(spellings, []int64{first, first + 1, first + 2}) {
			t.Fatalf("got %v", half)
		}
	}
	if got := fmt.Sprint(half[:9]); got != "[0 1 2 3 4 5 9 10 11]" {
		t.Errorf("the sides have changed: %s", got)
	}
}

func TestARunningStreamWaitsForMemoryThatOthersGiveUp(t *testing.T) {
	w := newWorld(t, func(c *Config) { c.MemoryLimit = 128 << 20 })
	w.examples("growing", fields{"v": texts("x")}, fields{"v": [][]byte{make([]byte, 5<<19)}})
	w.writeNumbers(100)
	start := func(text string) *stream.Stream {
		dataset, err := w.open(text)
		w.must(err)
		t.Cleanup(dataset.Close)
		batches, err := dataset.Stream(t.Context(), order.Params{Shards: 1, Stride: 1, Epochs: new(int64)}, noMessage)
		w.must(err)
		_, err = batches.Next()
		w.must(err)
		return batches
	}
	large := start(padTo(15))
	defer large.Close()
	growing := start(`{"files": "growing", "features": {"v": {"raw": {"dtype": "uint8"}, "dtype": "int64", ` +
		`"shape": [-1]}}, "batch": {"size": 1}}`)
	done := make(chan error)
	go func() {
		_, err := growing.Next()
		if err == nil {
			_, err = growing.Next()
		}
		growing.Close()
		done <- err
	}()
	for {
		select {
		case err := <-done:
			w.must(err)
			return
		default:
			_, err := large.Next()
			w.must(err)
		}
	}
}

func TestAStreamGivesBackWhatOneLargeBatchTook(t *testing.T) {
	w := newWorld(t)
	small := slices.Repeat([]fields{{"v": texts("x")}}, 50)
	w.examples("d", append([]fields{{"v": [][]byte{make([]byte, 20<<20)}}}, small...)...)
	var held []int64
	w.must(w.each(one(`"raw": {"dtype": "uint8"}, "shape": [-1]`, `"batch": {"size": 1}`), order.Params{},
		func(*batch.Batch) {
			held = append(held, w.engine.resources.Memory.Used())
		}))
	if held[0] < 40<<20 || held[50] > 5<<20 {
		t.Errorf("the stream held %d bytes, and at last %d", held[0], held[50])
	}
}

func TestIdleDatasetsMakeRoomForAnIndex(t *testing.T) {
	w := newWorld(t, func(c *Config) { c.MemoryLimit = 128 << 20 })
	w.writeNumbers(100_000)
	// An idle dataset holds all the memory for indexes.
	idle, err := w.open(one(number))
	w.must(err)
	idle.Close()
	kept := w.engine.kept
	hold, err := keep.NewMap[int, int](kept).Get(t.Context(), 0, func(_ context.Context, b *keep.Build) (int, error) {
		return 0, b.Charge("the rest", kept.Size()-kept.Used())
	})
	w.must(err)
	hold.Release()

	w.write("other.csv", []byte("v\n7\n"))
	w.expect(`{"files": "other.csv", "features": {"v": {"dtype": "int64"}}}`, "v=[7]")
}
