// Package wire encodes the messages of a stream as JSON lines or as msgpack.
package wire

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net"

	"batchwell/pipeline/batch"
	"batchwell/pipeline/memory"
)

// Format is one encoding of a stream.
type Format struct {
	Name, ContentType string
	// Batch encodes a batch message, in buffers from alloc and from the batch itself.
	Batch func(b *batch.Batch, alloc memory.Allocator) (net.Buffers, error)
	// fromJSON turns a JSON line into a message.
	fromJSON func(line []byte) ([]byte, error)
}

// The formats.
var (
	JSON    = Format{"json", "application/x-ndjson", jsonBatch, jsonMessage}
	Msgpack = Format{"msgpack", "application/vnd.msgpack", msgpackBatch, msgpackMessage}
)

// Message encodes any message but a batch: its type, then the JSON fields of
// a struct that has at least one.
func (f Format) Message(kind string, fields any) ([]byte, error) {
	object, err := Marshal(fields)
	if err != nil {
		return nil, err
	}
	return f.fromJSON(fmt.Appendf(nil, `{"type":%q,%s`, kind, object[1:]))
}

func jsonMessage(line []byte) ([]byte, error) { return line, nil }

// Marshal gives value as one line of JSON, leaving <, > and & readable.
func Marshal(value any) ([]byte, error) {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return line.Bytes(), err
}
