package wire

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/tinylib/msgp/msgp"
)

// msgpackMessage turns a message from a JSON line into msgpack.
func msgpackMessage(line []byte) ([]byte, error) {
	fields, err := readObject(line)
	if err != nil {
		return nil, err
	}
	if len(fields) > maxKeys {
		return nil, fmt.Errorf("a message has %d keys, and msgpack's opening allows %d", len(fields), maxKeys)
	}
	message := appendOpening(nil, len(fields))
	// As in a batch, "type" comes second.
	message = msgp.AppendString(msgp.AppendString(message, "type"), fields["type"].(string))
	delete(fields, "type")
	message, err = appendFields(message, fields)
	if err != nil {
		return nil, err
	}
	binary.BigEndian.PutUint64(message[sizeAt:], uint64(len(message)))
	return message, nil
}

func readObject(line []byte) (fields map[string]any, err error) {
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.UseNumber()
	err = decoder.Decode(&fields)
	return fields, err
}

// appendFields sorts the keys: a stream's bytes are the same on every run.
func appendFields(dst []byte, fields map[string]any) (_ []byte, err error) {
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		dst, err = appendValue(msgp.AppendString(dst, key), fields[key])
		if err != nil {
			return nil, err
		}
	}
	return dst, nil
}

func appendValue(dst []byte, value any) ([]byte, error) {
	if fields, ok := value.(map[string]any); ok {
		return appendFields(msgp.AppendMapHeader(dst, uint32(len(fields))), fields)
	}
	return msgp.AppendIntf(dst, value)
}
