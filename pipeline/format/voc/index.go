package voc

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"batchwell/pipeline/derived"
	"batchwell/pipeline/format"
	"batchwell/pipeline/format/detection"
	"batchwell/pipeline/memory/memorytest"
	"batchwell/pipeline/record"
	"batchwell/pipeline/storage"
)

// indexVersion must rise when the same files would give another index, or other values.
const indexVersion = 1

// index is what only reading every XML file tells. For a list that is all of its
// folder's, so that the lists for training and for testing number the classes alike.
type index struct {
	Names    []string
	Checksum record.Digest
}

func (d *dataset) loadIndex(ctx context.Context) (found index, err error) {
	r := d.request
	key := derived.NewKey("voc index", indexVersion, d.xml.Key())
	stored, ok := r.Derived.Load(key)
	if ok && json.Unmarshal(stored, &found) == nil {
		return found, nil
	}
	found, err = d.buildIndex(ctx)
	if err != nil {
		return found, err
	}
	stored, err = json.Marshal(found)
	r.Derived.Save(key, stored)
	return found, err
}

// indexer gathers from several goroutines.
type indexer struct {
	*dataset
	mutex sync.Mutex
	names map[string]bool
	done  int64
}

func (d *dataset) buildIndex(ctx context.Context) (index, error) {
	rows := detection.Ending(d.xml, ".xml")
	sums := make([]uint64, len(rows))
	x := &indexer{dataset: d, names: map[string]bool{}}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(d.request.Workers)
	if d.xml.Remote(rows[0]) {
		group.SetLimit(format.RemoteConcurrency)
	}
	for i := range rows {
		group.Go(func() (err error) {
			sums[i], err = x.read(ctx, rows[i], int64(len(rows)))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return index{}, err
	}
	checksum := format.NewHasher()
	for _, sum := range sums {
		checksum.Add("", int64(sum))
	}
	return index{Names: slices.Sorted(maps.Keys(x.names)), Checksum: checksum.Sum()}, nil
}

// read takes no names from a damaged file, whose record tells what is wrong with it.
func (x *indexer) read(ctx context.Context, row storage.Row, total int64) (sum uint64, err error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	only := func(int) (storage.Row, bool) { return row, true }
	texts, err := detection.ReadTexts(ctx, x.request, x.xml, 1, only, memorytest.Heap{})
	if err != nil {
		return 0, err
	}
	parsed, _ := parseXML(texts[0].Content)
	x.mutex.Lock()
	defer x.mutex.Unlock()
	for _, name := range parsed.names {
		x.names[name] = true
	}
	x.done++
	x.request.Build.Report(x.done, total, "files")
	return xxh3.Hash(texts[0].Content), x.request.Limits.Vocabulary.Check(int64(len(x.names)))
}
