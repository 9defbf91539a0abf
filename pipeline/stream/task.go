package stream

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"batchwell/pipeline/limit"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/order"
)

// bytesPerError is about what a skipped record takes, beyond its text.
const bytesPerError = 512

// task is one step being done. Its storage is reused for a later one.
type task struct {
	step  order.Step
	slots order.Slots
	// positions is storage for finding the slots.
	positions []int64
	// alone is true if the task has all of its executor's memory, and serial if it has one runner.
	alone, serial bool
	// output holds the batch, scratch its values before padding, and message its encoding.
	output, scratch, message memory.Arena
	// draft is nil in a pass.
	draft *draft

	begin   sync.Once
	taken   atomic.Int64
	helpers atomic.Int32
	// stopAt is the first slot known to fail the task: later ones need no work.
	stopAt atomic.Int64

	mu  sync.Mutex
	bad []badSlot

	// These are ready when done yields.
	done chan struct{}
	err  error
	// cost is the task's memory at its peak, and chunkCost the most that a runner needed besides.
	cost      int64
	chunkCost atomic.Int64
}

// badSlot is a record that failed.
type badSlot struct {
	slot    int
	err     error
	skipped bool
}

func bySlot(a, b badSlot) int { return cmp.Compare(a.slot, b.slot) }

func newTask(account *memory.Account, batchBytes limit.Limit) *task {
	return &task{
		output:  memory.Arena{Account: account, Check: batchBytes.Check},
		scratch: memory.Arena{Account: account, Check: batchBytes.Check},
		message: memory.Arena{Account: account},
		done:    make(chan struct{}, 1),
	}
}

func (t *task) reset(step order.Step, helpers int) {
	t.step = step
	t.serial = helpers == 1
	t.begin = sync.Once{}
	t.err = nil
	t.bad = nil
	t.taken.Store(0)
	t.helpers.Store(int32(helpers))
	t.stopAt.Store(0)
}

func (t *task) count() int { return len(t.slots.Records) }

// epochOf decides a slot's draws. A mix augments each repeat of a record anew.
func (t *task) epochOf(slot int) int64 {
	if len(t.slots.Laps) > 0 {
		return t.slots.Laps[slot]
	}
	return t.step.Epoch
}

func (t *task) stopsBefore(slot int) bool { return int64(slot) >= t.stopAt.Load() }

// fail ends the task at a slot. Those before it still run, so the first
// error is the same for any number of workers.
func (t *task) fail(slot int, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.bad = append(t.bad, badSlot{slot: slot, err: err})
	t.stopAt.Store(min(t.stopAt.Load(), int64(slot)))
}

// skip leaves a slot out. Once more than most of its own records are, the task ends early.
func (t *task) skip(slot int, err error, most int64) {
	if full := t.output.Charge(bytesPerError + 2*int64(len(err.Error()))); full != nil {
		t.fail(slot, full)
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.bad = append(t.bad, badSlot{slot: slot, err: err, skipped: true})
	// The pieces of one record may have several slots.
	if len(t.slots.Pieces) == 0 && int64(len(t.bad)-(t.count()-t.slots.Dealt)) > most {
		last := slices.MaxFunc(t.bad, bySlot).slot
		t.stopAt.Store(min(t.stopAt.Load(), int64(last)))
	}
}

// firstFailure sorts the bad slots and returns the first error that was not skipped.
func (t *task) firstFailure() error {
	slices.SortFunc(t.bad, bySlot)
	for _, bad := range t.bad {
		if !bad.skipped {
			return bad.err
		}
	}
	return nil
}

func (t *task) noteCost() {
	t.cost = max(t.cost, t.output.Size()+t.scratch.Size()+t.message.Size())
}

func (t *task) noteChunkCost(bytes int64) { t.chunkCost.Store(max(t.chunkCost.Load(), bytes)) }

func (t *task) free() {
	t.output.Free()
	t.scratch.Free()
	t.message.Free()
	if t.draft != nil {
		t.draft.forget()
	}
}
