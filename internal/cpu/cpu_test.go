package cpu

import "testing"

func TestTheVariableOnlySlowsDown(t *testing.T) {
	for name, want := range map[string]Path{"portable": Portable, "avx2": AVX2, "avx512": AVX2, "": AVX2, "mmx": AVX2} {
		if got := choose(name, AVX2); got != want {
			t.Errorf("%q gives %v, want %v", name, got, want)
		}
	}
}
