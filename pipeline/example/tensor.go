package example

import (
	"google.golang.org/protobuf/encoding/protowire"

	"batchwell/pipeline/example/examplepb"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/tensor"
)

// TensorProto's fields, and TensorFlow's bound on a tensor's rank.
const (
	dtypeField   = 1
	shapeField   = 2
	versionField = 3
	contentField = 4
	stringsField = 8
	maxRank      = 254
)

// widened lists TensorFlow's unsigned types that are read as a wider signed one.
var widened = map[uint64]struct {
	size int
	to   tensor.DType
}{17: {2, tensor.Int32}, 22: {4, tensor.Int64}}

// ParseTensor reads what tf.io.serialize_tensor wrote. The result is a view of
// serialized, except that uint16 becomes int32 and uint32 int64. Strings have
// the dtype Bytes. max bounds the result's size.
func ParseTensor(serialized []byte, max limit.Limit) (tensor.Tensor, error) {
	t, number, err := tensorFields(serialized, max)
	if err != nil {
		return t, err
	}
	wide, isWidened := widened[number]
	size := wide.size
	t.DType = wide.to
	if !isWidened {
		t.DType = dtypeOf(number)
		size = t.DType.Size()
	}
	if t.DType == 0 {
		return t, fault.Content("bad_tensor",
			"the serialized tensor has TensorFlow's data type %d, which cannot be served", number).
			WithHint("cast the tensor to an integer, float, bool or string type before serializing it")
	}
	elements := t.Shape.Elements()
	if len(t.Data) != elements*size || t.DType.IsText() && len(t.Text) != elements || !t.DType.IsText() &&
		t.Text != nil {
		return t, fault.Content("bad_tensor",
			"the serialized tensor has dtype %s and shape %s, but holds %d bytes of numbers and %d "+
				"strings", t.DType, t.Shape, len(t.Data), len(t.Text)).
			WithHint("write the value with tf.io.serialize_tensor")
	}
	if err := max.Check(int64(elements * t.DType.Size())); err != nil {
		return t, err
	}
	if isWidened {
		t.Data = doubleWidth(t.Data, size)
	}
	return t, nil
}

func dtypeOf(number uint64) tensor.DType {
	for dtype := tensor.Bytes; dtype > 0; dtype-- {
		if uint64(examplepb.DataTypes[dtype]) == number {
			return dtype
		}
	}
	return 0
}

func doubleWidth(data []byte, size int) []byte {
	wide := make([]byte, 2*len(data))
	for i := 0; i < len(data); i += size {
		copy(wide[2*i:], data[i:i+size])
	}
	return wide
}

func tensorFields(serialized []byte, max limit.Limit) (t tensor.Tensor, dtype uint64, err error) {
	t.Shape = make(tensor.Shape, 0, 4)
	for data, ok := serialized, true; len(data) > 0; {
		switch number, field, rest := delimited(data); number {
		case shapeField:
			t.Shape, ok = appendAxes(t.Shape, field)
			data = rest
		case contentField:
			t.Data = field
			data = rest
		case stringsField:
			if err := max.Check(int64(len(t.Text)+1) * sliceSize); err != nil {
				return t, 0, err
			}
			t.Text = append(t.Text, field)
			data = rest
		default:
			var value uint64
			number, value, data = integer(data)
			ok = number == dtypeField || number == versionField
			if number == dtypeField {
				dtype = value
			}
		}
		if !ok {
			return t, 0, notTensor(serialized)
		}
	}
	if dtype == 0 {
		return t, 0, notTensor(serialized)
	}
	return t, dtype, nil
}

func appendAxes(shape tensor.Shape, message []byte) (tensor.Shape, bool) {
	for len(message) > 0 {
		number, axis, rest := delimited(message)
		if number != 2 || len(shape) == maxRank {
			return shape, false
		}
		var size uint64
		if len(axis) > 0 {
			number, size, axis = integer(axis)
			if number != 1 || int(size) < 0 || len(axis) > 0 {
				return shape, false
			}
		}
		shape = append(shape, int(size))
		message = rest
	}
	return shape, true
}

// integer splits off a leading varint field. Its number is 0 if data starts
// with anything else.
func integer(data []byte) (number protowire.Number, value uint64, rest []byte) {
	value, n := protowire.ConsumeVarint(data[1:])
	if data[0]&0x87 != byte(protowire.VarintType) || n < 0 {
		return 0, 0, nil
	}
	return protowire.Number(data[0] >> 3), value, data[1+n:]
}

func notTensor(serialized []byte) error {
	return fault.Content("bad_tensor", "expected the output of tf.io.serialize_tensor, and found %d other bytes: %s",
		len(serialized), fault.Quote(serialized)).
		WithHint(`replace "serialized" with "raw" for plain numbers, ` +
			`with "image" for an encoded image, or with "dtype": "bytes"`)
}
