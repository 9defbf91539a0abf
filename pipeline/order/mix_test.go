package order

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func anyMix(t *rapid.T) *Mix {
	m := &Mix{EpochSize: rapid.Int64Range(1, 120).Draw(t, "epoch size")}
	for range rapid.IntRange(1, 6).Draw(t, "parts") {
		records := fileOrder(rapid.Int64Range(1, 40).Draw(t, "records"))
		weight := rapid.Float64Range(0.01, 10).Draw(t, "weight")
		m.Parts = append(m.Parts, Part{Records: records, Weight: weight})
	}
	return m
}

// mixedStream joins some epochs of a mix.
func mixedStream(m *Mix, shuffle shuffling, epochs int64) *Slots {
	all := new(Slots)
	for epoch := range epochs {
		newMixed(m, shuffle).Append(all, epoch, appendRange(nil, 0, m.EpochSize))
	}
	return all
}

func TestAPartGivesAllItsRecordsBeforeItRepeatsOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := anyMix(t)
		all := mixedStream(m, shuffling{rapid.Bool().Draw(t, "shuffle"), 7}, 5)
		given := make([]int64, len(m.Parts))
		seen := map[[3]int64]bool{}
		for i, part := range all.Parts {
			n := m.Parts[part].Records.Len(0)
			visit := [3]int64{part, all.Laps[i], all.Records[i]}
			if all.Laps[i] != given[part]/n || all.Records[i] >= n || seen[visit] {
				t.Fatalf("slot %d has %v", i, visit)
			}
			given[part]++
			seen[visit] = true
		}
	})
}

func TestSharesHoldOverAnyStretch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := anyMix(t)
		all := mixedStream(m, shuffling{rapid.Bool().Draw(t, "shuffle"), rapid.Int64().Draw(t, "seed")}, 8)
		total := 0.0
		for _, part := range m.Parts {
			total += part.Weight
		}
		for number, part := range m.Parts {
			var lead, least, most float64
			for _, served := range all.Parts {
				if served == int64(number) {
					lead++
				}
				lead -= part.Weight / total
				least = min(least, lead)
				most = max(most, lead)
			}
			if most-least > 2*math.Ceil(math.Log2(float64(len(m.Parts))))+1e-6 {
				t.Fatalf("part %d is off its share by %f", number, most-least)
			}
		}
	})
}

func TestEqualWeightsGiveExactSharesInNoFixedRotation(t *testing.T) {
	m := &Mix{EpochSize: 3000, Parts: slices.Repeat([]Part{{Records: fileOrder(10), Weight: 1}}, 3)}
	all := mixedStream(m, shuffling{on: true}, 1)
	var toShard [3][3]int
	for position, part := range all.Parts {
		toShard[part][position%3]++
	}
	for part, counts := range toShard {
		if counts[0]+counts[1]+counts[2] != 1000 || slices.Min(counts[:]) < 200 {
			t.Errorf("of three shards with batches of one, part %d gives each %v", part, counts)
		}
	}
}

// Users' checkpoints depend on these values.
func TestMixesAndGroupsArePinned(t *testing.T) {
	m := &Mix{EpochSize: 50, Parts: []Part{{fileOrder(9), 1, nil}, {fileOrder(400), 3, nil}, {List{7, 5}, 0.5, nil}}}
	grouped := func(rule Rule, size int) Data {
		return Data{Records: 200_000, BatchSize: size, Lengths: someLengths(200_000), Grouping: &Grouping{
			Rule: rule, Width: 300, Multiple: 1,
		}}
	}
	for want, data := range map[string]Data{
		"9 [5 5 3 125 29 362] [0 2 0 1 1 1] []": {Mix: m, BatchSize: 6},
		"45090 [151510 124280 171229 119999 168161] [] " +
			"[{0 36 92} {1 0 120} {2 0 124} {2 124 226} {3 0 80} {4 0 118}]": grouped(Concat, 2),
		"45122 [165491 42610 190808 14053] [] [{0 0 185} {1 0 115} {2 0 152} {3 0 148}]": grouped(BestFit, 2),
		"123227 [34022] [] []": grouped(Budget, 1),
	} {
		s := schedule(t, data, Params{Shuffle: new(true), Seed: new(int64(42)), Epoch: new(int64(3)), Start: 1})
		step, _ := s.Next()
		slots := fill(s, step)
		if got := fmt.Sprint(s.Batches(), slots.Records, slots.Parts, slots.Pieces); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAStretchsLengthsAreFoundWithoutItsOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := anyMix(t)
		for i, part := range m.Parts {
			m.Parts[i].Lengths = someLengths(part.Records.Len(0) + int64(i))[i:]
		}
		order := newMixed(m, shuffling{rapid.Bool().Draw(t, "shuffle"), 3})
		from := rapid.Int64Range(0, 1000).Draw(t, "from")
		to := from + rapid.Int64Range(0, 200).Draw(t, "count")
		var slots Slots
		order.Append(&slots, 0, appendRange(nil, from, to))
		want := Data{Mix: m}.lengths().of(&slots)
		got := order.appendLengths(nil, uint64(from), uint64(to), 0, len(m.Parts))
		slices.Sort(want)
		slices.Sort(got)
		if !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
