package memory

import "sync"

const (
	alignment = 16
	// Smaller requests are carved from shared blocks.
	smallRequest = 4 << 10
	// About this part of a budget may lie unused in buffers that are larger than was asked for.
	excessShare = 16
)

// Arena is an Allocator of pooled buffers charged to an account. It is safe
// for concurrent use, and usable again after Free.
type Arena struct {
	Account *Account
	// Check, if set, may refuse the total number of bytes asked for.
	Check func(total int64) error

	mu             sync.Mutex
	buffers        [][]byte
	block          []byte
	asked, charged int64
	// excess is what its buffers hold beyond their charge.
	excess int64
}

// Alloc implements Allocator.
func (a *Arena) Alloc(n int) ([]byte, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.Check != nil {
		if err := a.Check(a.asked + int64(n)); err != nil {
			return nil, err
		}
	}
	a.asked += int64(n)
	if n > smallRequest {
		return a.take(n)
	}
	rounded := (n + alignment - 1) &^ (alignment - 1)
	if rounded > len(a.block) {
		block, err := a.take(smallRequest << min(len(a.buffers), 4))
		if err != nil {
			return nil, err
		}
		a.block = block
	}
	carved := a.block[:n:n]
	a.block = a.block[rounded:]
	return carved, nil
}

func (a *Arena) take(n int) ([]byte, error) {
	if err := a.charge(Footprint(n)); err != nil {
		return nil, err
	}
	buffer := a.get(n)
	a.buffers = append(a.buffers, buffer)
	return buffer[:n:n], nil
}

// get may take a buffer of up to four times the size. The difference is not charged, or the state of the pool would
// decide whether a batch fits. It is bounded for the whole budget instead.
func (a *Arena) get(n int) []byte {
	if n < largeBuffer {
		return Get(n)
	}
	budget := a.Account.budget
	allowed := max(budget.size/excessShare-budget.excess.Load(), 0)
	buffer := getLarge(n, min(3*n, int(allowed)))
	excess := int64(cap(buffer)) - Footprint(n)
	a.excess += excess
	budget.excess.Add(excess)
	return buffer
}

// Charge counts, until Free, n bytes that the caller is about to allocate itself.
func (a *Arena) Charge(n int64) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.charge(n)
}

func (a *Arena) charge(n int64) error {
	if err := a.Account.Charge(n); err != nil {
		return err
	}
	a.charged += n
	return nil
}

// Free returns every buffer to the pool and reports the memory they took.
func (a *Arena) Free() int64 {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, buffer := range a.buffers {
		Put(buffer)
	}
	clear(a.buffers)
	charged := a.charged
	if charged > 0 {
		a.Account.Refund(charged)
	}
	if a.excess > 0 {
		a.Account.budget.excess.Add(-a.excess)
	}
	a.excess = 0
	a.buffers = a.buffers[:0]
	a.block = nil
	a.asked = 0
	a.charged = 0
	return charged
}

// Size is the memory charged since the last Free.
func (a *Arena) Size() int64 {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.charged
}

// Close frees an arena that is the only user of its account, and closes that too.
func (a *Arena) Close() {
	a.Free()
	a.Account.Shrink()
}

// NewArena makes an arena with an account of its own, to be ended with Close.
func (b *Budget) NewArena() *Arena { return &Arena{Account: b.NewAccount()} }
