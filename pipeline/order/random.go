package order

import (
	"math/bits"

	"github.com/zeebo/xxh3"
)

// Each use of randomness has its own key, so that no two are correlated.
const (
	forShuffle = iota + 1
	forBuckets
	forSplit
	forDraw
	forMix
	forWindows
)

const golden = 0x9e3779b97f4a7c15

// mix is SplitMix64's finaliser: a bijection in which every bit moves every bit.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// derive hashes values, in order, into a key.
func derive(key uint64, values ...int64) uint64 {
	for _, value := range values {
		key = mix(mix(key+golden) ^ uint64(value))
	}
	return key
}

// below scales a random word to [0, n).
func below(random, n uint64) uint64 {
	high, _ := bits.Mul64(random, n)
	return high
}

// Draw is the randomness of one feature of one record in one epoch.
func Draw(seed, epoch, record int64, feature string) uint64 {
	return derive(forDraw, seed, epoch, record, int64(xxh3.HashString(feature)))
}

// PartSeed gives each source of a mix draws of its own. The first keeps the stream's seed.
func PartSeed(seed int64, source int) int64 { return seed + int64(uint64(source)*golden) }
