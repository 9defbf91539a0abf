package stream

import (
	"context"
	"time"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/memory"
)

const (
	// An executor works ahead about prefetchBytes, in at most maxWindow tasks.
	prefetchBytes = 4 << 20
	maxWindow     = 64
	// A stream that holds under 1/smallShare of the budget keeps it while others wait.
	smallShare = 32
	// A second task may take a stream up to 1/largeShare of the budget.
	largeShare = 9
	// A reservation is reconsidered after this many tasks.
	reviewEvery = 16
	// memoryPatience is how long a running stream waits for memory before it ends, retryably.
	memoryPatience = time.Minute
)

// window decides how many tasks an executor may have, and reserves their memory.
type window struct {
	budget  *memory.Budget
	account *memory.Account
	// fixed is what the executor holds beside its tasks.
	fixed int64
	// size counts the task that the reader holds, too.
	size int
	// admitted is true once the first task has shown that there is room.
	admitted bool
	// largest is the most that a task is expected to need.
	largest int64
	// lately is the most that any of the last counted tasks has needed.
	lately  int64
	counted int
}

func (w *window) open(budget *memory.Budget, fixed int64) error {
	*w = window{budget: budget, account: budget.NewAccount(), fixed: fixed, size: 1}
	return w.account.Charge(fixed)
}

func (w *window) close() {
	w.account.Refund(w.fixed)
	w.account.Shrink()
}

// fit reserves memory for as many tasks as keep the runners busy, by the
// largest lately. A new stream that cannot have its due is turned away.
func (w *window) fit(t *task, helpers, runners int) error {
	w.forgetOutliers(t.cost)
	if t.cost <= w.largest && w.size > 1 {
		return nil
	}
	w.largest = max(w.largest, t.cost)
	// One task is done while another is sent, unless two would crowd out other streams.
	due := min(max(w.budget.Size()/largeShare/w.largest, 1), 2)
	// More is a luxury, paid for from the first half of the budget only.
	affordable := due + max(w.budget.Size()/2-w.budget.Used(), 0)/16/w.largest
	wanted := max(prefetchBytes/w.largest, int64(2+(runners+helpers-1)/helpers))
	for w.size = int(min(wanted, affordable, maxWindow)); w.size > 1; w.size-- {
		loading := int64(min(runners, helpers*w.size)) * t.chunkCost.Load()
		if w.account.Reserve(int64(w.size)*w.largest + loading + w.fixed) {
			break
		}
	}
	if int64(w.size) < due && !w.admitted && w.budget.Used() > w.account.Reserved() {
		return w.budget.Refusal("this stream", due*w.largest)
	}
	w.admitted = true
	w.account.Admit()
	return nil
}

// forgetOutliers gives back memory that was reserved for an unusually large task.
func (w *window) forgetOutliers(cost int64) {
	w.lately = max(w.lately, cost)
	w.counted++
	if w.counted < reviewEvery {
		return
	}
	if w.lately < w.largest/2 {
		w.largest = w.lately
		w.shrink()
	}
	w.lately = 0
	w.counted = 0
}

// yield gives memory to a stream that waits for it. A small
// stream has nothing to give, and would only queue behind that one.
func (w *window) yield() {
	if w.budget.Contended() && w.account.Reserved() > w.budget.Size()/smallShare {
		w.shrink()
	}
}

func (w *window) shrink() {
	w.size = 1
	w.account.Shrink()
}

// narrow leaves room for only the task that lacked memory. If it was alone already, it needs more.
func (w *window) narrow(wasAlone bool) {
	w.size = 1
	if wasAlone && w.admitted && w.account.Refused() <= w.budget.Size() {
		w.largest = max(w.largest, w.account.Refused())
		w.largest += w.largest / 4
	}
}

// await lets a running stream that is down to one task wait for that task's memory.
// Meanwhile newcomers are refused, and the other streams shrink to one task too.
func (w *window) await(ctx context.Context) error {
	if w.size > 1 || !w.admitted {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, memoryPatience)
	defer cancel()
	return w.account.Await(ctx, min(w.largest+w.fixed, w.budget.Size()))
}

func isOverload(err error) bool { return fault.From(err).Kind == fault.Overloaded }
