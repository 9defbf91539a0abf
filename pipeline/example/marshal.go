// Package example reads and writes tf.train.Example, SequenceExample and
// serialized tensors.
package example

import (
	"fmt"

	"google.golang.org/protobuf/proto"

	"batchwell/pipeline/example/examplepb"
	"batchwell/pipeline/tensor"
)

// Marshal writes an Example. Each value is an []int64, a []float32, a [][]byte,
// or nil for a Feature with no kind; anything else panics.
func Marshal(features map[string]any) []byte {
	return marshal(&examplepb.Example{Features: featuresOf(features)})
}

// MarshalSequence writes a SequenceExample. Each list has a value, as for
// Marshal, per step.
func MarshalSequence(context map[string]any, lists map[string][]any) []byte {
	byKey := make(map[string]*examplepb.FeatureList, len(lists))
	for key, steps := range lists {
		byKey[key] = &examplepb.FeatureList{}
		for _, step := range steps {
			byKey[key].Feature = append(byKey[key].Feature, featureOf(step))
		}
	}
	return marshal(&examplepb.SequenceExample{
		Context:      featuresOf(context),
		FeatureLists: &examplepb.FeatureLists{FeatureList: byKey},
	})
}

// MarshalTensor writes what tf.io.serialize_tensor does.
func MarshalTensor(t tensor.Tensor) []byte {
	shape := &examplepb.Shape{}
	for _, size := range t.Shape {
		shape.Axis = append(shape.Axis, &examplepb.Axis{Size: int64(size)})
	}
	return marshal(&examplepb.Tensor{Dtype: dtypeNumbers[t.DType], Shape: shape, Content: t.Data, Strings: t.Text})
}

func featuresOf(values map[string]any) *examplepb.Features {
	byKey := make(map[string]*examplepb.Feature, len(values))
	for key, value := range values {
		byKey[key] = featureOf(value)
	}
	return &examplepb.Features{Feature: byKey}
}

func featureOf(value any) *examplepb.Feature {
	feature := &examplepb.Feature{}
	switch list := value.(type) {
	case nil:
	case []int64:
		feature.Kind = &examplepb.Feature_Int64List{Int64List: &examplepb.Int64List{Value: list}}
	case []float32:
		feature.Kind = &examplepb.Feature_FloatList{FloatList: &examplepb.FloatList{Value: list}}
	case [][]byte:
		feature.Kind = &examplepb.Feature_BytesList{BytesList: &examplepb.BytesList{Value: list}}
	default:
		panic(fmt.Sprintf("example: a feature cannot hold a %T", value))
	}
	return feature
}

func marshal(message proto.Message) []byte {
	data, err := proto.MarshalOptions{Deterministic: true}.Marshal(message)
	if err != nil {
		panic(err) // only a key that is not UTF-8 fails
	}
	return data
}
