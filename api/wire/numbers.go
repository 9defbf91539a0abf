package wire

import (
	"encoding/binary"
	"math"
	"strconv"

	"batchwell/pipeline/tensor"
)

// maxNumberText is the longest JSON number with its comma: -0.0000012345678901234567,
const maxNumberText = 26

// appendNumbers writes each value and a comma. dst has maxNumberText bytes free for each.
func appendNumbers(dst []byte, dtype tensor.DType, data []byte) []byte {
	switch dtype {
	case tensor.Bool:
		for _, value := range data {
			dst = append(strconv.AppendBool(dst, value != 0), ',')
		}
	case tensor.Uint8:
		for _, value := range data {
			dst = appendByte(dst, value)
		}
	case tensor.Int8:
		dst = appendIntegers(dst, tensor.View[int8](data))
	case tensor.Int16:
		dst = appendIntegers(dst, tensor.View[int16](data))
	case tensor.Int32:
		dst = appendIntegers(dst, tensor.View[int32](data))
	case tensor.Int64:
		dst = appendIntegers(dst, tensor.View[int64](data))
	case tensor.Float16:
		dst = float16Texts().append(dst, tensor.View[uint16](data))
	case tensor.BFloat16:
		dst = bfloat16Texts().append(dst, tensor.View[uint16](data))
	case tensor.Float32:
		dst = appendFloats(dst, tensor.View[float32](data), 32)
	case tensor.Float64:
		dst = appendFloats(dst, tensor.View[float64](data), 64)
	}
	return dst
}

// byteTexts holds each byte's digits and comma in the low half, and their count in the high.
var byteTexts = func() (texts [256]uint64) {
	for value := range texts {
		var text [4]byte
		length := copy(text[:], strconv.Itoa(value)+",")
		texts[value] = uint64(length)<<32 | uint64(binary.LittleEndian.Uint32(text[:]))
	}
	return texts
}()

// appendByte stores four bytes whatever the value, which spares a branch that pixels would mispredict.
func appendByte(dst []byte, value uint8) []byte {
	text := byteTexts[value]
	return binary.LittleEndian.AppendUint32(dst, uint32(text))[:len(dst)+int(text>>32)]
}

func appendPixels(dst, data []byte, channels int) []byte {
	for ; len(data) > 0; data = data[channels:] {
		dst = append(dst, '[')
		for _, value := range data[:channels] {
			dst = appendByte(dst, value)
		}
		dst = append(dst[:len(dst)-1], ']', ',')
	}
	return dst
}

func appendIntegers[T int8 | int16 | int32 | int64 | int](dst []byte, values []T) []byte {
	for _, value := range values {
		if uint64(value) <= math.MaxUint8 {
			dst = appendByte(dst, uint8(value))
		} else {
			dst = append(strconv.AppendInt(dst, int64(value), 10), ',')
		}
	}
	return dst
}

func appendFloats[T float32 | float64](dst []byte, values []T, bits int) []byte {
	for _, value := range values {
		dst = append(appendFloat(dst, float64(value), bits), ',')
	}
	return dst
}

// appendFloat writes the fewest digits that read back as value in a float of this many bits.
func appendFloat(dst []byte, value float64, bits int) []byte {
	const exactInFloat32 = 1 << 24
	size := math.Abs(value)
	name := tensor.NonFiniteName(value)
	switch {
	case name != "":
		return strconv.AppendQuote(dst, name)
	case value == 0 && math.Signbit(value):
		return append(dst, "-0.0"...) // Python reads -0 as the integer 0.
	case size < exactInFloat32 && value == float64(int32(value)):
		return strconv.AppendInt(dst, int64(value), 10)
	case size >= 1e-6 && size < 1e16:
		return strconv.AppendFloat(dst, value, 'f', -1, bits)
	}
	dst = strconv.AppendFloat(dst, value, 'e', -1, bits)
	n := len(dst)
	if string(dst[n-3:n-1]) == "-0" {
		dst = append(dst[:n-2], dst[n-1]) // 1e-07 to 1e-7
	}
	return dst
}
