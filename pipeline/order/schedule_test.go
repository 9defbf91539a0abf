package order

import (
	"math"
	"reflect"
	"slices"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

type failer interface {
	Helper()
	Fatalf(string, ...any)
}

type served struct {
	Epoch, Index int64
	Records      []int64
	Cursor       string
}

func withDefaults(p Params) Params {
	p.Shards, p.Stride = max(p.Shards, 1), max(p.Stride, 1)
	return p
}

func schedule(t failer, data Data, p Params) *Schedule {
	t.Helper()
	s, err := NewSchedule(data, withDefaults(p))
	if err != nil {
		t.Fatalf("%v", err)
	}
	return s
}

func fill(s *Schedule, step Step) *Slots {
	slots := new(Slots)
	s.Fill(slots, step, nil)
	return slots
}

func stream(t failer, data Data, p Params) []served {
	t.Helper()
	s, batches := schedule(t, data, p), []served{}
	for step, ok := s.Next(); ok; step, ok = s.Next() {
		batches = append(batches, served{step.Epoch, step.Index, fill(s, step).Records, s.Cursor(step)})
	}
	if int64(len(batches)) != s.Remaining() || len(batches) > 0 && batches[0].Epoch != s.Epoch() {
		t.Fatalf("promised %d batches from epoch %d, served %v", s.Remaining(), s.Epoch(), batches)
	}
	return batches
}

// world runs every shard and joins their batches at each step.
func world(t failer, data Data, p Params) []served {
	t.Helper()
	steps := stream(t, data, p)
	for p.Shard = 1; p.Shard < p.Shards; p.Shard++ {
		batches := stream(t, data, p)
		if len(batches) != len(steps) {
			t.Fatalf("shard %d has %d batches, and shard 0 has %d", p.Shard, len(batches), len(steps))
		}
		for i, b := range batches {
			if b.Cursor != steps[i].Cursor {
				t.Fatalf("shards differ in their cursor at step %d", i)
			}
			steps[i].Records = append(steps[i].Records, b.Records...)
		}
	}
	return steps
}

func sortedRecords(batches []served) []int64 {
	var records []int64
	for _, b := range batches {
		records = append(records, b.Records...)
	}
	slices.Sort(records)
	return records
}

func someLengths(n int64) []uint32 {
	lengths := make([]uint32, n)
	for i := range lengths {
		lengths[i] = uint32(16 + derive(1, int64(i))%240)
	}
	return lengths
}

// anyStream also returns the records that an epoch has to serve.
func anyStream(t *rapid.T, most int64) (Data, Params, []int64) {
	data := Data{Records: rapid.Int64Range(0, most).Draw(t, "records"), BatchSize: rapid.IntRange(1, 9).Draw(t, "size")}
	all := appendRange(nil, 0, data.Records)
	if rapid.Bool().Draw(t, "split") {
		data.Subset = SplitShare(data.Records, 0.1, 0.9)
		all = members(data.Subset)
	}
	if rapid.Bool().Draw(t, "bucketed") {
		data.Lengths = someLengths(data.Records)
	}
	return data, Params{
		Shuffle: new(rapid.Bool().Draw(t, "shuffle")), Seed: new(rapid.Int64().Draw(t, "seed")),
		Epoch: new(rapid.Int64Range(0, 3).Draw(t, "epoch")), Shards: rapid.Int64Range(1, 7).Draw(t, "shards"),
	}, all
}

func TestKeepServesEachRecordOnceAndNoAvoidableEmptyBatch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data, p, all := anyStream(t, 1500)
		steps := world(t, data, p)
		if !slices.Equal(sortedRecords(steps), all) {
			t.Fatalf("served %v", steps)
		}
		avoidable := len(all) >= len(steps)*int(p.Shards)
		for p.Shard = range p.Shards {
			for _, b := range stream(t, data, p) {
				if len(b.Records) > data.BatchSize || len(b.Records) == 0 && avoidable {
					t.Fatalf("shard %d got %v", p.Shard, b)
				}
			}
		}
	})
}

func TestDropServesOnlyFullSteps(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data, p, all := anyStream(t, 1500)
		data.Remainder = Drop
		steps, width := world(t, data, p), data.BatchSize*int(p.Shards)
		if len(steps) != len(all)/width || len(slices.Compact(sortedRecords(steps))) != len(steps)*width {
			t.Fatalf("served %v", steps)
		}
	})
}

func TestPadFillsEveryBatchAndDealsEachRecordOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data, p, all := anyStream(t, 300)
		data.Remainder = Pad
		var own []served
		for p.Shard = range p.Shards {
			s := schedule(t, data, p)
			for step, ok := s.Next(); ok; step, ok = s.Next() {
				records := fill(s, step).Records
				dealt := fill(s, step).Dealt
				slots := s.Estimate(step)
				strangers := slices.ContainsFunc(records, func(n int64) bool { return !slices.Contains(all, n) })
				if slots != data.BatchSize || len(records) != slots || strangers {
					t.Fatalf("shard %d got %v", p.Shard, records)
				}
				own = append(own, served{Records: records[:dealt]})
			}
		}
		if !slices.Equal(sortedRecords(own), all) {
			t.Fatalf("dealt %v", own)
		}
	})
}

func TestLastStepBorrows(t *testing.T) {
	for shard, want := range [][][]int64{{{0, 1, 2}, {7}}, {{3, 4}, {8}}, {{5, 6}, {9}}} {
		got := stream(t, Data{Records: 10, BatchSize: 3}, Params{Shard: int64(shard), Shards: 3})
		if !reflect.DeepEqual([][]int64{got[0].Records, got[1].Records}, want) {
			t.Errorf("shard %d got %v, want %v", shard, got, want)
		}
	}
}

func TestResumeAtEveryPositionGivesTheRest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data, p, _ := anyStream(t, 60)
		data.Remainder = rapid.SampledFrom([]Remainder{Keep, Drop, Pad}).Draw(t, "remainder")
		p.Epochs = new(int64(2))
		p.Shard = p.Shards - 1
		whole := stream(t, data, p)
		for i, b := range whole {
			p.Cursor = b.Cursor
			for _, again := range []Params{p, {Cursor: b.Cursor, Shard: p.Shard, Shards: p.Shards}} {
				if got := stream(t, data, again); !reflect.DeepEqual(got, whole[i+1:]) {
					t.Fatalf("after batch %d got %v, want %v", i, got, whole[i+1:])
				}
			}
		}
	})
}

func TestResumeInOtherWorldsCompletesTheEpoch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data, p, all := anyStream(t, 400)
		var seen []served
		for steps := world(t, data, p); len(steps) > 0; steps = world(t, data, p) {
			if steps[0].Index != int64(len(seen)) {
				t.Fatalf("step %d has index %d", len(seen), steps[0].Index)
			}
			seen = append(seen, steps[:rapid.IntRange(1, len(steps)).Draw(t, "stop")]...)
			data.BatchSize = rapid.IntRange(1, 9).Draw(t, "size")
			p = Params{Cursor: seen[len(seen)-1].Cursor, Shards: rapid.Int64Range(1, 7).Draw(t, "shards")}
		}
		if !slices.Equal(sortedRecords(seen), all) {
			t.Fatalf("served %v", seen)
		}
	})
}

func TestStartStrideAndLimitSliceTheStream(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data, p, _ := anyStream(t, 100)
		p.Epochs = new(int64(4))
		whole := stream(t, data, p)
		if len(whole) > 0 && rapid.Bool().Draw(t, "resume") {
			p.Cursor, whole = whole[0].Cursor, whole[1:]
		}
		p.Start, p.Stride = rapid.Int64Range(0, 40).Draw(t, "start"), rapid.Int64Range(1, 20).Draw(t, "stride")
		p.Limit = new(rapid.Int64Range(0, 30).Draw(t, "limit"))
		want := []served{}
		for i := p.Start; i < int64(len(whole)) && int64(len(want)) < *p.Limit; i += p.Stride {
			want = append(want, whole[i])
		}
		if got := stream(t, data, p); !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestEpochsCountFromTheCursor(t *testing.T) {
	data := Data{Records: 4, BatchSize: 2}
	for i, b := range stream(t, data, Params{Epoch: new(int64(5))}) {
		got := stream(t, data, Params{Cursor: b.Cursor, Epochs: new(int64(2))})
		if len(got) != 3-i || got[len(got)-1].Epoch != 6 {
			t.Errorf("after batch %d got %v", i, got)
		}
	}
}

func TestEndlessStreams(t *testing.T) {
	forever := Params{Epochs: new(int64(0))}
	for _, data := range []Data{{BatchSize: 2}, {Records: 1, BatchSize: 2, Remainder: Drop}} {
		if got := stream(t, data, forever); len(got) > 0 {
			t.Errorf("%+v served %v", data, got)
		}
	}
	forever.Start = math.MaxInt64
	s := schedule(t, Data{Records: 10, BatchSize: 1}, forever)
	if step, ok := s.Next(); !ok || step.Epoch != math.MaxInt64/10 || step.Index != 7 || s.Remaining() != -1 {
		t.Errorf("got %+v of %d", step, s.Remaining())
	}
}

func TestListedRecordsAreServedAsListed(t *testing.T) {
	data := Data{Records: 300, BatchSize: 2, Remainder: Drop, Lengths: someLengths(300)}
	p := Params{Records: []int64{203, 17, 203}, Shuffle: new(true)}
	got := stream(t, data, p)
	if len(got) != 2 || !slices.Equal(append(got[0].Records, got[1].Records...), p.Records) {
		t.Fatalf("got %v", got)
	}
	p.Cursor = got[0].Cursor
	if !reflect.DeepEqual(stream(t, data, p), got[1:]) {
		t.Error("the resumed stream differs")
	}
}

func TestBucketsPadLittleInNoOrderOfLength(t *testing.T) {
	data := Data{Records: 20_011, BatchSize: 16, Lengths: someLengths(20_011), Remainder: Drop}
	steps := world(t, data, Params{Shuffle: new(true), Shards: 4})
	var used, padded, previous, rises int
	for _, step := range steps {
		longest := 0
		for _, record := range step.Records {
			used, longest = used+int(data.Lengths[record]), max(longest, int(data.Lengths[record]))
		}
		padded += longest * len(step.Records)
		if longest > previous {
			rises++
		}
		previous = longest
	}
	if used*100 < padded*97 || rises*10 < len(steps)*4 || rises*10 > len(steps)*6 {
		t.Errorf("%d of %d values are data; %d of %d steps are longer than the last", used, padded, rises, len(steps))
	}
}

func TestFillIsTheSameFromManyGoroutines(t *testing.T) {
	data := Data{Records: 2000, BatchSize: 4, Lengths: someLengths(2000)}
	p := Params{Shuffle: new(true), Epochs: new(int64(2))}
	s := schedule(t, data, p)
	var group sync.WaitGroup
	for _, want := range stream(t, data, p) {
		step, _ := s.Next()
		group.Go(func() {
			got := fill(s, step).Records
			if !slices.Equal(got, want.Records) || s.Estimate(step) != len(want.Records) {
				t.Errorf("got %v, want %v", got, want)
			}
		})
	}
	group.Wait()
}

func TestSortByLengthEqualsAPlainSort(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var keys []int64
		for offset, length := range rapid.SliceOfN(rapid.Uint32(), 1, 200).Draw(t, "lengths") {
			keys = append(keys, int64(length)<<offsetBits|int64(offset))
		}
		if want := slices.Sorted(slices.Values(keys)); !slices.Equal(sortByLength(keys), want) {
			t.Fatal("the orders differ")
		}
	})
}
