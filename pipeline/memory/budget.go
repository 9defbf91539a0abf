// Package memory keeps what the server holds within its limit: budgets that
// count bytes, and pooled buffers that are charged to them.
package memory

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

// Budget is a number of bytes that its users share.
type Budget struct {
	size                int64
	used, peak, waiting atomic.Int64
	free                *semaphore.Weighted
	// lent is what has left the budget for now, and reclaim asks for some of it back.
	lent    atomic.Int64
	reclaim func() bool
	// excess is what arenas hold beyond their charges.
	excess atomic.Int64
}

// NewBudget makes a budget of size bytes.
func NewBudget(size int64) *Budget {
	return &Budget{size: size, free: semaphore.NewWeighted(size)}
}

// Size is the whole budget, less what is lent.
func (b *Budget) Size() int64 { return b.size - b.lent.Load() }

// Lend takes n bytes out of the budget until Repay, if they are free now.
func (b *Budget) Lend(n int64) bool {
	if !b.free.TryAcquire(n) {
		return false
	}
	b.lent.Add(n)
	return true
}

// Repay returns n bytes that were lent.
func (b *Budget) Repay(n int64) {
	b.lent.Add(-n)
	b.free.Release(n)
}

// OnShortage names a function that repays something if it can, and reports whether it did.
// Call it before the budget is used.
func (b *Budget) OnShortage(reclaim func() bool) { b.reclaim = reclaim }

// reclaimFor asks for lent bytes back, unless not even all of them would make room for n.
func (b *Budget) reclaimFor(n int64) bool { return b.reclaim != nil && n <= b.size && b.reclaim() }

// Used is what has been taken and not given back.
func (b *Budget) Used() int64 { return b.used.Load() }

// TryTake takes n bytes if they are free now.
func (b *Budget) TryTake(n int64) bool {
	if !b.free.TryAcquire(n) {
		return false
	}
	b.count(n)
	return true
}

// Take waits for n bytes, which must be no more than Size. A caller that waits
// while holding other bytes of the same budget can deadlock.
func (b *Budget) Take(ctx context.Context, n int64) error {
	for b.Size()-b.Used() < n && b.reclaimFor(n) {
		continue
	}
	b.waiting.Add(1)
	defer b.waiting.Add(-1)
	if err := b.free.Acquire(ctx, n); err != nil {
		return err
	}
	b.count(n)
	return nil
}

// Give returns n bytes that were taken.
func (b *Budget) Give(n int64) {
	b.used.Add(-n)
	b.free.Release(n)
}

func (b *Budget) count(n int64) {
	if used := b.used.Add(n); used > b.peak.Load() {
		b.peak.Store(used)
	}
}

// Contended is true while someone waits in Take.
func (b *Budget) Contended() bool { return b.waiting.Load() > 0 }

// TakePeak returns about the most that was used since the last call.
func (b *Budget) TakePeak() int64 { return b.peak.Swap(b.Used()) }
