package csvtext

import (
	"encoding/binary"
	"math/bits"
)

const (
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
	lowBits  = 0x7f * eachByte
)

// rowBytes is what cut saw in a row besides delimiters.
type rowBytes struct {
	ascii bool
	// mayBePadded is true if any byte is as low as a quote.
	mayBePadded bool
	quotes      int
}

// cut fills cells by cutting row at every delimiter, looking at eight bytes at a time.
// It gives up on a shorter row, and on one with another number of cells.
func cut(cells [][]byte, row []byte, delimiter byte) (_ rowBytes, ok bool) {
	if len(row) < 8 || delimiter == ' ' {
		return rowBytes{}, false
	}
	var seen, padding uint64
	var count, start, quotes int
	delimiters := uint64(delimiter) * eachByte
	for at := 0; at < len(row); at += 8 {
		var word uint64
		if rest := len(row) - at; rest >= 8 {
			word = binary.LittleEndian.Uint64(row[at:])
		} else {
			// DEL fills the word: it is no delimiter, padding or quote.
			word = binary.LittleEndian.Uint64(row[len(row)-8:])>>(64-8*rest&63) | lowBits<<(8*rest&63)
		}
		found := zeroBytes(word ^ delimiters)
		upToQuote := ^(word&lowBits + (0x7f-'"')*eachByte | word | found) & highBits
		if upToQuote != 0 {
			padding = upToQuote
			quotes += bits.OnesCount64(zeroBytes(word ^ '"'*eachByte))
		}
		seen |= word
		for ; found != 0; found &= found - 1 {
			if count+1 >= len(cells) {
				return rowBytes{}, false
			}
			end := at + bits.TrailingZeros64(found)/8
			cells[count] = row[start:end]
			count++
			start = end + 1
		}
	}
	if count+1 != len(cells) {
		return rowBytes{}, false
	}
	cells[count] = row[start:]
	return rowBytes{ascii: seen&highBits == 0, mayBePadded: padding != 0, quotes: quotes}, true
}

// zeroBytes sets the high bit of each byte that is zero, and no other.
func zeroBytes(word uint64) uint64 { return ^(word&lowBits + lowBits | word) & highBits }
