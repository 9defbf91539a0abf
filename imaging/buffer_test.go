package imaging

import (
	"runtime/debug"
	"testing"
)

func TestScratchIsReusedBesideAMuchLargerSpare(t *testing.T) {
	const rounds, keeps = 200, 2 << 20
	// A collection would rearrange the pool.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	var scratch buffer
	scratch.take(40 << 20)
	scratch.trim(keeps)

	made := map[*byte]bool{}
	for i := range rounds {
		// The sizes lie on both sides of a power of two.
		made[&scratch.take(4<<20 + (i%3-1)*1000)[0]] = true
		scratch.trim(keeps)
	}
	// Under the race detector, a pool drops a quarter of what it is given.
	if len(made) > rounds/2 {
		t.Errorf("%d images in turn took %d buffers", rounds, len(made))
	}
}
