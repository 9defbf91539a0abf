package imaging

import (
	"runtime/debug"
	"testing"
)

func TestScratchIsReusedWhateverTheSizes(t *testing.T) {
	const rounds, keeps = 300, 2 << 20
	// A collection would rearrange the pools.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	for name, sizes := range map[string][]int{
		"on both sides of a power of two": {4<<20 - 1000, 4 << 20, 4<<20 + 1000},
		"kept and not kept in turn":       {1 << 20, 3 << 20},
	} {
		var scratch buffer
		scratch.take(40 << 20)
		scratch.trim(keeps)

		made := map[*byte]bool{}
		for i := range rounds {
			made[&scratch.take(sizes[i%len(sizes)])[0]] = true
			scratch.trim(keeps)
		}
		// Under the race detector, a pool drops a quarter of what it is given.
		if len(made) > rounds*45/100 {
			t.Errorf("%d sizes %s took %d buffers", rounds, name, len(made))
		}
	}
}
