package stream

import (
	"context"
	"runtime"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/order"
)

// largeTask is the size from which a window holds few tasks. Smaller ones are best sent in bursts.
const largeTask = 1 << 20

// runner is one of an executor's goroutines. It takes chunks of the oldest
// unfinished task, and the last runner to leave a task finishes it.
type runner struct {
	ctx       context.Context
	schedule  *order.Schedule
	chunk     int
	handler   handler
	temporary memory.Arena
}

func (e *executor) newRunner() (r *runner, err error) {
	r = &runner{ctx: e.ctx, schedule: e.load.schedule, chunk: e.load.chunk}
	r.temporary.Account = e.window.account
	images := e.resources.Decoders.NewLoader(e.share, &r.temporary)
	r.handler, err = e.load.newHandler(Scope{Temporary: &r.temporary, Images: images, ctx: e.ctx, share: e.share})
	return r, err
}

func (r *runner) serve(tickets <-chan *task) {
	for t := range tickets {
		t.begin.Do(func() { attempt(t, -1, func() error { return r.start(t) }) })
		for {
			from := int(t.taken.Add(int64(r.chunk))) - r.chunk
			if t.stopsBefore(from) {
				break
			}
			attempt(t, from, func() error { return r.fill(t, from) })
			t.noteChunkCost(r.temporary.Free())
		}
		if t.helpers.Add(-1) == 0 {
			t.err = fault.Contain(func() error { return r.finish(t) })
			r.temporary.Free()
			large := t.cost >= largeTask
			t.done <- struct{}{}
			if large {
				// Or the reader would get a processor only once the runners have run out of tasks.
				runtime.Gosched()
			}
		}
	}
}

// attempt runs a part of a task. Its error or panic fails the task at slot.
func attempt(t *task, slot int, part func() error) {
	if err := fault.Contain(part); err != nil {
		t.fail(slot, err)
	}
}

func (r *runner) start(t *task) error {
	// A slot is in the task's lists and in the batch's. A mix or packed rows add to those.
	const bytesPerSlot, bytesPerExtra = 4*8 + 1, 6 * 8
	estimate := r.schedule.Estimate(t.step)
	if err := t.output.Charge(int64(estimate+1) * bytesPerSlot); err != nil {
		return err
	}
	t.positions = r.schedule.Fill(&t.slots, t.step, t.positions)
	beyond := max(t.count()-estimate, 0)*bytesPerSlot + (len(t.slots.Parts)+len(t.slots.Pieces))*bytesPerExtra
	if err := t.output.Charge(int64(beyond)); err != nil {
		return err
	}
	t.stopAt.Store(int64(t.count()))
	return r.handler.start(t)
}

func (r *runner) fill(t *task, from int) error {
	if err := r.ctx.Err(); err != nil {
		return err
	}
	return r.handler.fill(t, from, min(from+r.chunk, t.count()))
}

func (r *runner) finish(t *task) error {
	if err := t.firstFailure(); err != nil {
		return err
	}
	t.cost = 0
	t.noteCost()
	return r.handler.finish(t)
}
