package examplepb

import (
	"fmt"

	"google.golang.org/protobuf/proto"

	"batchwell/pipeline/tensor"
)

// DataTypes has TensorFlow's DataType for each element type.
var DataTypes = [...]int32{
	tensor.Float32: 1, tensor.Float64: 2, tensor.Int32: 3, tensor.Uint8: 4, tensor.Int16: 5, tensor.Int8: 6,
	tensor.String: 7, tensor.Bytes: 7, tensor.Int64: 9, tensor.Bool: 10, tensor.BFloat16: 14, tensor.Float16: 19,
}

// FeaturesOf applies FeatureOf to each value.
func FeaturesOf(values map[string]any) *Features {
	byKey := make(map[string]*Feature, len(values))
	for key, value := range values {
		byKey[key] = FeatureOf(value)
	}
	return &Features{Feature: byKey}
}

// FeatureOf wraps an []int64, a []float32, a [][]byte or nil; anything else panics.
func FeatureOf(value any) *Feature {
	feature := &Feature{}
	switch list := value.(type) {
	case nil:
	case []int64:
		feature.Kind = &Feature_Int64List{Int64List: &Int64List{Value: list}}
	case []float32:
		feature.Kind = &Feature_FloatList{FloatList: &FloatList{Value: list}}
	case [][]byte:
		feature.Kind = &Feature_BytesList{BytesList: &BytesList{Value: list}}
	default:
		panic(fmt.Sprintf("example: a feature cannot hold a %T", value))
	}
	return feature
}

// Marshal gives the same bytes for the same message.
func Marshal(message proto.Message) []byte {
	data, err := proto.MarshalOptions{Deterministic: true}.Marshal(message)
	if err != nil {
		panic(err) // only a key that is not UTF-8 fails
	}
	return data
}
