package order

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// visit is one serving of a record, and a value's place in it. An empty record has the value -1.
type visit struct{ part, lap, record, value int64 }

func visitOf(slots *Slots, slot int) visit {
	if len(slots.Parts) == 0 {
		return visit{record: slots.Records[slot]}
	}
	return visit{part: slots.Parts[slot], lap: slots.Laps[slot], record: slots.Records[slot]}
}

func anyGrouping(t *rapid.T) Data {
	g := &Grouping{Rule: rapid.SampledFrom([]Rule{Concat, BestFit, Budget}).Draw(t, "rule"), Multiple: 1}
	g.Width = rapid.Int64Range(1, 40).Draw(t, "width")
	length := rapid.Uint32Range(0, 90)
	if g.Rule == Budget {
		length = rapid.Uint32Range(0, uint32(g.Width))
	}
	data := Data{Grouping: g, Remainder: rapid.SampledFrom([]Remainder{Keep, Pad}).Draw(t, "remainder")}
	if rapid.Bool().Draw(t, "mixed") {
		data.Mix = anyMix(t)
		for i, part := range data.Mix.Parts {
			n := int(part.Records.Len(0))
			data.Mix.Parts[i].Lengths = rapid.SliceOfN(length, n, n).Draw(t, "lengths")
		}
		return data
	}
	data.Lengths = append([]uint32{}, rapid.SliceOfN(length, 0, 80).Draw(t, "lengths")...)
	data.Records = int64(len(data.Lengths))
	if rapid.Bool().Draw(t, "split") {
		data.Subset = SplitShare(data.Records, 0.2, 0.9)
	}
	return data
}

// valuesOf lists what an epoch has to serve.
func valuesOf(data Data, shuffle shuffling, epoch int64) map[visit]int {
	plain := data
	plain.Grouping = nil
	var all Slots
	plain.order(shuffle, bucketing{}).Append(&all, epoch, appendRange(nil, 0, data.Len()))
	values := map[visit]int{}
	for slot, length := range data.lengths().of(&all) {
		addValues(values, visitOf(&all, slot), 0, int(length))
	}
	return values
}

func addValues(values map[visit]int, v visit, from, to int) {
	if from == to {
		v.value = -1
		values[v]++
	}
	for v.value = int64(from); v.value < int64(to); v.value++ {
		values[v]++
	}
}

// noteServed checks a batch against the width, and adds what it holds beside filler.
func noteServed(t failer, data Data, slots *Slots, values map[visit]int) {
	width := int(data.Grouping.Width)
	lengths := data.lengths().of(slots)
	if data.budgeted() {
		if len(lengths) > 0 && len(lengths)*int(slices.Max(lengths)) > width {
			t.Fatalf("a batch has the lengths %v", lengths)
		}
		for slot, length := range lengths[:slots.Dealt] {
			addValues(values, visitOf(slots, slot), 0, int(length))
		}
		return
	}
	start := 0
	for row, end := range slots.RowEnds {
		used := 0
		for _, piece := range slots.Pieces[start:end] {
			used += piece.To - piece.From
			length := int(lengths[piece.Slot])
			if data.Grouping.Rule == BestFit && length <= width && piece.To-piece.From != length {
				t.Fatalf("a record of %d was cut to %v", length, piece)
			}
			if row < slots.DealtRows {
				addValues(values, visitOf(slots, piece.Slot), piece.From, piece.To)
			}
		}
		if used > width {
			t.Fatalf("a row has %d values", used)
		}
		start = end
	}
}

// serveSteps runs every shard for at most so many steps, and returns the last cursor, or none at the end.
func serveSteps(t failer, data Data, p Params, steps int64, values map[visit]int) (cursor string) {
	p.Limit = &steps
	var counts []int64
	for p.Shard = range p.Shards {
		s := schedule(t, data, p)
		count := int64(0)
		for step, ok := s.Next(); ok; step, ok = s.Next() {
			noteServed(t, data, fill(s, step), values)
			cursor = s.Cursor(step)
			count++
		}
		counts = append(counts, count, s.Remaining())
	}
	if len(slices.Compact(counts)) != 1 {
		t.Fatalf("the shards were promised and got these numbers of batches: %v", counts)
	}
	return cursor
}

func TestEveryValueIsServedOnceThroughResumesInOtherWorlds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data := anyGrouping(t)
		shuffle := shuffling{rapid.Bool().Draw(t, "shuffle"), rapid.Int64().Draw(t, "seed")}
		epoch := rapid.Int64Range(0, 3).Draw(t, "epoch")
		p := Params{Shuffle: &shuffle.on, Seed: &shuffle.seed, Epoch: &epoch}
		values := map[visit]int{}
		for first := true; first || p.Cursor != ""; first = false {
			data.BatchSize = rapid.IntRange(1, 5).Draw(t, "size")
			if data.budgeted() {
				data.BatchSize = 1
			}
			p.Shards = rapid.Int64Range(1, 5).Draw(t, "shards")
			p.Cursor = serveSteps(t, data, p, rapid.Int64Range(1, 30).Draw(t, "steps"), values)
		}
		if want := valuesOf(data, shuffle, epoch); !maps.Equal(values, want) {
			t.Fatalf("served %v, want %v", values, want)
		}
	})
}

func TestSeveralEpochsAreEachEpochAloneAndResumeAtEveryPosition(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data := anyGrouping(t)
		data.Grouping.Width += 60
		data.BatchSize = 1
		show := func(p Params) (batches, cursors []string) {
			p.Shuffle = new(true)
			p.Shards = 3
			s := schedule(t, data, p)
			for step, ok := s.Next(); ok; step, ok = s.Next() {
				batches = append(batches, fmt.Sprint(step.Epoch, step.Index, *fill(s, step)))
				cursors = append(cursors, s.Cursor(step))
			}
			return batches, cursors
		}
		whole, cursors := show(Params{Epochs: new(int64(2))})
		first, _ := show(Params{})
		second, _ := show(Params{Epoch: new(int64(1))})
		if !slices.Equal(whole, slices.Concat(first, second)) || data.Mix == nil && len(first) != len(second) {
			t.Fatalf("got %v, and apart %v and %v", whole, first, second)
		}
		for i, cursor := range cursors {
			if rest, _ := show(Params{Cursor: cursor}); !slices.Equal(rest, whole[i+1:]) {
				t.Fatalf("after batch %d got %v", i, rest)
			}
		}
	})
}

func logNormal(n int, most uint32) []uint32 {
	random := rand.New(rand.NewPCG(1, 2))
	lengths := make([]uint32, n)
	for i := range lengths {
		lengths[i] = min(uint32(math.Exp(5+random.NormFloat64())), most)
	}
	return lengths
}

func TestLogNormalLengthsFillRowsAndBudgetsAcrossWindows(t *testing.T) {
	for _, n := range []int{2000, 3*groupWindow + 17} {
		lengths := logNormal(n, 4096)
		for rule, least := range map[Rule]float64{Concat: 0.995, BestFit: 0.98, Budget: 0.8} {
			g := &Grouping{Rule: rule, Width: 1024, Multiple: 1}
			if rule == Budget {
				g.Width = 8192
			}
			order := Data{Records: int64(n), Lengths: lengths, Grouping: g}.order(shuffling{on: true}, bucketing{})
			var first, second Slots
			order.Append(&first, 0, appendRange(nil, 0, order.Len(0)))
			order.Append(&second, 1, appendRange(nil, 0, order.Len(1)))
			served := make([]uint32, n)
			for _, piece := range first.Pieces {
				served[first.Records[piece.Slot]] += uint32(piece.To - piece.From)
			}
			if rule == Budget {
				for _, record := range first.Records {
					served[record] += lengths[record]
				}
			}
			filled := float64(sum(lengths)) / float64(order.Len(0)*g.Width)
			if filled < least || !slices.Equal(served, lengths) || order.Len(0) != order.Len(1) {
				t.Errorf("rule %d on %d records fills %.3f, in %d and %d", rule, n, filled, order.Len(0), order.Len(1))
			}
			if same := sharedNeighbours(first.Records, second.Records); same > n/2 {
				t.Errorf("rule %d keeps %d of %d records beside the same one in the next epoch", rule, same, n)
			}
		}
	}
}

func sharedNeighbours(one, other []int64) (count int) {
	pairs := map[[2]int64]bool{}
	for i := 1; i < len(one); i++ {
		pairs[[2]int64(one[i-1:])] = true
	}
	for i := 1; i < len(other); i++ {
		if pairs[[2]int64(other[i-1:])] {
			count++
		}
	}
	return count
}

func TestTheLastStepOfABudgetLeavesNoShardEmpty(t *testing.T) {
	data := Data{Records: 300, BatchSize: 1, Lengths: logNormal(300, 1000)}
	data.Grouping = &Grouping{Rule: Budget, Width: 1000, Multiple: 8}
	for shards := int64(1); shards <= 8; shards++ {
		for shard := range shards {
			for _, b := range stream(t, data, Params{Shuffle: new(true), Shard: shard, Shards: shards}) {
				if len(b.Records) == 0 {
					t.Errorf("shard %d of %d has nothing at step %d", shard, shards, b.Index)
				}
			}
		}
	}
}

func BenchmarkFirstBatchOfAMixOfTwentyMillion(b *testing.B) {
	lengths := logNormal(20_000_000, 4096)
	for name, rule := range map[string]Rule{"concat": Concat, "best_fit": BestFit, "max_tokens": Budget} {
		b.Run(name, func(b *testing.B) {
			half := Part{Records: fileOrder(len(lengths) / 2), Weight: 1, Lengths: lengths}
			for b.Loop() {
				data := Data{Mix: &Mix{EpochSize: int64(len(lengths)), Parts: []Part{half, half}}, BatchSize: 1}
				data.Grouping = &Grouping{Rule: rule, Width: 4096, Multiple: 1}
				stream(b, data, Params{Shuffle: new(true), Limit: new(int64(1))})
			}
		})
	}
}
