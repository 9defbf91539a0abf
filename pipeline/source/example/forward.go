// Package example forwards to pipeline/example until its callers have moved.
package example

import "batchwell/pipeline/example"

// Forwarded names.
var (
	Marshal         = example.Marshal
	MarshalSequence = example.MarshalSequence
	MarshalTensor   = example.MarshalTensor
	NewParser       = example.NewParser
	ParseTensor     = example.ParseTensor
)
