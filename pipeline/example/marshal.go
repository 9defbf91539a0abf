// Package example reads tf.train.Example, SequenceExample and serialized
// tensors, and writes Examples.
package example

import "batchwell/pipeline/example/examplepb"

// Marshal writes an Example. Each value is an []int64, a []float32, a [][]byte,
// or nil for a Feature with no kind; anything else panics.
func Marshal(features map[string]any) []byte {
	return examplepb.Marshal(&examplepb.Example{Features: examplepb.FeaturesOf(features)})
}
