package detection

import (
	"context"
	"sync"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"batchwell/pipeline/format"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
	"batchwell/pipeline/storage"
)

// Checksum reads small files in parallel, and gives each one's content to visit, from several goroutines.
func Checksum(
	ctx context.Context, r *format.Request, files *listing.Selection, rows []storage.Row, visit func([]byte) error,
) (record.Digest, error) {
	sums := make([]uint64, len(rows))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(r.Workers)
	if len(rows) > 0 && files.Remote(rows[0]) {
		group.SetLimit(format.RemoteConcurrency)
	}
	var mutex sync.Mutex
	var done int64
	for i, row := range rows {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			only := func(int) (storage.Row, bool) { return row, true }
			texts, err := ReadTexts(ctx, r, files, 1, only, memory.Heap{})
			if err != nil {
				return err
			}
			sums[i] = xxh3.Hash(texts[0].Content)
			mutex.Lock()
			done++
			r.Build.Report(done, int64(len(rows)), "files")
			mutex.Unlock()
			return visit(texts[0].Content)
		})
	}
	if err := group.Wait(); err != nil {
		return record.Digest{}, err
	}
	checksum := format.NewHasher()
	for _, sum := range sums {
		checksum.Add("", int64(sum))
	}
	return checksum.Sum(), nil
}
