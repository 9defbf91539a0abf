package order

import (
	"math"
	"math/big"
)

// Step is one batch of a stream.
type Step struct {
	// Index counts the steps of Epoch, those before a resume included.
	Epoch, Index int64
	// from and to bound the positions that the step deals to all shards.
	from, to int64
	// substitution counts the times that Substitute has replaced the step's records.
	substitution int64
}

// Substitute gives the same step with filler in place of its records, and other filler each time.
func (s Step) Substitute() Step {
	s.substitution++
	return s
}

// stretch is an epoch, or what a cursor leaves of one.
type stretch struct {
	order   Order
	deal    deal
	buckets bucketing
}

// Schedule is the sequence of batches of one stream.
type Schedule struct {
	shard  int64
	stride int64
	origin cursor
	// rest is what is left of the origin's epoch, and whole each later one.
	rest, whole stretch

	firstEpoch, total int64
	// epoch and step name the next batch, if left is not 0.
	epoch, step, left int64
}

// NewSchedule checks the parameters and finds the stream's first batch.
func NewSchedule(data Data, p Params) (*Schedule, error) {
	if err := p.validate(data); err != nil {
		return nil, err
	}
	records := data.unshuffled()
	whole := deal{to: records.Len(), size: int64(data.BatchSize), shards: p.Shards, remainder: data.Remainder}
	fresh := cursor{version: cursorVersion, files: data.files(), content: data.content()}
	fresh.vocabularies = data.Vocabularies
	listed := len(p.Records) > 0
	if listed {
		records = list(p.Records)
		whole.to = records.Len()
		if whole.remainder == Drop {
			whole.remainder = Keep
		}
		fresh.selection = int64(derive(0, p.Records...))
	} else if data.Lengths != nil {
		fresh.selection = int64(digestLengths(data.Lengths))
		fresh.buckets = newBucketing(whole)
	}
	origin, err := p.begin(fresh, whole.to, data.Misread)
	if err != nil {
		return nil, err
	}
	if origin.shuffle && !listed {
		records = shuffled{records, origin.seed}
	}

	s := &Schedule{shard: p.Shard, stride: p.Stride, origin: origin, epoch: origin.epoch}
	s.whole = stretch{inBuckets(records, data.Lengths, fresh.buckets, origin), whole, fresh.buckets}
	s.rest = s.whole
	s.rest.deal.from = origin.served
	if origin.buckets != fresh.buckets {
		s.rest.order = inBuckets(records, data.Lengths, origin.buckets, origin)
		s.rest.buckets = origin.buckets
	}
	s.total = s.count(p)
	s.left = s.total
	s.advance(p.Start)
	s.firstEpoch = s.epoch
	return s, nil
}

// InFileOrder schedules one unshuffled epoch for one shard.
func InFileOrder(data Data) (*Schedule, error) {
	return NewSchedule(data, Params{Shards: 1, Stride: 1})
}

// count returns the number of batches in the stream, or -1 if it has no end.
func (s *Schedule) count(p Params) int64 {
	if s.origin.lastEpoch == endless && s.Batches() > 0 {
		return or(p.Limit, -1)
	}
	n := big.NewInt(s.origin.lastEpoch - s.origin.epoch)
	n.Mul(n, big.NewInt(s.Batches()))
	n.Add(n, big.NewInt(s.rest.deal.steps()-p.Start))
	n.Add(n, big.NewInt(p.Stride-1))
	n.Div(n, big.NewInt(p.Stride))
	limit := or(p.Limit, math.MaxInt64)
	if n.Cmp(big.NewInt(limit)) > 0 {
		return limit
	}
	return max(n.Int64(), 0)
}

// advance moves on by n batches, across epochs.
func (s *Schedule) advance(n int64) {
	inEpoch := s.stretchOf(s.epoch).deal.steps() - s.step
	if n < inEpoch {
		s.step += n
		return
	}
	n -= inEpoch
	perEpoch := s.Batches()
	if perEpoch == 0 || n/perEpoch >= s.origin.lastEpoch-s.epoch {
		s.left = 0
		return
	}
	s.epoch += 1 + n/perEpoch
	s.step = n % perEpoch
}

func (s *Schedule) stretchOf(epoch int64) *stretch {
	if epoch == s.origin.epoch {
		return &s.rest
	}
	return &s.whole
}

// Records counts an epoch's records over all shards.
func (s *Schedule) Records() int64 { return s.whole.deal.to }

// Batches counts this shard's batches in a whole epoch.
func (s *Schedule) Batches() int64 { return s.whole.deal.steps() }

// Left is Records and Batches for what the cursor leaves of its epoch.
func (s *Schedule) Left() (records, batches int64) {
	return s.rest.deal.to - s.rest.deal.from, s.rest.deal.steps()
}

// Seed is the stream's seed, from the parameters or the cursor.
func (s *Schedule) Seed() int64 { return s.origin.seed }

// Epoch is that of the stream's first batch.
func (s *Schedule) Epoch() int64 { return s.firstEpoch }

// Remaining counts all the batches that this stream sends, or is -1 if it never ends.
func (s *Schedule) Remaining() int64 { return s.total }

// Bytes bounds the memory that the schedule holds, which is 0 without buckets.
func (s *Schedule) Bytes() int64 {
	if s.rest.buckets == s.whole.buckets {
		return s.whole.buckets.bytes()
	}
	return s.rest.buckets.bytes() + s.whole.buckets.bytes()
}

// Next returns the next batch's step, or false at the stream's end.
func (s *Schedule) Next() (Step, bool) {
	if s.left == 0 {
		return Step{}, false
	}
	d := s.stretchOf(s.epoch).deal
	step := Step{Epoch: s.epoch, Index: s.step, from: d.boundary(s.step), to: d.boundary(s.step + 1)}
	if s.epoch == s.origin.epoch {
		step.Index += s.origin.steps
	}
	if s.left > 0 {
		s.left--
	}
	s.advance(s.stride)
	return step, true
}

// Count gives the number of slots that Fill appends, and how many of them, the
// first, are no filler. Like Fill and Cursor, it is safe for concurrent use.
func (s *Schedule) Count(step Step) (slots, dealt int) {
	d := s.whole.deal
	from, to := d.share(step, s.shard)
	if d.remainder == Pad {
		return int(d.size), int(to - from)
	}
	return int(to - from), int(to - from)
}

// Fill appends this shard's record numbers at a step.
func (s *Schedule) Fill(dst []int64, step Step) []int64 {
	filled := s.whole.deal.appendPositions(dst, step, s.shard)
	s.stretchOf(step.Epoch).order.Resolve(step.Epoch, filled[len(dst):])
	return filled
}

// Cursor continues the stream after a step, on any shard.
func (s *Schedule) Cursor(step Step) string {
	c := s.origin
	c.epoch = step.Epoch
	c.served = step.to
	c.steps = step.Index + 1
	c.buckets = s.stretchOf(step.Epoch).buckets
	return c.String()
}
