package infer

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// wideTable has enough rows for several goroutines, and a late surprise in most columns.
func wideTable() string {
	random := rand.New(rand.NewPCG(3, 4))
	var table strings.Builder
	table.WriteString("n,x,list,gap,word\n")
	for n := range 20_000 {
		fmt.Fprintf(&table, "%d,%v,%d|%d,%d,%d\n", n, random.Float64(), n, n, n, n)
	}
	return table.String() + "-5,0,1|2|3,,oops\n"
}

func TestTheReportIsTheSameForAnyWorkersAndWhenStored(t *testing.T) {
	var reports []string
	for _, workers := range []int{1, 4} {
		w := newWorld(t)
		w.workers = workers
		w.text("t.csv", wideTable())
		reports = append(reports, brief(w.run(`{"files": "t.csv"}`)))
		w.Restart()
		w.passed.Store(false)
		reports = append(reports, brief(w.run(`{"files": "t.csv", "batch": {"size": 7}}`)))
		if w.passed.Load() {
			t.Error("the survey was repeated")
		}
	}
	for _, report := range reports {
		if report != reports[0] || !strings.Contains(report, "record 20000") {
			t.Errorf("got %s\nand %s", reports[0], report)
		}
	}
}

func TestDTypesAreStoredUntilTheFilesOrTheirReadingChange(t *testing.T) {
	w := newWorld(t)
	dtype := func(csv string) string {
		w.Restart()
		w.passed.Store(false)
		in, s := w.input(`{"files": "t.csv", "csv": {` + csv + `}, "features": {"x": {}}}`)
		w.Must(DTypes(t.Context(), in, s))
		return fmt.Sprint(s.Features["x"].DType, " ", w.passed.Load())
	}
	w.text("t.csv", "x,y\n1,1\n")
	got := []string{dtype(""), dtype("")}
	w.text("t.csv", "x,y\n1,1\n-,1\n")
	got = append(got, dtype(""), dtype(`"missing": "-"`))
	if want := "[int64 true int64 false string true int64 true]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestTheSampleHasOneRecordInEachSlot(t *testing.T) {
	for _, records := range []int64{1, sampleSize, sampleSize + 1, 1000, 2 * sampleSize, 100_003} {
		s := newSampler(records)
		next := 0
		var parities [2]int
		for number := range records {
			slot := s.slot(number)
			if slot == notSampled {
				continue
			}
			if slot != next {
				t.Fatalf("of %d records, %d has slot %d, not %d", records, number, slot, next)
			}
			next++
			parities[number%2]++
		}
		if next > sampleSize || int64(next) < min(records, sampleSize/2) || min(parities[0], parities[1]) < next/3 {
			t.Errorf("of %d records, %v even and odd ones are sampled", records, parities)
		}
	}
}
