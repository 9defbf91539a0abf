package order

import (
	"math"
	"math/big"
)

// maxEpochsPassed bounds the epochs that start or stride may pass over where each must be measured.
const maxEpochsPassed = 100

// Step is one batch of a stream.
type Step struct {
	// Index counts the steps of Epoch, those before a resume included.
	Epoch, Index int64
	// from and to bound the positions that the step deals to all shards, of the epoch's end.
	from, to, end int64
	// substitution counts the times that Substitute has replaced the step's records.
	substitution int64
}

// Substitute gives the same step with filler in place of its records, and other filler each time.
func (s Step) Substitute() Step {
	s.substitution++
	return s
}

// Schedule is the sequence of batches of one stream.
type Schedule struct {
	data   Data
	shard  int64
	stride int64
	origin cursor
	// first is the order of the origin's epoch, and later that of the rest, which have laterBuckets.
	first, later Order
	laterBuckets bucketing
	// rules deals a whole epoch, once it is given its end.
	rules deal

	firstEpoch, total int64
	// epoch and step name the next batch, if left is not 0.
	epoch, step, left int64
}

// NewSchedule checks the parameters and finds the stream's first batch.
func NewSchedule(data Data, p Params) (*Schedule, error) {
	if err := p.validate(data); err != nil {
		return nil, err
	}
	fresh := cursor{version: cursorVersion, files: data.files(), content: data.content()}
	fresh.vocabularies = data.Vocabularies
	if len(p.Records) > 0 {
		data = data.only(p.Records)
	}
	s := &Schedule{data: data, shard: p.Shard, stride: p.Stride}
	s.rules = deal{to: data.Len(), size: int64(data.BatchSize), shards: p.Shards, remainder: data.Remainder}
	if data.bucketed() {
		s.laterBuckets = newBucketing(s.rules)
	}
	fresh.selection = data.selection()
	fresh.buckets = s.laterBuckets
	origin, err := p.begin(fresh, data)
	if err != nil {
		return nil, err
	}
	s.origin = origin
	s.later = data.order(origin.shuffling(), s.laterBuckets)
	s.first = s.later
	if origin.buckets != s.laterBuckets {
		s.first = data.order(origin.shuffling(), origin.buckets)
	}
	if data.varies() && max(p.Start, p.Stride) > maxEpochsPassed*max(s.Batches(), p.Shards) {
		return nil, invalid("start and stride may pass over at most %d epochs of a packed mix", maxEpochsPassed).
			WithHint("give epoch, or a cursor")
	}
	s.epoch = origin.epoch
	s.total = s.count(p)
	s.left = s.total
	if s.total < 0 {
		s.left = or(p.Limit, -1)
	}
	s.advance(p.Start)
	s.firstEpoch = s.epoch
	return s, nil
}

// InFileOrder schedules one unshuffled epoch for one shard.
func InFileOrder(data Data) (*Schedule, error) {
	return NewSchedule(data, Params{Shards: 1, Stride: 1})
}

// count returns the number of batches in the stream, or -1 if it has no end or that is not known yet.
func (s *Schedule) count(p Params) int64 {
	epochsAfter := s.origin.lastEpoch - s.origin.epoch
	if s.data.varies() && epochsAfter > 0 {
		return -1
	}
	if s.origin.lastEpoch == endless && s.Batches() > 0 {
		return or(p.Limit, -1)
	}
	n := big.NewInt(epochsAfter)
	n.Mul(n, big.NewInt(s.Batches()))
	n.Add(n, big.NewInt(s.dealOf(s.origin.epoch).steps()-p.Start))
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
	for {
		inEpoch := s.dealOf(s.epoch).steps() - s.step
		if n < inEpoch {
			s.step += n
			return
		}
		n -= inEpoch
		perEpoch := s.Batches()
		var passed int64
		if perEpoch > 0 && !s.data.varies() {
			passed = n / perEpoch
		}
		if perEpoch == 0 || passed >= s.origin.lastEpoch-s.epoch {
			s.left = 0
			return
		}
		n -= passed * perEpoch
		s.epoch += 1 + passed
		s.step = 0
	}
}

func (s *Schedule) orderOf(epoch int64) Order {
	if epoch == s.origin.epoch {
		return s.first
	}
	return s.later
}

// wholeDeal deals all of an epoch.
func (s *Schedule) wholeDeal(epoch int64) deal {
	d := s.rules
	d.to = s.later.Len(epoch)
	return d
}

// dealOf deals what the cursor leaves of an epoch.
func (s *Schedule) dealOf(epoch int64) deal {
	d := s.wholeDeal(epoch)
	if epoch == s.origin.epoch {
		d.from = s.origin.served
	}
	return d
}

// Records counts an epoch's records over all shards.
func (s *Schedule) Records() int64 { return s.data.Len() }

// Batches counts this shard's batches in the whole of the first epoch. Only a packed mix has epochs that differ.
func (s *Schedule) Batches() int64 { return s.wholeDeal(s.origin.epoch).steps() }

// Left counts the positions, over all shards, and the steps that the cursor leaves of its epoch.
func (s *Schedule) Left() (positions, batches int64) {
	d := s.dealOf(s.origin.epoch)
	if s.data.budgeted() && d.remainder == Keep {
		return d.steps() * d.shards, d.steps() // The last step's batches are divided.
	}
	return d.to - d.from, d.steps()
}

// Seed is the stream's seed, from the parameters or the cursor.
func (s *Schedule) Seed() int64 { return s.origin.seed }

// Epoch is that of the stream's first batch.
func (s *Schedule) Epoch() int64 { return s.firstEpoch }

// Remaining counts all the batches that this stream sends. It is -1 if it never ends, or has epochs that differ.
func (s *Schedule) Remaining() int64 { return s.total }

// Bytes bounds the memory that the schedule holds.
func (s *Schedule) Bytes() int64 {
	switch {
	case s.data.Grouping != nil:
		return s.data.Grouping.bytes(s.data.Len())
	case s.origin.buckets == s.laterBuckets:
		return s.laterBuckets.bytes()
	}
	return s.origin.buckets.bytes() + s.laterBuckets.bytes()
}

// Next returns the next batch's step, or false at the stream's end.
func (s *Schedule) Next() (Step, bool) {
	if s.left == 0 {
		return Step{}, false
	}
	d := s.dealOf(s.epoch)
	step := Step{Epoch: s.epoch, Index: s.step, from: d.boundary(s.step), to: d.boundary(s.step + 1), end: d.to}
	if s.epoch == s.origin.epoch {
		step.Index += s.origin.steps
	}
	if s.left > 0 {
		s.left--
	}
	if s.left != 0 {
		s.advance(s.stride)
	}
	return step, true
}

// Estimate is about how many slots a step has.
func (s *Schedule) Estimate(step Step) int {
	from, to := s.rules.share(step, s.shard)
	if s.rules.remainder == Pad {
		to = from + s.rules.size
	}
	perPosition := (s.data.Len() + step.end - 1) / step.end
	return int((to - from) * perPosition)
}

// Fill sets slots to this shard's at a step. positions is storage to reuse, which it returns.
// Like Estimate and Cursor, it is safe for concurrent use.
func (s *Schedule) Fill(slots *Slots, step Step, positions []int64) []int64 {
	slots.Reset()
	order := s.orderOf(step.Epoch)
	from, to := s.rules.share(step, s.shard)
	if s.data.budgeted() && s.rules.remainder == Keep && s.shard >= step.to-step.from-1 {
		s.divideLast(slots, order, step)
	} else {
		positions = appendRange(positions[:0], from, to)
		order.Append(slots, step.Epoch, positions)
	}
	slots.Dealt = len(slots.Records)
	slots.DealtRows = len(slots.RowEnds)
	if s.rules.remainder == Pad && to-from < s.rules.size {
		positions = s.rules.appendFiller(positions[:0], step, s.shard, to-from)
		order.Append(slots, step.Epoch, positions)
	}
	return positions
}

// divideLast deals the records of a step's last batch to its shard and to those that the step leaves over.
func (s *Schedule) divideLast(slots *Slots, order Order, step Step) {
	var whole Slots
	order.Append(&whole, step.Epoch, []int64{step.to - 1})
	before := step.to - step.from - 1
	among := deal{shards: s.rules.shards - before}
	from, to := among.share(Step{to: int64(len(whole.Records))}, s.shard-before)
	for slot := from; slot < to; slot++ {
		slots.add(&whole, int(slot))
	}
}

// Cursor continues the stream after a step, on any shard.
func (s *Schedule) Cursor(step Step) string {
	c := s.origin
	if step.Epoch != c.epoch {
		c.buckets = s.laterBuckets
	}
	c.epoch = step.Epoch
	c.served = step.to
	c.steps = step.Index + 1
	return c.String()
}
