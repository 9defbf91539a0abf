package order

import "math/bits"

// A Feistel network mixes slowly when its halves are narrow, so the smallest
// sets get a real shuffle and the next smallest get more rounds.
const (
	maxShuffled = 256
	maxNarrow   = 1 << 14
	narrowPairs = 6
	widePairs   = 4
)

// permutation is a keyed bijection of [0, n), for n up to 2^62. Stored cursors
// depend on it: a change needs a new cursorVersion.
type permutation struct {
	n   int64
	key uint64
}

// apply replaces each value by its image.
func (p permutation) apply(values []int64) {
	if p.n <= maxShuffled {
		p.shuffle(values)
		return
	}
	p.feistel(values)
	for i := range values {
		// The network's grid overhangs n by less than a row: walk back inside.
		for values[i] >= p.n {
			p.feistel(values[i : i+1])
		}
	}
}

// shuffle looks values up in a Fisher-Yates shuffle.
func (p permutation) shuffle(values []int64) {
	var table [maxShuffled]uint8
	for i := range uint64(p.n) {
		j := below(mix(p.key+i*golden), i+1)
		table[i] = table[j]
		table[j] = uint8(i)
	}
	for i, value := range values {
		values[i] = int64(table[value])
	}
}

// feistel permutes a near-square grid that covers n: each pair of rounds
// rotates every column, then every row, by a keyed amount. Rounds are the outer
// loop so that the processor overlaps the work of neighbouring values.
func (p permutation) feistel(values []int64) {
	shift := uint(bits.Len64(uint64(p.n-1))/2) & 63
	mask := uint64(1)<<shift - 1
	rows := uint64(p.n-1)>>shift + 1
	pairs := uint64(widePairs)
	if p.n <= maxNarrow {
		pairs = narrowPairs
	}
	for pair := range pairs {
		rowKey, columnKey := mix(p.key+2*pair*golden), mix(p.key+(2*pair+1)*golden)
		for i, value := range values {
			row, column := uint64(value)>>shift, uint64(value)&mask
			row += scramble(column^rowKey) * rows >> 32
			row -= rows & uint64(int64(rows-1-row)>>63)
			column = (column + scramble(row^columnKey)) & mask
			values[i] = int64(row<<shift | column)
		}
	}
}

// scramble is the round function. It gives 32 bits.
func scramble(x uint64) uint64 {
	x *= 0xbf58476d1ce4e5b9
	return (x ^ x>>32) * 0x94d049bb133111eb >> 32
}
