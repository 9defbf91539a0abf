// Package exampletest writes the TensorFlow messages that only tests need to make.
package exampletest

import (
	"batchwell/pipeline/example/examplepb"
	"batchwell/pipeline/tensor"
)

// MarshalSequence writes a SequenceExample. Each list has a value, as for
// example.Marshal, per step.
func MarshalSequence(context map[string]any, lists map[string][]any) []byte {
	byKey := make(map[string]*examplepb.FeatureList, len(lists))
	for key, steps := range lists {
		byKey[key] = &examplepb.FeatureList{}
		for _, step := range steps {
			byKey[key].Feature = append(byKey[key].Feature, examplepb.FeatureOf(step))
		}
	}
	return examplepb.Marshal(&examplepb.SequenceExample{
		Context:      examplepb.FeaturesOf(context),
		FeatureLists: &examplepb.FeatureLists{FeatureList: byKey},
	})
}

// MarshalTensor writes what tf.io.serialize_tensor does.
func MarshalTensor(t tensor.Tensor) []byte {
	shape := &examplepb.Shape{}
	for _, size := range t.Shape {
		shape.Axis = append(shape.Axis, &examplepb.Axis{Size: int64(size)})
	}
	dtype := examplepb.DataTypes[t.DType]
	return examplepb.Marshal(&examplepb.Tensor{Dtype: dtype, Shape: shape, Content: t.Data, Strings: t.Text})
}
