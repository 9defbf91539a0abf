// Package stream takes records through the shared workers, in the steps of a schedule.
// One executor does that for a stream of batches, a check, and a pass over all records.
package stream

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"batchwell/metrics"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/order"
	"batchwell/pipeline/picture"
	"batchwell/pipeline/record"
	"batchwell/pipeline/work"
)

const (
	// A runner loads about chunkBytes at a time, in at most chunkRecords records.
	chunkBytes   = 512 << 10
	chunkRecords = 2048
)

// Resources is what all streams, checks and passes share.
type Resources struct {
	Pool     *work.Pool
	Memory   *memory.Budget
	Decoders *picture.Decoders
	Limits   limit.Set
	Metrics  *metrics.Metrics
}

// waiters is how many requests in flight hide an object store's latency, for a file each or for chunks of records.
func (r *Resources) waiters(fileEach bool) int {
	if fileEach {
		return max(96, 16*r.Pool.Size())
	}
	return max(16, 4*r.Pool.Size())
}

// Scope is what one of an executor's goroutines works with.
type Scope struct {
	// Temporary is freed after each chunk of records, and in a pass after each record.
	Temporary *memory.Arena
	Images    *picture.Loader

	ctx   context.Context
	share *work.Share
}

// compute runs part on a worker, unless it waits for files or takes workers itself.
func (s Scope) compute(waits bool, part func() error) error {
	if waits {
		return part()
	}
	return s.share.Do(s.ctx, part)
}

// A handler does one goroutine's part of each task.
type handler interface {
	// start runs once for a task, before any fill.
	start(t *task) error
	// fill deals with some of a task's slots.
	fill(t *task, from, to int) error
	// finish runs once for a task that has not failed, after every fill.
	finish(t *task) error
}

// workload is how streams, checks and passes differ.
type workload struct {
	schedule   *order.Schedule
	newHandler func(Scope) (handler, error)
	// chunk is how many records a runner takes at a time.
	chunk int
	// waiters is how many runners, beyond the workers, wait for an object store.
	waiters int
}

func chunkSize(source record.Source) int {
	fitting := chunkBytes * source.Len() / max(source.Describe().Bytes, 1)
	return int(min(max(fitting, 1), chunkRecords))
}

// executor does the steps of a schedule ahead of their reader, as far as its
// memory allows. A reader that stalls holds that memory and no worker.
type executor struct {
	resources *Resources
	load      workload
	ctx       context.Context
	cancel    context.CancelFunc
	share     *work.Share
	window    window

	runners, maxRunners int
	// tickets invites one runner each to help with a task.
	tickets chan *task

	// held is the task that the reader has, and running those after it.
	held    *task
	running []*task
	spare   []*task
	// postponed has steps that were given up, to be done before the schedule goes on.
	postponed []order.Step
	// serial is true if the next task must be done by one runner.
	serial bool
}

func newExecutor(ctx context.Context, resources *Resources, load workload) (*executor, error) {
	e := &executor{resources: resources, load: load, share: resources.Pool.NewShare()}
	e.maxRunners = resources.Pool.Size() + load.waiters
	if err := e.window.open(resources.Memory, load.schedule.Bytes()); err != nil {
		return nil, err
	}
	e.ctx, e.cancel = context.WithCancel(ctx)
	e.tickets = make(chan *task, maxWindow+2*e.maxRunners)
	return e, nil
}

// next gives back the task before and waits for the one after it. It gives io.EOF after the last.
func (e *executor) next() (*task, error) {
	e.releaseHeld()
	e.window.yield()
	for {
		if err := e.topUp(); err != nil {
			return nil, cmp.Or(e.ctx.Err(), err)
		}
		if len(e.running) == 0 {
			return nil, io.EOF
		}
		t := e.running[0]
		<-t.done
		e.held = t
		e.running = slices.Delete(e.running, 0, 1)
		switch {
		case e.ctx.Err() != nil:
			return nil, e.ctx.Err()
		case t.err == nil:
			return t, e.proceedFrom(t)
		case !errors.Is(t.err, memory.ErrExhausted) || !e.mayFitAlone(t):
			return nil, t.err
		}
		e.window.narrow(t.alone)
		e.serial = t.alone
		e.redo(t.step)
	}
}

func (e *executor) proceedFrom(t *task) error {
	if e.load.schedule.Remaining() != 1 {
		if err := e.window.fit(t, e.helpersFor(t.count()), e.maxRunners); err != nil {
			return err
		}
	}
	return e.topUp()
}

// mayFitAlone is true if a task that lacked memory could have it without the
// tasks and runners beside it. So the number of workers never decides whether it runs.
func (e *executor) mayFitAlone(t *task) bool {
	return !t.alone || !t.serial || e.window.admitted && isOverload(t.err)
}

// redo gives up the held task and all after it. The next is step, and then those others again.
func (e *executor) redo(step order.Step) {
	steps := []order.Step{step}
	for _, t := range e.running {
		steps = append(steps, t.step)
	}
	e.releaseAll()
	e.postponed = append(steps, e.postponed...)
}

// ready reports whether next would return a task without waiting.
func (e *executor) ready() bool { return len(e.running) > 0 && len(e.running[0].done) > 0 }

// topUp starts tasks until the window is full.
func (e *executor) topUp() error {
	room := e.window.size - len(e.running)
	if e.held != nil {
		room--
	}
	for ; room > 0; room-- {
		step, ok := e.nextStep()
		if !ok {
			break
		}
		if err := e.window.await(e.ctx); err != nil {
			return err
		}
		if err := e.launch(step); err != nil {
			return err
		}
	}
	return nil
}

func (e *executor) nextStep() (order.Step, bool) {
	if len(e.postponed) == 0 {
		return e.load.schedule.Next()
	}
	step := e.postponed[0]
	e.postponed = e.postponed[1:]
	return step, true
}

func (e *executor) launch(step order.Step) error {
	helpers := e.helpersFor(e.load.schedule.Estimate(step))
	if e.serial {
		helpers = 1
		e.serial = false
	}
	for ; e.runners < min(e.maxRunners, helpers*(len(e.running)+1)); e.runners++ {
		r, err := e.newRunner()
		if err != nil {
			return err
		}
		go r.serve(e.tickets)
	}
	t := e.takeTask()
	t.reset(step, helpers)
	t.alone = e.window.size == 1
	e.running = append(e.running, t)
	for range helpers {
		e.tickets <- t
	}
	return nil
}

func (e *executor) helpersFor(records int) int {
	chunks := (records + e.load.chunk - 1) / e.load.chunk
	return min(max(chunks, 1), e.maxRunners)
}

func (e *executor) takeTask() *task {
	last := len(e.spare) - 1
	if last < 0 {
		return newTask(e.window.account, e.resources.Limits.BatchBytes)
	}
	t := e.spare[last]
	e.spare = e.spare[:last]
	return t
}

func (e *executor) releaseHeld() {
	if e.held != nil {
		e.release(e.held)
		e.held = nil
	}
}

func (e *executor) release(t *task) {
	t.free()
	e.spare = append(e.spare, t)
}

func (e *executor) releaseAll() {
	e.releaseHeld()
	for _, t := range e.running {
		<-t.done
		e.release(t)
	}
	e.running = e.running[:0]
}

func (e *executor) close() {
	e.cancel()
	e.releaseAll()
	close(e.tickets)
	e.window.close()
}
