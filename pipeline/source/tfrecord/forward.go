// Package tfrecord forwards to pipeline/format/tfrecord until its callers have moved.
package tfrecord

import "batchwell/pipeline/format/tfrecord"

// Overhead is forwarded.
const Overhead = tfrecord.Overhead

// Forwarded names.
var (
	Append = tfrecord.Append
	Data   = tfrecord.Data
	Length = tfrecord.Length
)
