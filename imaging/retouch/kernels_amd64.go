//go:build !purego

package retouch

import (
	"math"

	"batchwell/internal/cpu"
)

// Each function here does the leading whole vectors of an 8-bit image, and returns how many samples that was.
// The portable code beside its caller does the rest, and defines the results.

var hasVectors = cpu.Chosen >= cpu.AVX2

// callSamples bounds one call, because assembly cannot be preempted.
const callSamples = 1 << 16

// inCalls divides the whole vectors of n samples among calls.
func inCalls[T sample](n, lanes int, call func(from, count int)) int {
	if !hasVectors || isDeep[T]() {
		return 0
	}
	n -= n % lanes
	for from := 0; from < n; from += callSamples {
		call(from, min(callSamples, n-from))
	}
	return n
}

// span points at samples, which it checks are all there.
func span[T sample](samples []T, from, count int) *byte {
	return &bytesOf(samples[from : from+count])[0]
}

func interleaveVectors[T sample](dst, r, g, b []T) int {
	return inCalls[T](len(r), 32, func(i, n int) {
		interleaveAVX2(span(r, i, n), span(g, i, n), span(b, i, n), n, span(dst, 3*i, 3*n))
	})
}

func lookUpVectors[T sample](values []T, table *[256]T) int {
	return inCalls[T](len(values), 32, func(i, n int) {
		var changes [256]byte
		for k := range changes {
			changes[k] = byte(table[k])
			if k%128 >= 16 {
				changes[k] ^= byte(table[k-16])
			}
		}
		lookUpAVX2(span(values, i, n), n, &changes)
	})
}

func sumGreyVectors[T sample](r, g, b []T) (done int, sum int64) {
	done = inCalls[T](len(r), 8, func(i, n int) {
		var sums [8]int32
		sumGreysAVX2(span(r, i, n), span(g, i, n), span(b, i, n), n, &sums)
		for _, lane := range sums {
			sum += int64(lane)
		}
	})
	return done, sum
}

func saturateVectors[T sample](r, g, b []T, own, rest float32) int {
	return inCalls[T](len(r), 8, func(i, n int) {
		saturateAVX2(span(r, i, n), span(g, i, n), span(b, i, n), n, own, rest)
	})
}

func turnVectors[T sample](r, g, b []T, sixths int32) int {
	return inCalls[T](len(r), 16, func(i, n int) {
		turnAVX2(span(r, i, n), span(g, i, n), span(b, i, n), n, int(sixths))
	})
}

func blurDownVectors[T sample](dst []float32, src []T, rows [][2]int, weights []float32) int {
	return inCalls[T](len(dst), 32, func(i, n int) {
		blurDownAVX2(&dst[i], span(src, i, n), n, &rows[0], &weights[0], len(weights))
	})
}

func blurAcrossVectors[T sample](dst []T, line, weights []float32) int {
	return inCalls[T](len(dst), 32, func(i, n int) {
		blurAcrossAVX2(span(dst, i, n), &line[len(weights)-1+i], n, &weights[0], len(weights))
	})
}

func sharpenVectors[T sample](dst, rows []T, smoothness float32) int {
	width := len(dst) + 2
	return inCalls[T](len(dst), 8, func(i, n int) {
		row := func(y int) *byte { return span(rows, y*width+i, n+2) }
		sharpenAVX2(span(dst, i, n), row(0), row(1), row(2), n, smoothness)
	})
}

// locateVectors does all the pixels, and perhaps a few more, unless the filter is Lanczos.
func locateVectors(s *segment, pixels int) int {
	switch {
	case !hasVectors || s.taps > 4:
		return 0
	case s.taps == 2:
		locate2AVX2(s, pixels, nil)
	default:
		locate4AVX2(s, pixels, &catmullRom)
	}
	return pixels
}

// blendVectors may read two bytes past src, for which ScratchBytes leaves room.
func blendVectors[T sample](dst, src []T, s *segment, fill float32) int {
	if s.taps > 4 || len(src) > math.MaxInt32 {
		return 0
	}
	return inCalls[T](len(dst), 8, func(_, n int) {
		if s.taps == 2 {
			blend2AVX2(span(dst, 0, n), span(src, 0, len(src)+2), n, s, fill)
		} else {
			blend4AVX2(span(dst, 0, n), span(src, 0, len(src)), n, s, fill)
		}
	})
}

//go:noescape
func interleaveAVX2(red, green, blue *byte, n int, dst *byte)

//go:noescape
func lookUpAVX2(values *byte, n int, changes *[256]byte)

//go:noescape
func sumGreysAVX2(red, green, blue *byte, n int, sums *[8]int32)

//go:noescape
func saturateAVX2(red, green, blue *byte, n int, own, rest float32)

//go:noescape
func turnAVX2(red, green, blue *byte, n, sixths int)

//go:noescape
func blurDownAVX2(dst *float32, src *byte, n int, rows *[2]int, weights *float32, count int)

//go:noescape
func blurAcrossAVX2(dst *byte, middle *float32, n int, weights *float32, count int)

//go:noescape
func sharpenAVX2(dst, above, middle, below *byte, n int, smoothness float32)

//go:noescape
func locate2AVX2(s *segment, n int, cubic *[4][4]float32)

//go:noescape
func locate4AVX2(s *segment, n int, cubic *[4][4]float32)

//go:noescape
func blend2AVX2(dst, src *byte, n int, s *segment, fill float32)

//go:noescape
func blend4AVX2(dst, src *byte, n int, s *segment, fill float32)
