package order

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"batchwell/testdata/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

func permuted(n, seed int64, positions ...int64) []int64 {
	if positions == nil {
		positions = appendRange(nil, 0, n)
	}
	permutation{n, derive(forShuffle, seed, 0, n)}.apply(positions)
	return positions
}

// checkUniform fails if counts are five deviations from a chi-squared fit, on either side.
func checkUniform(t *testing.T, what string, counts []int) {
	t.Helper()
	var total, chi float64
	for _, count := range counts {
		total += float64(count)
	}
	expected, freedom := total/float64(len(counts)), float64(len(counts)-1)
	for _, count := range counts {
		chi += (float64(count) - expected) * (float64(count) - expected) / expected
	}
	if z := (math.Cbrt(chi/freedom) - 1 + 2/(9*freedom)) / math.Sqrt(2/(9*freedom)); math.Abs(z) > 5 {
		t.Errorf("%s is %.1f deviations from uniform", what, z)
	}
}

func TestPermutationIsABijection(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.OneOf(rapid.Int64Range(1, 600), rapid.Int64Range(maxNarrow-5, 2*maxNarrow+5)).Draw(t, "n")
		got := permuted(n, rapid.Int64().Draw(t, "seed"))
		if slices.Sort(got); !slices.Equal(got, appendRange(nil, 0, n)) {
			t.Fatal("not a permutation")
		}
	})
}

func TestEveryOrderOfATinySetIsEquallyLikely(t *testing.T) {
	for n, orders := range map[int64]int{2: 2, 3: 6, 4: 24, 5: 120, 6: 720} {
		seen := map[string]int{}
		for seed := range int64(40 * orders) {
			seen[fmt.Sprint(permuted(n, seed))]++
		}
		counts := make([]int, 0, orders)
		for _, count := range seen {
			counts = append(counts, count)
		}
		checkUniform(t, fmt.Sprint("the order of ", n), counts[:orders])
	}
}

// A weak Feistel network shows in the distance between the images of two
// values that share a row or a column.
func TestPairsLandIndependently(t *testing.T) {
	for _, n := range []int64{40, 256, 257, 512, 1000, maxNarrow + 1} {
		for _, other := range []int64{1, 16, 32, n - 1} {
			places, distances := make([]int, n), make([]int, n-1)
			for seed := range int64(100_000) {
				pair := permuted(n, seed, 0, other)
				places[pair[0]]++
				distances[(pair[1]-pair[0]+n)%n-1]++
			}
			checkUniform(t, fmt.Sprintf("the place of 0 among %d", n), places)
			checkUniform(t, fmt.Sprintf("the distance from 0 to %d among %d", other, n), distances)
		}
	}
}

func TestNeighboursInOneOrderAreUnrelated(t *testing.T) {
	const classes, length = 32, 1 << 18
	for _, n := range []int64{length, 1_281_167, 1 << 40} {
		order := permuted(n, 7, appendRange(nil, 0, length)...)
		sorted, striped := make([]int, classes*classes), make([]int, classes*classes)
		for i := 0; i < length; i += 2 {
			sorted[order[i]*classes/n*classes+order[i+1]*classes/n]++
			striped[order[i]%classes*classes+order[i+1]%classes]++
		}
		checkUniform(t, fmt.Sprint("pairs of sorted classes among ", n), sorted)
		checkUniform(t, fmt.Sprint("pairs of striped classes among ", n), striped)
	}
}

func TestDrawsDoNotRepeatAcrossSeedsEpochsRecordsOrFeatures(t *testing.T) {
	seen, counts := map[uint64]bool{}, make([]int, 64)
	for i := range int64(20 * 20 * 20) {
		for _, feature := range []string{"left", "right"} {
			draw := Draw(i%20, i/20%20, i/400, feature)
			if seen[draw] {
				t.Fatalf("draw %x repeats", draw)
			}
			seen[draw] = true
			counts[draw%64]++
		}
	}
	checkUniform(t, "a draw", counts)
}

func BenchmarkFill(b *testing.B) {
	const n, size = 1_281_167, 1024
	lengths := make([]uint32, n)
	for i := range lengths {
		lengths[i] = uint32(mix(uint64(i)) % 256)
	}
	for name, data := range map[string]Data{
		"narrow": {Records: 10 * size}, "wide": {Records: n},
		"split": {Records: n, Subset: SplitShare(n, 0, 0.8)}, "bucketed": {Records: n, Lengths: lengths},
	} {
		b.Run(name, func(b *testing.B) {
			data.BatchSize = size
			s := schedule(b, data, Params{Shuffle: new(true), Epochs: new(int64(0))})
			var slots Slots
			var positions []int64
			for b.Loop() {
				step, _ := s.Next()
				positions = s.Fill(&slots, step, positions)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*size), "ns/record")
		})
	}
}
