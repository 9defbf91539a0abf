package column

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
)

const (
	// Every finite float64 is a whole number of units of 2^-unitBits, under 2^2098 of them.
	unitBits = 1074
	// These hold 2^64 such numbers, or their squares.
	sumWords    = (2098+64)/64 + 1
	squareWords = (2*2098+64)/64 + 1
)

// Moments sums numbers and their squares without rounding, so the order in which they come changes no bit.
type Moments struct {
	Count              uint64
	Positive, Negative [sumWords]uint64
	Squares            [squareWords]uint64
}

// Add leaves out NaN and the infinities.
func (m *Moments) Add(value float64) {
	const fractionBits, exponentMask = 52, 0x7ff
	raw := math.Float64bits(value)
	exponent := int(raw >> fractionBits & exponentMask)
	if exponent == exponentMask {
		return
	}
	units := raw & (1<<fractionBits - 1)
	shift := max(exponent-1, 0)
	if exponent > 0 {
		units |= 1 << fractionBits
	}
	m.Count++
	if value < 0 {
		addShifted(m.Negative[:], units, shift)
	} else {
		addShifted(m.Positive[:], units, shift)
	}
	high, low := bits.Mul64(units, units)
	addShifted(m.Squares[:], low, 2*shift)
	addShifted(m.Squares[:], high, 2*shift+64)
}

// addShifted adds value<<shift to a number whose lowest word comes first.
func addShifted(words []uint64, value uint64, shift int) {
	i := shift / 64
	var carry uint64
	words[i], carry = bits.Add64(words[i], value<<(shift%64), 0)
	for rest := value>>(64-shift%64) + carry; rest != 0; {
		i++
		words[i], rest = bits.Add64(words[i], rest, 0)
	}
}

func (m *Moments) merge(other *Moments) {
	m.Count += other.Count
	for i := range sumWords {
		addShifted(m.Positive[:], other.Positive[i], 64*i)
		addShifted(m.Negative[:], other.Negative[i], 64*i)
	}
	for i, word := range other.Squares {
		addShifted(m.Squares[:], word, 64*i)
	}
}

// MeanAndStd gives those of the population, which must not be empty.
func (m *Moments) MeanAndStd() (mean, std float64) {
	const precision = 128
	count := new(big.Int).SetUint64(m.Count)
	divisor := new(big.Int).Lsh(count, unitBits)
	sum := new(big.Int).Sub(bigOf(m.Positive[:]), bigOf(m.Negative[:]))
	mean, _ = new(big.Rat).SetFrac(sum, divisor).Float64()

	spread := new(big.Int).Mul(count, bigOf(m.Squares[:]))
	spread.Sub(spread, new(big.Int).Mul(sum, sum))
	root := new(big.Float).SetPrec(precision).SetInt(spread)
	root.Sqrt(root)
	std, _ = root.Quo(root, new(big.Float).SetInt(divisor)).Float64()
	return mean, std
}

func bigOf(words []uint64) *big.Int {
	digits := make([]big.Word, len(words))
	for i, word := range words {
		digits[i] = big.Word(word)
	}
	return new(big.Int).SetBits(digits)
}

// Channels is a Summary with Moments for each of several sources.
type Channels []Moments

// ChannelBytes is the size of so many.
func ChannelBytes(count int) int64 { return int64(count * binary.Size(Moments{})) }

// Encode implements Summary.
func (c Channels) Encode() []byte {
	encoded, _ := binary.Append(nil, binary.LittleEndian, []Moments(c)) // Moments has a fixed size.
	return encoded
}

// Merge adds what Encode gave for as many channels.
func (c Channels) Merge(encoded []byte) error {
	others := make([]Moments, len(c))
	if _, err := binary.Decode(encoded, binary.LittleEndian, others); err != nil {
		return err
	}
	for i := range c {
		c[i].merge(&others[i])
	}
	return nil
}
