package exact

import (
	"fmt"
	"hash/crc32"
	"math"
	"testing"
)

func TestResultsAreCloseAndPinned(t *testing.T) {
	sum := crc32.NewIEEE()
	for i := -4000; i <= 4000; i++ {
		x := float64(i) / 7
		radians := x * math.Pi / 180
		got := [...]float64{Sin(x), Cos(x), Exp(x), Log(math.Abs(x) + 1e-9)}
		want := [...]float64{math.Sin(radians), math.Cos(radians), math.Exp(x), math.Log(math.Abs(x) + 1e-9)}
		for k := range got {
			if math.Abs(got[k]-want[k]) > 1e-12*max(1, math.Abs(want[k])) {
				t.Fatalf("function %d of %v is %v, want %v", k, x, got[k], want[k])
			}
		}
		fmt.Fprintln(sum, got)
	}
	if got := sum.Sum32(); got != 0x53b03849 {
		t.Errorf("the results have the checksum %#x", got)
	}
}

func TestRightAnglesAreExact(t *testing.T) {
	for degrees, want := range map[float64][2]float64{0: {0, 1}, 90: {1, 0}, 180: {0, -1}, -90: {-1, 0}, 360: {0, 1}} {
		if got := [2]float64{Sin(degrees), Cos(degrees)}; got != want {
			t.Errorf("%v degrees give %v", degrees, got)
		}
	}
}
