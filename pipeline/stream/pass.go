package stream

import (
	"context"
	"errors"
	"io"
	"sync"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/order"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
)

// ErrEnough, returned by a visitor, ends the pass early without an error.
var ErrEnough = errors.New("the pass has seen enough")

// Scanner runs passes, which visit records for what must be known before the first batch.
type Scanner struct {
	Resources *Resources
	// Progress, which may be nil, gets the records done and in all.
	Progress func(done, total int64)
}

// Loadable is the part of a record.Reader that a pass calls.
type Loadable interface {
	Load(ctx context.Context, records []int64, alloc memory.Allocator) error
}

// Visitor is one goroutine's part in a pass.
type Visitor struct {
	Reader Loadable
	// Visit gets a record's index among those Reader has loaded, and its number.
	Visit func(loaded int, number int64) error
	// Waits is true if Visit reads files or takes a worker itself, and so must not hold one.
	Waits bool
}

// Run visits each record once, in no fixed order. It calls newVisitor from the
// caller's goroutine, once for each that it starts, and at least once.
func (s Scanner) Run(ctx context.Context, source record.Source, newVisitor func(Scope) (Visitor, error)) error {
	return s.RunRange(ctx, source, 0, source.Len(), newVisitor)
}

// RunRange is Run for the records numbered from first up to end.
func (s Scanner) RunRange(
	ctx context.Context, source record.Source, first, end int64, newVisitor func(Scope) (Visitor, error),
) error {
	chunk := chunkSize(source)
	schedule, err := order.InFileOrder(order.Data{Records: end - first, BatchSize: chunk})
	if err != nil {
		return err
	}
	stops := new(sync.Map)
	load := workload{schedule: schedule, chunk: chunk}
	load.newHandler = func(scope Scope) (handler, error) {
		visitor, err := newVisitor(scope)
		buffers := memory.Arena{Account: scope.Temporary.Account}
		return &visiting{visitor: visitor, scope: scope, first: first, stops: stops, buffers: &buffers}, err
	}
	if source.Describe().Remote {
		load.waiters = s.Resources.waiters(false)
	}
	e, err := newExecutor(ctx, s.Resources, load)
	if err != nil {
		return err
	}
	defer e.close()
	if first == end {
		_, err := e.newRunner()
		return err
	}
	for done := first; ; {
		t, err := e.next()
		if errors.Is(err, io.EOF) || errors.Is(err, ErrEnough) {
			return nil
		}
		if err != nil {
			return err
		}
		stops.Delete(t.step.Index)
		done += int64(t.count())
		if s.Progress != nil {
			s.Progress(done, source.Len())
		}
	}
}

// visiting is the handler of a pass. Each of its tasks is one chunk.
type visiting struct {
	visitor Visitor
	scope   Scope
	first   int64
	// stops has the slot that each step has reached, so that one done again visits no record twice.
	stops   *sync.Map
	buffers *memory.Arena
}

func (v *visiting) start(t *task) error {
	for i := range t.slots.Records {
		t.slots.Records[i] += v.first
	}
	return nil
}

func (v *visiting) fill(t *task, _, _ int) error {
	stop, _ := v.stops.LoadOrStore(t.step.Index, new(int))
	visited := stop.(*int)
	records := t.slots.Records[*visited:]
	defer func() { t.noteChunkCost(v.buffers.Free()) }()
	if err := v.visitor.Reader.Load(v.scope.ctx, records, v.buffers); err != nil {
		return err
	}
	return v.scope.compute(v.visitor.Waits, func() error {
		for loaded, number := range records {
			if err := v.visitor.Visit(loaded, number); err != nil {
				return err
			}
			*visited++
			v.scope.Temporary.Free()
			if v.visitor.Waits && v.scope.ctx.Err() != nil {
				return v.scope.ctx.Err()
			}
		}
		return nil
	})
}

func (v *visiting) finish(*task) error { return nil }

// ValuesOf parses a loaded record. It gives nil for one whose content is bad: streaming will report that one.
func ValuesOf(reader record.Reader, loaded int) ([]record.Value, error) {
	values, err := reader.Parse(loaded)
	if err == nil {
		return values, nil
	}
	problem := fault.From(err)
	if problem.Skippable {
		return nil, nil
	}
	return nil, problem.At(reader.Place(loaded))
}

// Values visits what ValuesOf gives of each record for keys.
func (s Scanner) Values(
	ctx context.Context, source record.Source, keys []spec.Key, newVisit func() func(int64, []record.Value) error,
) error {
	return s.Run(ctx, source, func(Scope) (Visitor, error) {
		reader, err := source.NewReader(keys, nil)
		visit := newVisit()
		return Visitor{Reader: reader, Visit: func(loaded int, number int64) error {
			values, err := ValuesOf(reader, loaded)
			if err != nil {
				return err
			}
			return visit(number, values)
		}}, err
	})
}
