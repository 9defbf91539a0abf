package parquet

import (
	"encoding/binary"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/parquet-go/bitpack/unsafecast"
	meta "github.com/parquet-go/parquet-go/format"

	"batchwell/pipeline/tensor"
)

const (
	// julianEpoch is the Julian day of 1 January 1970.
	julianEpoch  = 2440588
	microsPerDay = int64(24 * time.Hour / time.Microsecond)
	// A float64 holds integers up to exactInteger, and powers of ten up to exactPower.
	exactInteger = 1 << 53
	exactPower   = 22
)

// convert puts a stored value in dst as t.dtype. It is false for a number that this cannot hold.
func (t *elementType) convert(dst, stored []byte) bool {
	if t.physical == meta.Int96 {
		// Spark lets far dates wrap round in both directions.
		nanos := int64(binary.LittleEndian.Uint64(stored))
		days := int64(int32(binary.LittleEndian.Uint32(stored[8:]))) - julianEpoch
		return t.dtype.PutInt(dst, days*microsPerDay+nanos/1000)
	}
	n, fits := t.integer(stored)
	switch {
	case t.scale > 0 && fits && -exactInteger <= n && n <= exactInteger && t.scale <= exactPower:
		return t.dtype.PutFloat(dst, float64(n)/math.Pow10(t.scale))
	case t.scale > 0:
		nearest, _ := strconv.ParseFloat(t.digits(stored)+"e-"+strconv.Itoa(t.scale), 64) // it is in range
		return t.dtype.PutFloat(dst, nearest)
	case t.unit == time.Millisecond:
		return n*1000/1000 == n && t.dtype.PutInt(dst, n*1000)
	case t.unit == time.Nanosecond && n%1000 < 0:
		return t.dtype.PutInt(dst, n/1000-1)
	case t.unit == time.Nanosecond:
		return t.dtype.PutInt(dst, n/1000)
	}
	return fits && t.dtype.PutInt(dst, n)
}

// integer reads a stored integer, or a decimal's digits.
func (t *elementType) integer(stored []byte) (n int64, fits bool) {
	switch {
	case t.physical == meta.Int64:
		n = int64(binary.LittleEndian.Uint64(stored))
		return n, n >= 0 || !t.unsigned
	case t.physical == meta.Int32 && t.unsigned:
		return int64(binary.LittleEndian.Uint32(stored)), true
	case t.physical == meta.Int32:
		return int64(int32(binary.LittleEndian.Uint32(stored))), true
	case len(stored) == 0:
		return 0, true
	}
	n = int64(int8(stored[0]))
	for _, next := range stored[1:] {
		if n<<8>>8 != n {
			return 0, false
		}
		n = n<<8 | int64(next)
	}
	return n, true
}

// overflows is true for an integer, as statistics store it, that int64 cannot hold.
func (t *elementType) overflows(stored []byte) bool {
	if t.dtype != tensor.Int64 || t.physical == meta.Int96 || len(stored) != t.width {
		return false
	}
	_, fits := t.integer(stored)
	return !fits
}

// digits spells out a stored integer of any size, in the unit in which it is served.
func (t *elementType) digits(stored []byte) string {
	n, fits := t.integer(stored)
	switch {
	case t.unit == time.Millisecond:
		return strconv.FormatInt(n, 10) + "000"
	case fits:
		return strconv.FormatInt(n, 10)
	case t.unsigned:
		return strconv.FormatUint(uint64(n), 10)
	}
	whole := new(big.Int).SetBytes(stored)
	if int8(stored[0]) < 0 {
		whole.Sub(whole, new(big.Int).Lsh(big.NewInt(1), uint(8*len(stored))))
	}
	return whole.String()
}

// narrow appends integers of this width as 16 bits each. It is false if any needs more, or a sign.
func narrow(dst, data []byte, width int) ([]byte, bool) {
	start := len(dst)
	dst = extend(dst, len(data)/width*2)
	if width == 4 {
		return dst, resize(unsafecast.Slice[uint16](dst[start:]), unsafecast.Slice[uint32](data)) <= math.MaxUint16
	}
	return dst, resize(unsafecast.Slice[uint16](dst[start:]), unsafecast.Slice[uint64](data)) <= math.MaxUint16
}

// widen undoes narrow.
func widen(dst, narrowed []byte, width int) {
	if width == 4 {
		resize(unsafecast.Slice[uint32](dst), unsafecast.Slice[uint16](narrowed))
	} else {
		resize(unsafecast.Slice[uint64](dst), unsafecast.Slice[uint16](narrowed))
	}
}

type word interface{ uint16 | uint32 | uint64 }

// resize casts each integer, and gives all the bits that any has.
func resize[To, From word](dst []To, src []From) (bits From) {
	for len(src) >= 4 && len(dst) >= 4 {
		bits |= src[0] | src[1] | src[2] | src[3]
		dst[0] = To(src[0])
		dst[1] = To(src[1])
		dst[2] = To(src[2])
		dst[3] = To(src[3])
		src = src[4:]
		dst = dst[4:]
	}
	for i, n := range src {
		bits |= n
		dst[i] = To(n)
	}
	return bits
}
