//go:build !amd64 || purego

package retouch

func interleaveVectors[T sample](_, _, _, _ []T) int { return 0 }

func lookUpVectors[T sample]([]T, *[256]T) int { return 0 }

func sumGreyVectors[T sample](_, _, _ []T) (int, int64) { return 0, 0 }

func saturateVectors[T sample](_, _, _ []T, _, _ float32) int { return 0 }

func turnVectors[T sample](_, _, _ []T, _ int32) int { return 0 }

func blurDownVectors[T sample]([]float32, []T, [][2]int, []float32) int { return 0 }

func blurAcrossVectors[T sample](_ []T, _, _ []float32) int { return 0 }

func sharpenVectors[T sample](_, _ []T, _ float32) int { return 0 }

func locateVectors(*segment, int) int { return 0 }

func blendVectors[T sample](_, _ []T, _ *segment, _ float32) int { return 0 }
