package tensor

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"batchwell/testdata/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

func TestIntegerCastsAreExactOrRefused(t *testing.T) {
	bounds := map[DType][2]int64{
		Bool: {0, 1}, Uint8: {0, math.MaxUint8}, Int8: {math.MinInt8, math.MaxInt8},
		Int16: {math.MinInt16, math.MaxInt16}, Int32: {math.MinInt32, math.MaxInt32},
	}
	for dtype, bound := range bounds {
		for _, value := range []int64{bound[0] - 1, bound[0], bound[1], bound[1] + 1} {
			fits := value >= bound[0] && value <= bound[1]
			floats := Tensor{DType: Float64, Data: BytesOf([]float64{0, float64(value)})}
			for _, src := range []Tensor{OfInt64([]int64{0, value}), floats} {
				dst := Tensor{DType: dtype, Data: make([]byte, 2*dtype.Size())}
				bad := dtype.Cast(dst.Data, dtype.Size(), &src)
				if fits && (bad != -1 || dst.Int(1) != value) || !fits && bad != 1 {
					t.Errorf("%v %d to %v: element %d refused, stored %d", src.DType, value, dtype, bad, dst.Int(1))
				}
			}
		}
	}
	for _, value := range []float64{0.5, math.NaN(), math.Inf(1), 1 << 63} {
		if Int64.PutFloat(make([]byte, 8), value) {
			t.Errorf("int64 took %v", value)
		}
	}
}

func TestHalfFloatsRoundOnceToNearestEven(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		dtype := rapid.SampledFrom([]DType{Float16, BFloat16}).Draw(t, "dtype")
		bits := rapid.Uint16Range(0, 0x7b00).Draw(t, "bits")
		neighbours := Tensor{DType: dtype, Data: BytesOf([]uint16{bits, bits + 1})}
		middle := (neighbours.Float(0) + neighbours.Float(1)) / 2
		for value, want := range map[float64]uint16{
			math.Nextafter(middle, 0):           bits,
			middle:                              bits + bits&1,
			math.Nextafter(middle, math.Inf(1)): bits + 1,
		} {
			got := make([]uint16, 1)
			if !dtype.PutFloat(BytesOf(got), value) || got[0] != want {
				t.Fatalf("%v became %#x, want %#x", value, got[0], want)
			}
		}
	})
}

func TestFloatsKeepInfinityAndNaNButDoNotOverflow(t *testing.T) {
	for _, dtype := range []DType{Float16, BFloat16, Float32} {
		got := Tensor{DType: dtype, Data: make([]byte, 4)}
		if !dtype.PutFloat(got.Data, math.NaN()) || !math.IsNaN(got.Float(0)) ||
			!dtype.PutFloat(got.Data, math.Inf(-1)) || !math.IsInf(got.Float(0), -1) || dtype.PutFloat(got.Data, 1e39) {
			t.Errorf("%v", dtype)
		}
	}
}

func TestALargeIntegerIsExactInAFloatOrRefused(t *testing.T) {
	for _, c := range []struct {
		dtype DType
		value int64
		fits  bool
	}{
		{Float32, 1 << 24, true},
		{Float32, 1<<24 + 1, false},
		{Float32, -(1<<24 + 1), false},
		{Float32, 1 << 40, true},
		{Float64, 1533151603547591, true},
		{Float64, 1<<53 + 1, false},
		{Float64, math.MaxInt64, false},
		{Float64, math.MinInt64, true},
		{BFloat16, 257, true},
		{BFloat16, 1<<24 + 2, false},
		{Float16, 70000, false},
	} {
		if c.dtype.PutInt(make([]byte, 8), c.value) != c.fits {
			t.Errorf("%v holds %d: want %t", c.dtype, c.value, c.fits)
		}
	}
}

func TestElementsSaturate(t *testing.T) {
	if n := (Shape{1 << 31, 1 << 31, 1 << 31}).Elements(); n < 1<<50 || n*8 < 0 {
		t.Errorf("got %d", n)
	}
}
