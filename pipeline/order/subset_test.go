package order

import (
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

func (s *Subset) has(record int64) bool { return s == nil || s.Has(record) }

func members(s *Subset) []int64 {
	var records []int64
	for rank := range s.Len(0) {
		records = append(records, s.Member(rank))
	}
	return records
}

func TestSubsetListsItsMembersInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, oneIn := rapid.Int64Range(0, 20_000).Draw(t, "n"), rapid.Uint64Range(1, 900).Draw(t, "oneIn")
		builder := NewSubset(n)
		var want []int64
		for record := range n {
			if derive(oneIn, record)%oneIn == 0 {
				builder.Add(record)
				want = append(want, record)
			}
		}
		if got := members(builder.Build()); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestSharesThatMeetDivideTheRecords(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, percent := rapid.Int64Range(0, 3000).Draw(t, "n"), rapid.Int64Range(0, 100).Draw(t, "percent")
		cut := float64(percent) / 100
		train, rest := SplitShare(n, 0, cut), SplitShare(n, cut, 1)
		if off := train.Len(0)*100 - n*percent; off < -50 || off > 50 {
			t.Fatalf("%d of %d is not %d%%", train.Len(0), n, percent)
		}
		for record := range n {
			value := SplitHash([]byte(strconv.FormatInt(record, 10)))
			if train.has(record) == rest.has(record) || InShare(value, 0, cut) == InShare(value, cut, 1) {
				t.Fatalf("record %d is in both shares or neither", record)
			}
		}
	})
}

func TestValuesSpreadEvenlyOverShares(t *testing.T) {
	counts := make([]int, 10)
	for i := range 10_000 {
		for share := range counts {
			if InShare(SplitHash([]byte(strconv.Itoa(i)+".jpg")), float64(share)/10, float64(share+1)/10) {
				counts[share]++
			}
		}
	}
	checkUniform(t, "a value's share", counts)
}
