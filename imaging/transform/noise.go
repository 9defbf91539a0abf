package transform

import (
	"math"
	"sync"

	"batchwell/imaging/exact"
)

const noiseBits = 14

// normals is a fixed sample of the standard normal distribution, by Marsaglia's polar method, with each
// value in both signs. Drawing from it is some ten times as fast as the method itself.
var normals = sync.OnceValue(func() *[1 << noiseBits]float32 {
	table := new([1 << noiseBits]float32)
	var random Random
	for i := 0; i < len(table); {
		x := random.uniform(-1, 1)
		y := random.uniform(-1, 1)
		square := float64(x*x) + float64(y*y)
		if square < 1 {
			table[i] = float32(x * math.Sqrt(-2*exact.Log(square)/square))
			table[i+1] = -table[i]
			i += 2
		}
	}
	return table
})

// Normals fills values with standard normal noise.
func (r *Random) Normals(values []float64) {
	table := normals()
	for i := range values {
		values[i] = float64(table[r.next()>>(64-noiseBits)])
	}
}
