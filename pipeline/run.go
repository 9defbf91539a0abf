package pipeline

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/order"
	"batchwell/pipeline/stream"
	"batchwell/pipeline/work"
)

const (
	// These many requests in flight hide an object store's latency.
	remoteImageLanes  = 96
	remoteRecordLanes = 16
)

// policy is how a stream and a check differ.
type policy struct {
	// encode is nil for a check, which decodes all of each image and makes no batch.
	encode Encoder
	// tolerates picks the errors that only leave a record out, up to maxBad in a job.
	tolerates func(*fault.Error) bool
	maxBad    int64
}

// run builds the batches of a schedule ahead of their reader, as far as its
// memory allows. A reader that stalls holds that memory and no worker.
type run struct {
	*Dataset
	policy
	schedule *order.Schedule
	ctx      context.Context
	cancel   context.CancelFunc
	account  *memory.Account
	share    *work.Share

	// chunk is how many records a lane takes at a time.
	chunk           int
	lanes, maxLanes int
	// tickets invites one lane each to help with a job.
	tickets chan *job

	// window is how many jobs may exist, the one that the reader holds included.
	window int
	// largest is the most that a job is expected to need.
	largest int64
	// lately is the most that any of the last counted jobs has needed.
	lately   int64
	counted  int
	admitted bool
	held     *job
	building []*job
	spare    []*job
	// postponed has steps that were given up for lack of memory, to be built again.
	postponed []order.Step
}

func (d *Dataset) newRun(ctx context.Context, schedule *order.Schedule, p policy) (*run, error) {
	r := &run{
		Dataset: d, policy: p, schedule: schedule, account: d.engine.streamMemory.NewAccount(), share: d.engine.pool.NewShare(),
		chunk: stream.ChunkSize(d.data), maxLanes: d.engine.pool.Size(), window: 1,
	}
	switch {
	case d.readsFiles() && d.remote:
		r.chunk, r.maxLanes = 1, r.maxLanes+remoteImageLanes
	case d.readsFiles():
		r.chunk = 1
	case d.remote:
		r.maxLanes += remoteRecordLanes
	}
	if err := r.account.Charge(schedule.Bytes()); err != nil {
		return nil, err
	}
	r.ctx, r.cancel = context.WithCancel(ctx)
	r.tickets = make(chan *job, maxWindow+2*r.maxLanes)
	return r, nil
}

// next gives back the job before and waits for the one after it.
func (r *run) next() (*job, error) {
	r.releaseHeld()
	// A small stream has nothing to give, and would only queue behind the one that waits.
	if budget := r.engine.streamMemory; budget.Contended() && r.account.Reserved() > budget.Size()/smallShare {
		r.window = 1
		r.account.Shrink()
	}
	for {
		if err := r.topUp(); err != nil {
			return nil, cmp.Or(r.ctx.Err(), err)
		}
		if len(r.building) == 0 {
			return nil, io.EOF
		}
		j := r.building[0]
		<-j.done
		r.held, r.building = j, slices.Delete(r.building, 0, 1)
		switch {
		case r.ctx.Err() != nil:
			return nil, r.ctx.Err()
		case errors.Is(j.err, memory.ErrExhausted) && r.admitted && (!j.alone || fault.From(j.err).Kind == fault.Overloaded):
			r.startOverAlone()
		case j.err != nil:
			return nil, j.err
		default:
			return j, cmp.Or(r.fitWindow(j), r.topUp())
		}
	}
}

// topUp starts jobs until the window is full.
func (r *run) topUp() error {
	room := r.window - len(r.building)
	if r.held != nil {
		room--
	}
	for ; room > 0; room-- {
		step, ok := r.nextStep()
		if !ok {
			break
		}
		if err := r.awaitMemory(); err != nil {
			return err
		}
		r.launch(r.newJob(step))
	}
	return nil
}

func (r *run) launch(j *job) {
	j.alone, r.building = r.window == 1, append(r.building, j)
	helpers := r.helpersFor(j.count)
	j.helpers.Store(int32(helpers))
	for ; r.lanes < min(r.maxLanes, helpers*len(r.building)); r.lanes++ {
		go r.newLane().serve()
	}
	for range helpers {
		r.tickets <- j
	}
}

func (r *run) helpersFor(records int) int {
	return min(max((records+r.chunk-1)/r.chunk, 1), r.maxLanes)
}

func (r *run) nextStep() (order.Step, bool) {
	if len(r.postponed) == 0 {
		return r.schedule.Next()
	}
	step := r.postponed[0]
	r.postponed = r.postponed[1:]
	return step, true
}

func (r *run) releaseHeld() {
	if r.held != nil {
		r.held.free()
		r.spare, r.held = append(r.spare, r.held), nil
	}
}

func (r *run) releaseAll() {
	r.releaseHeld()
	for _, r.held = range r.building {
		<-r.held.done
		r.releaseHeld()
	}
	r.building = r.building[:0]
}

func (r *run) close() {
	r.cancel()
	r.releaseAll()
	close(r.tickets)
	r.account.Refund(r.schedule.Bytes())
	r.account.Shrink()
}
