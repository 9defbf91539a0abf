// Package cpu chooses, once for the process, which vector instructions to use.
package cpu

import (
	"os"
	"slices"

	"github.com/klauspost/cpuid/v2"
)

// Path is a family of kernels. A processor that runs one runs those before it.
type Path uint8

// The paths.
const (
	Portable Path = iota
	AVX2
	AVX512
)

var names = []string{Portable: "portable", AVX2: "avx2", AVX512: "avx512"}

func (p Path) String() string { return names[p] }

var (
	// Best is the fastest path that this processor and this build can run.
	Best = detect()
	// Chosen is Best, unless the variable BATCHWELL_CPU names a slower path.
	Chosen = choose(os.Getenv("BATCHWELL_CPU"), Best)
	// HasVBMI2 adds to AVX512 the instructions that compress bytes and deposit bits.
	HasVBMI2 = Chosen == AVX512 && cpuid.CPU.Supports(cpuid.AVX512VBMI2, cpuid.BMI2)
)

func detect() Path {
	switch {
	case !hasAssembly, !cpuid.CPU.Supports(cpuid.AVX2, cpuid.FMA3, cpuid.F16C):
		return Portable
	case !cpuid.CPU.Supports(cpuid.AVX512F, cpuid.AVX512BW, cpuid.AVX512VL, cpuid.AVX512VBMI, cpuid.AVX512VNNI):
		return AVX2
	}
	return AVX512
}

func choose(name string, best Path) Path {
	named := slices.Index(names, name)
	if named < 0 {
		return best
	}
	return min(Path(named), best)
}
