package pipeline

import "batchwell/pipeline/stream"

// These have moved to stream.
type (
	Stream       = stream.Stream
	Delivery     = stream.Delivery
	Encoder      = stream.Encoder
	CheckEvent   = stream.CheckEvent
	CheckSummary = stream.CheckSummary
	Header       = stream.Header
)
