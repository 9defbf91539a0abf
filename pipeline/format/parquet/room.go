package parquet

import (
	"context"

	"golang.org/x/sync/semaphore"

	"batchwell/pipeline/keep"
	"batchwell/pipeline/memory"
)

// room is the memory for a source's pages. Copiers wait for it in turn, where all at once would be refused.
type room struct {
	account *keep.Account
	size    int64
	free    *semaphore.Weighted
}

func newRoom(account *keep.Account, size int64) *room {
	return &room{account: account, size: size, free: semaphore.NewWeighted(size)}
}

// take gives n bytes. A page that is larger than the room has it alone.
func (r *room) take(ctx context.Context, n int) ([]byte, error) {
	if err := r.free.Acquire(ctx, r.share(n)); err != nil {
		return nil, err
	}
	if err := r.account.Charge("a Parquet page", memory.Footprint(n)); err != nil {
		r.free.Release(r.share(n))
		return nil, err
	}
	return memory.Get(n), nil
}

func (r *room) give(buffer []byte) {
	memory.Put(buffer)
	r.account.Refund(memory.Footprint(len(buffer)))
	r.free.Release(r.share(len(buffer)))
}

func (r *room) share(n int) int64 { return min(memory.Footprint(n), r.size) }
