package memory

import (
	"context"
	"errors"
	"sync"

	"github.com/dustin/go-humanize"

	"batchwell/pipeline/fault"
)

// ErrExhausted is the cause of every failure to get memory from a budget.
var ErrExhausted = errors.New("memory budget exhausted")

// Account is one stream's part of a budget. What it has reserved it keeps
// until Shrink, so that newcomers cannot starve a stream that is running.
type Account struct {
	budget *Budget

	mu             sync.Mutex
	used, reserved int64
	// refused is the total that the last failed charge would have made.
	refused  int64
	admitted bool
}

// NewAccount opens an account that has reserved nothing.
func (b *Budget) NewAccount() *Account { return &Account{budget: b} }

// Reserved is what the account holds of its budget.
func (a *Account) Reserved() int64 {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.reserved
}

// Reserve grows the reservation to total bytes, if the budget can spare them.
func (a *Account) Reserve(total int64) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.grow(total, false)
}

// Admit marks the account as a running stream's. From now on its charges may
// use the last tenth of the budget, which is kept from newcomers.
func (a *Account) Admit() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.admitted = true
}

func (a *Account) grow(total int64, urgent bool) bool {
	more := total - a.reserved
	if more <= 0 {
		return true
	}
	taken := a.budget.Used()
	crowded := taken > a.reserved && taken+more > a.budget.Size()/10*9
	if crowded && !urgent || !a.budget.TryTake(more) {
		return false
	}
	a.reserved = total
	return true
}

// Charge counts n more bytes as in use.
func (a *Account) Charge(n int64) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	for !a.grow(a.used+n, a.admitted) {
		if a.budget.reclaimFor(a.used + n) {
			continue
		}
		a.refused = a.used + n
		return a.budget.Refusal("this request", a.refused)
	}
	a.used += n
	return nil
}

// Refund takes back a charge.
func (a *Account) Refund(n int64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.used -= n
}

// Shrink gives back what is reserved and not in use. An account ends with it,
// and bytes still charged then stay taken, so that a leak shows in the budget.
func (a *Account) Shrink() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.budget.Give(a.reserved - a.used)
	a.reserved = a.used
}

// Refused is the least that the work behind the last failed charge needs.
func (a *Account) Refused() int64 {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.refused
}

// Await waits until total bytes are reserved. It first gives back what it has,
// so that two waiting accounts cannot block each other. Nothing may charge the account meanwhile.
func (a *Account) Await(ctx context.Context, total int64) error {
	if a.Reserved() >= total {
		return nil
	}
	a.Shrink()
	if err := a.budget.Take(ctx, total-a.Reserved()); err != nil {
		return a.budget.Refusal("the next batch", total)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.reserved = total
	return nil
}

// Refusal explains that what, needing n bytes, cannot have them now, or ever.
func (b *Budget) Refusal(what string, n int64) *fault.Error {
	if n > b.Size() {
		return fault.New(fault.TooLarge, "memory_limit",
			"%s needs at least %s, and the server's memory limit leaves %s for such work",
			what, humanize.IBytes(uint64(n)), humanize.IBytes(uint64(b.Size()))).
			WithHint("use a smaller batch.size or smaller images, or start the server with a higher --memory-limit").
			WithCause(ErrExhausted)
	}
	return fault.New(fault.Overloaded, "overloaded",
		"the server's memory is taken by other work; %s needs at least %s", what, humanize.IBytes(uint64(n))).
		WithHint("try again shortly, add a replica, or start the server with a higher --memory-limit").
		WithCause(ErrExhausted)
}
