package stream

import (
	"context"
	"errors"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"batchwell/imaging"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/work"
)

const (
	chunkBytes   = 512 << 10
	chunkRecords = 2048
	// remoteLanes keeps enough requests in flight to hide a store's latency.
	remoteLanes = 16
)

// ErrEnough, returned by a visitor, ends the scan early without an error.
var ErrEnough = errors.New("the scan has seen enough")

// Scanner runs scans on the shared workers.
type Scanner struct {
	Pool   *work.Pool
	Memory *memory.Budget
	// Progress gets the records done and in all.
	Progress func(done, total int64)
}

// Scope is what one goroutine of a scan works with.
type Scope struct {
	Worker *work.Lane
	// Temporary is freed after each record.
	Temporary *memory.Arena
}

// Visitor is one goroutine's part in a scan.
type Visitor struct {
	Reader record.Reader
	// Visit gets a record's index among those Reader has loaded, and its number.
	Visit func(loaded int, record int64) error
	// Waits is true if Visit reads files or takes a worker itself, and so must not hold one.
	Waits bool
}

// ChunkSize is how many of a dataset's records to load at a time.
func ChunkSize(data record.Source) int {
	return int(min(max(chunkBytes*data.Len()/max(data.Describe().Bytes, 1), 1), chunkRecords))
}

// Run visits the records in no fixed order. It calls newVisitor from the
// caller's goroutine, once for each that it starts.
func (s Scanner) Run(ctx context.Context, data record.Source, newVisitor func(Scope) (Visitor, error)) error {
	account, share := s.Memory.NewAccount(), s.Pool.NewShare()
	defer account.Shrink()
	group, ctx := errgroup.WithContext(ctx)
	pass := &pass{Scanner: s, total: data.Len(), chunk: int64(ChunkSize(data))}
	lanes := int64(s.Pool.Size())
	if data.Describe().Remote {
		lanes = max(lanes, remoteLanes)
	}
	for range max(min(lanes, pass.total/pass.chunk), 1) {
		lane := Scope{share.NewLane(), &memory.Arena{Account: account}}
		buffers := &memory.Arena{Account: account}
		visitor, err := newVisitor(lane)
		group.Go(func() (failure error) {
			defer fault.Recover(&failure)
			defer buffers.Free()
			defer lane.Temporary.Free()
			if err != nil {
				return err
			}
			return pass.run(ctx, lane, buffers, visitor)
		})
	}
	if err := group.Wait(); !errors.Is(err, ErrEnough) {
		return err
	}
	return nil
}

type pass struct {
	Scanner
	total, chunk int64
	next, done   atomic.Int64
}

func (p *pass) run(ctx context.Context, lane Scope, buffers *memory.Arena, v Visitor) error {
	var records []int64
	visitAll := func(*imaging.Worker) error {
		for loaded, record := range records {
			if err := v.Visit(loaded, record); err != nil {
				return err
			}
			lane.Temporary.Free()
			if v.Waits && ctx.Err() != nil {
				return ctx.Err()
			}
		}
		return nil
	}
	for {
		end := p.next.Add(p.chunk)
		records = records[:0]
		for record := end - p.chunk; record < min(end, p.total); record++ {
			records = append(records, record)
		}
		if len(records) == 0 {
			return nil
		}
		err := v.Reader.Load(ctx, records, buffers)
		if err == nil && v.Waits {
			err = visitAll(nil)
		} else if err == nil {
			err = lane.Worker.Do(ctx, visitAll)
		}
		if err != nil {
			return err
		}
		buffers.Free()
		p.Progress(p.done.Add(int64(len(records))), p.total)
	}
}

// Values visits the values that each record has for keys. It passes over a
// record whose content is bad, with nil: streaming will report that one.
func (s Scanner) Values(ctx context.Context, data record.Source, keys []spec.Key, newVisit func() func(int64, []record.Value) error) error {
	return s.Run(ctx, data, func(Scope) (Visitor, error) {
		reader, err := data.NewReader(keys, nil)
		visit := newVisit()
		return Visitor{Reader: reader, Visit: func(loaded int, number int64) error {
			values, err := reader.Parse(loaded)
			if err == nil {
				return visit(number, values)
			}
			if problem := fault.From(err); !problem.Skippable {
				return problem.At(reader.Place(loaded))
			}
			return visit(number, nil)
		}}, err
	})
}
