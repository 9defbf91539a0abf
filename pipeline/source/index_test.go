package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"batchwell/pipeline/memory"
	"batchwell/pipeline/source/tfrecord"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/storage"
)

// countingFormat counts the files that are indexed, and can hold up the first.
type countingFormat struct {
	tfrecordFormat
	count   *atomic.Int64
	started chan struct{}
}

func (c countingFormat) index(ctx context.Context, job *indexJob) error {
	if c.count.Add(1) == 1 && c.started != nil {
		close(c.started)
		<-ctx.Done()
		return ctx.Err()
	}
	return c.tfrecordFormat.index(ctx, job)
}

func countIndexing(t *testing.T, started chan struct{}) *atomic.Int64 {
	count := new(atomic.Int64)
	formats[spec.FormatTFRecord] = countingFormat{count: count, started: started}
	t.Cleanup(func() { formats[spec.FormatTFRecord] = tfrecordFormat{} })
	return count
}

func (w *world) storedIndexes() []string {
	paths, err := filepath.Glob(filepath.Join(w.state, indexFolder, "*"))
	w.must(err)
	return paths
}

// pageIndexes leaves too little memory to hold an index of 1,000 rows.
func (w *world) pageIndexes() {
	w.config.IndexMemory = memory.NewBudget(16 << 10)
	w.restart()
}

func TestEachFileIsIndexedOnce(t *testing.T) {
	w, indexed := newWorld(t), countIndexing(t, nil)
	for i := range int64(4) {
		w.write(fmt.Sprint(i), numbered(i*1000, 1000, 0))
	}
	var ranks sync.WaitGroup
	for range 8 {
		ranks.Go(func() {
			if d, err := w.tryOpen("", nil, "*"); err != nil || d.Len() != 4000 {
				t.Error(err)
			}
		})
	}
	ranks.Wait()
	w.restart()
	w.expectIDs(w.open("*"), 3999, 0, 1000)
	if indexed.Load() != 4 {
		t.Errorf("%d passes over 4 files", indexed.Load())
	}
	if info, err := os.Stat(w.storedIndexes()[0]); err != nil || info.Size() > 16*1000 {
		t.Errorf("the index of 1,000 records is %v, %v", info, err)
	}
}

func TestIndexingOutlivesItsFirstCaller(t *testing.T) {
	w, started := newWorld(t), make(chan struct{})
	countIndexing(t, started)
	w.write("a", numbered(0, 10, 0))
	selection, err := w.library.Resolve(t.Context(), []string{"a"}, "", nil)
	w.must(err)
	ctx, cancel := context.WithCancel(t.Context())
	var first sync.WaitGroup
	defer first.Wait()
	first.Go(func() {
		if _, err := w.library.Open(ctx, selection, nil); err == nil {
			t.Error("a cancelled Open succeeded")
		}
	})
	<-started
	var done, total int64
	d, err := w.library.Open(t.Context(), selection, func(d, t int64) { done, total = d, t; cancel() })
	w.must(err)
	defer d.Close()
	if w.expectIDs(d, 9); done != total || total != d.Describe().Bytes {
		t.Errorf("progress ended at %d of %d", done, total)
	}
}

func TestAChangedFileReplacesItsIndex(t *testing.T) {
	w := newWorld(t)
	for count := range int64(3) {
		w.write("a", numbered(0, count+1, 0))
		d := w.open("a")
		if d.Len() != count+1 || len(w.storedIndexes()) != 1 {
			t.Fatal(d.Len(), w.storedIndexes())
		}
		d.Close()
	}
}

func TestSpareIndexesAreBounded(t *testing.T) {
	w := newWorld(t)
	w.library.spareIndexBytes = 1000
	for i := range 10 {
		w.write(fmt.Sprint(i), numbered(0, 5, 0))
		w.open(fmt.Sprint(i)).Close()
	}
	if kept := len(w.storedIndexes()); kept != 3 {
		t.Errorf("%d indexes are kept", kept)
	}
}

func TestDamagedIndexesAreRebuilt(t *testing.T) {
	damages := map[string]func([]byte) []byte{
		"entry":   func(b []byte) []byte { b[pageSize*7+1]++; return b },
		"summary": func(b []byte) []byte { b[len(b)-30]++; return b },
		"version": func(b []byte) []byte { b[len(b)-8]++; return b },
		"cut":     func(b []byte) []byte { return b[:len(b)/2] },
		"emptied": func([]byte) []byte { return nil },
		"swapped": func(b []byte) []byte { return slices.Concat(b[pageSize:2*pageSize], b[:pageSize], b[2*pageSize:]) },
	}
	w := newWorld(t)
	w.write("a", numbered(0, 1000, 0))
	for _, restart := range []func(){w.restart, w.pageIndexes} {
		for name, damage := range damages {
			restart()
			before := w.open("a")
			path := w.storedIndexes()[0]
			sound, err := os.ReadFile(path)
			w.must(err)
			w.must(os.WriteFile(path, damage(slices.Clone(sound)), 0o600))
			restart()
			w.expectIDs(w.open("a"), upTo(1000)...)
			if now, err := os.ReadFile(path); err != nil || !bytes.Equal(now, sound) {
				t.Errorf("%s: the index was not rebuilt: %v", name, err)
			}
			w.expectIDs(before, upTo(1000)...)
		}
	}
}

func TestAnUnwritableStateFolderMeansMemory(t *testing.T) {
	w := newWorld(t)
	w.write("a", numbered(0, 5000, 0))
	w.state = filepath.Join(w.data, "a", "state")
	w.restart()
	d := w.open("a")
	w.expectIDs(d, 4999, 0)
	d.Close()
	w.pageIndexes()
	_, err := w.tryOpen("", nil, "a")
	if w.refusal(err, "limit_exceeded", "--state-dir"); w.config.IndexMemory.Used() != 0 {
		t.Error("a refused dataset holds memory")
	}
}

func TestManySmallFilesNeedNoSyncs(t *testing.T) {
	w := newWorld(t)
	for i := range int64(200) {
		w.write(fmt.Sprintf("%03d", i), numbered(2*i, 2, 0))
	}
	if w.expectIDs(w.open("*"), upTo(400)...); len(w.storedIndexes()) != 0 {
		t.Error("small files' indexes were stored")
	}
	// Those that memory has no room for are stored after all.
	w.write("200", slices.Concat(bytes.Repeat(tfrecord.Append(nil, nil), 49_999), numbered(50_399, 1, 0)))
	w.config.IndexMemory = memory.NewBudget(700 << 10)
	w.restart()
	if w.expectIDs(w.open("*"), 0, 50_399); len(w.storedIndexes()) == 0 {
		t.Error("no index was stored")
	}
}

// bytesBlob is a stored index in memory.
type bytesBlob struct {
	storage.Blob
	data []byte
}

func (b bytesBlob) Size() int64 { return int64(len(b.data)) }

func (b bytesBlob) Read(_ context.Context, ranges ...storage.Range) error {
	for _, r := range ranges {
		copy(r.Dst, b.data[r.Offset:r.Offset+int64(len(r.Dst))])
	}
	return nil
}

// FuzzIndex requires that whatever passes as an index is the one that was written.
func FuzzIndex(f *testing.F) {
	const rows = 50
	key := hashOf("key")
	var sound bytes.Buffer
	writer := indexWriter{dst: &sound, key: key}
	var errs []error
	for n := range int64(rows) {
		errs = append(errs, writer.add(100*n, n))
	}
	if err := errors.Join(append(errs, writer.endPage(), writeSummary(&sound, key, summary{Rows: rows}))...); err != nil {
		f.Fatal(err)
	}
	f.Add(sound.Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		x := index{key: key, stored: bytesBlob{data: data}}
		s, err := readSummary(t.Context(), x.stored, key)
		if err == nil && s.Rows != rows || err != nil && bytes.Equal(data, sound.Bytes()) {
			t.Fatal(s, err)
		}
		page := make([]byte, pageSize)
		for n := range s.Rows {
			if x.read(t.Context(), n/entriesPerPage, page) != nil {
				continue
			}
			if offset, size := entryAt(page, n%entriesPerPage); offset != 100*n || size != n {
				t.Fatalf("row %d is at %d with size %d", n, offset, size)
			}
		}
	})
}
