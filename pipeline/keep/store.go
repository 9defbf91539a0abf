// Package keep holds what is worth building only once: listings, indexes, columns and plans.
// They share one budget and one rule: when room is needed, what has been idle longest goes.
package keep

import (
	"container/list"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/memory"
)

// Store is the budget that some Maps share. It is safe for concurrent use.
type Store struct {
	budget *memory.Budget
	// lender, which may be nil, has the memory that the store does not use.
	lender *memory.Budget
	// spare counts the bytes that are held only for speed.
	spare atomic.Int64

	// ctx ends with Close, and with it every build.
	ctx      context.Context
	stop     context.CancelFunc
	building sync.WaitGroup

	// mu also guards the entries of every Map.
	mu sync.Mutex
	// idle has the entries that nobody holds, the longest idle first.
	idle list.List
}

// NewStore makes a store of size bytes.
func NewStore(size int64) *Store {
	s := &Store{budget: memory.NewBudget(size)}
	s.ctx, s.stop = context.WithCancel(context.Background())
	return s
}

// Borrow makes a store that takes up to size bytes from lender, and evicts when that is short.
func Borrow(lender *memory.Budget, size int64) *Store {
	s := NewStore(size)
	s.lender = lender
	lender.OnShortage(func() bool { return s.evictOldest(0) })
	return s
}

// Size is the whole budget.
func (s *Store) Size() int64 { return s.budget.Size() }

// Used is what has been charged and not refunded.
func (s *Store) Used() int64 { return s.budget.Used() }

// take evicts idle entries until n bytes are free.
func (s *Store) take(n int64) bool {
	if n > s.budget.Size() {
		return false
	}
	for !s.tryTake(n) {
		if !s.evictOldest(0) {
			return false
		}
	}
	return true
}

func (s *Store) tryTake(n int64) bool {
	if !s.budget.TryTake(n) {
		return false
	}
	if s.lender != nil && !s.lender.Lend(n) {
		s.budget.Give(n)
		return false
	}
	return true
}

func (s *Store) give(n int64) {
	if s.lender != nil {
		s.lender.Repay(n)
	}
	s.budget.Give(n)
}

// Sweep evicts what has been idle for at least age, and reports whether there was any.
func (s *Store) Sweep(age time.Duration) bool {
	evicted := false
	for s.evictOldest(age) {
		evicted = true
	}
	return evicted
}

func (s *Store) evictOldest(age time.Duration) bool {
	s.mu.Lock()
	front := s.idle.Front()
	if front == nil || time.Since(front.Value.(*entry).idleSince) < age {
		s.mu.Unlock()
		return false
	}
	oldest := s.idle.Remove(front).(*entry)
	oldest.unlist()
	s.mu.Unlock()
	oldest.close()
	return true
}

// Close ends the builds and evicts all that is idle.
func (s *Store) Close() {
	s.stop()
	s.building.Wait()
	s.Sweep(0)
}

// Account is the memory of one kept thing. It is safe for concurrent use.
type Account struct {
	store         *Store
	needed, spare atomic.Int64
}

// NewAccount opens an account, to be ended with Close.
func (s *Store) NewAccount() *Account { return &Account{store: s} }

// Charge counts n bytes that what cannot do without. Its error has the cause memory.ErrExhausted.
func (a *Account) Charge(what string, n int64) error {
	if a.store.take(n) {
		a.needed.Add(n)
		return nil
	}
	refusal := a.store.budget.Refusal(what, a.needed.Load()+n)
	if refusal.Kind == fault.TooLarge {
		return refusal.WithHint("start the server with a higher --memory-limit")
	}
	return refusal
}

// Refund takes back a Charge.
func (a *Account) Refund(n int64) {
	a.needed.Add(-n)
	a.store.give(n)
}

// ChargeSpare counts n bytes that only add speed, if there is room. All such bytes
// together leave a quarter of the budget to what is needed.
func (a *Account) ChargeSpare(n int64) bool {
	s := a.store
	most := s.Size() - s.Size()/4
	for s.spare.Add(n) > most {
		s.spare.Add(-n)
		if n > most || !s.evictOldest(0) {
			return false
		}
	}
	if !s.take(n) {
		s.spare.Add(-n)
		return false
	}
	a.spare.Add(n)
	return true
}

// RefundSpare takes back a ChargeSpare.
func (a *Account) RefundSpare(n int64) {
	a.spare.Add(-n)
	a.store.spare.Add(-n)
	a.store.give(n)
}

// Close refunds all.
func (a *Account) Close() {
	a.Refund(a.needed.Load())
	a.RefundSpare(a.spare.Load())
}
