package column

import (
	"math"
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"batchwell/pipeline/memory"
)

// plainMeanAndStd takes two passes, in fractions.
func plainMeanAndStd(values []float64) (mean, std float64) {
	count := big.NewRat(int64(len(values)), 1)
	centre := new(big.Rat)
	for _, value := range values {
		centre.Add(centre, new(big.Rat).SetFloat64(value))
	}
	centre.Quo(centre, count)
	variance := new(big.Rat)
	for _, value := range values {
		distance := new(big.Rat).SetFloat64(value)
		distance.Sub(distance, centre)
		variance.Add(variance, distance.Mul(distance, distance))
	}
	root := new(big.Float).SetPrec(300).SetRat(variance.Quo(variance, count))
	mean, _ = centre.Float64()
	std, _ = root.Sqrt(root).Float64()
	return mean, std
}

func TestMomentsAreExactHoweverTheValuesAreDivided(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		finite := rapid.OneOf(rapid.Float64Range(-math.MaxFloat64, math.MaxFloat64), rapid.Float64Range(1e9, 1e9+1))
		values := rapid.SliceOfN(finite, 1, 20).Draw(t, "values")
		parts := []Channels{make(Channels, 1), make(Channels, 1)}
		for _, value := range append([]float64{math.NaN(), math.Inf(-1)}, values...) {
			parts[rapid.IntRange(0, 1).Draw(t, "part")][0].Add(value)
		}
		if err := parts[0].Merge(parts[1].Encode()); err != nil {
			t.Fatal(err)
		}
		mean, std := parts[0][0].MeanAndStd()
		wantMean, wantStd := plainMeanAndStd(values)
		// A root that lies halfway between two floats may round either way.
		if mean != wantMean || math.Nextafter(std, wantStd) != wantStd {
			t.Fatalf("got %v and %v, want %v and %v", mean, std, wantMean, wantStd)
		}
	})
}

func TestARecordVisitedTwiceCountsOnce(t *testing.T) {
	arena := memory.NewBudget(1 << 20).NewArena()
	defer arena.Close()
	draft, err := (&Column{NewSummary: NewCounts}).newDraft(segment{first: 5, end: 7}, arena)
	for _, number := range []int64{5, 6, 5} {
		if err == nil {
			err = draft.Add(number, func(s Summary) error { return s.(*Counts).Add([][]byte{{'a'}, {'a'}}) })
		}
	}
	got := map[string]int64{}
	for text, count := range ReadCounts(draft.encode()) {
		got[string(text)] = count
	}
	if err != nil || len(got) != 1 || got["a"] != 4 {
		t.Errorf("got %v (%v)", got, err)
	}
}
