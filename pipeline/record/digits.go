package record

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

// maxShort digits always fit in a uint64.
const maxShort = 19

var powersOfTen = [maxShort + 1]uint64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}

// floatPowersOfTen saves a conversion from uint64, which takes a branch.
var floatPowersOfTen = func() (powers [maxShort + 1]float64) {
	for i, power := range powersOfTen {
		powers[i] = float64(power)
	}
	return powers
}()

// shortDecimal reads a number such as -12.5 as digits / 10^scale. sign is 1 if
// it is negative: signs fall at random, so a branch on them would cost dearly.
func shortDecimal(text []byte, mark byte) (digits uint64, scale int, sign uint64, ok bool) {
	if len(text) == 0 {
		return 0, 0, 0, false
	}
	if text[0] == '-' {
		sign = 1
	}
	at := int(sign)
	count := len(text) - at
	for ; at < len(text) && isDigit(text[at]); at++ {
		digits = digits*10 + uint64(text[at]-'0')
	}
	if at < len(text) {
		if text[at] != mark {
			return 0, 0, 0, false
		}
		fraction := text[at+1:]
		scale = len(fraction)
		count--
		for ; len(fraction) >= 4; fraction = fraction[4:] {
			four := binary.LittleEndian.Uint32(fraction) ^ 0x30303030
			if (four+0x76767676|four)&0x80808080 != 0 {
				return 0, 0, 0, false
			}
			pairs := (four*10 + four>>8) & 0x00ff00ff
			digits = digits*10000 + uint64((pairs*100+pairs>>16)&0xffff)
		}
		for _, b := range fraction {
			if !isDigit(b) {
				return 0, 0, 0, false
			}
			digits = digits*10 + uint64(b-'0')
		}
	}
	return digits, scale, sign, count > 0 && count <= maxShort
}

// longQuotient rounds n/d correctly where n is too long for a float64. It takes
// 63 or 64 bits of the quotient, the last of which says whether more follow.
func longQuotient(n, d uint64) float64 {
	nShift := bits.LeadingZeros64(n)
	dShift := bits.LeadingZeros64(d)
	n <<= nShift
	d <<= dShift
	quotient, rest := bits.Div64(n>>1, n<<63, d)
	return math.Ldexp(float64(quotient|min(rest, 1)), dShift-nShift-63)
}

// wholeNumber reads standardized text without passing through a float.
func wholeNumber(text []byte) (int64, bool) {
	const mostToShift = 1 << 63 / 10
	mantissa, exponent, hasExponent := bytes.Cut(trimSign(text), []byte("e"))
	var shift int64
	if hasExponent {
		// An exponent out of range comes back as the nearest one in it.
		shift, _ = strconv.ParseInt(string(exponent), 10, 32)
	}
	whole, fraction, _ := bytes.Cut(mantissa, []byte("."))
	var magnitude uint64
	// places counts the digits still to come before the point.
	places := int64(len(whole)) + shift
	for _, part := range [][]byte{whole, fraction} {
		for _, b := range part {
			switch {
			case places > 0 && magnitude <= mostToShift:
				magnitude = magnitude*10 + uint64(b-'0')
			case places > 0 || b != '0':
				return 0, false
			}
			places--
		}
	}
	for ; places > 0 && magnitude > 0; places-- {
		if magnitude > mostToShift {
			return 0, false
		}
		magnitude *= 10
	}
	if text[0] == '-' {
		return -int64(magnitude), magnitude <= 1<<63
	}
	return int64(magnitude), magnitude < 1<<63
}

func isDigit(b byte) bool { return b-'0' < 10 }

func cutDigits(text []byte) (digits, rest []byte) {
	n := 0
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return text[:n], text[n:]
}

// IsInteger reports whether text is digits, with or without a sign.
func IsInteger(text []byte) bool {
	digits, rest := cutDigits(trimSign(text))
	return len(digits) > 0 && len(rest) == 0
}

func trimSign(text []byte) []byte {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		return text[1:]
	}
	return text
}
