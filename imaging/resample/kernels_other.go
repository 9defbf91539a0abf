//go:build !amd64 || purego

package resample

var byPath = []*kernels{&portable}

func (*Converter) normalizeVectors([]byte, []byte, *normalization) int { return 0 }

func (*Converter) extractVectors([]byte, []byte, int) int { return 0 }
