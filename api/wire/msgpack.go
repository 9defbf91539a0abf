package wire

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"net"
	"slices"

	"github.com/tinylib/msgp/msgp"

	"batchwell/pipeline/batch"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/tensor"
)

const (
	// sizeField follows a message's fixmap byte. msgp would shorten the number.
	sizeField = "\xa4size\xcf\x00\x00\x00\x00\x00\x00\x00\x00"
	sizeAt    = 1 + len(sizeField) - 8
	// maxKeys is what a fixmap holds besides "size". Clients find the size at a fixed place.
	maxKeys = 14

	alignment = 16
	// dataField is the key "data" and the bin 32 tag; four bytes of length follow.
	dataField = "\xa4data\xc6"
	padding   = "                "
)

type msgpackBuilder struct{ builder }

func msgpackBatch(b *batch.Batch, alloc memory.Allocator) (net.Buffers, error) {
	m := msgpackBuilder{newBuilder(alloc, estimate(b, func(payload int) int {
		if payload > maxCopied {
			return 0
		}
		return payload
	}))}
	keys := 7
	if b.Filler != nil {
		keys++
	}
	if len(b.Skipped) > 0 {
		keys++
	}
	m.room(fieldsRoom)
	m.buf = appendOpening(m.buf, keys)
	m.buf = msgp.AppendString(msgp.AppendString(m.buf, "type"), "batch")
	m.buf = msgp.AppendInt64(msgp.AppendString(m.buf, "epoch"), b.Epoch)
	m.buf = msgp.AppendInt64(msgp.AppendString(m.buf, "index"), b.Index)
	m.buf = msgp.AppendInt(msgp.AppendString(m.buf, "count"), len(b.Records))
	m.string("cursor")
	m.string(b.Cursor)
	records := tensor.OfInt64(b.Records, len(b.Records))
	m.tensor("records", &records, nil)
	if b.Filler != nil {
		m.tensor("filler", fillerOf(b), nil)
	}
	m.features(b.Features)
	m.skipped(b.Skipped)

	parts, err := m.finish()
	if err == nil {
		binary.BigEndian.PutUint64(parts[0][sizeAt:], uint64(m.size()))
	}
	return parts, err
}

// appendOpening starts a message that has up to maxKeys keys besides "size".
func appendOpening(dst []byte, keys int) []byte {
	return append(msgp.AppendMapHeader(dst, uint32(1+keys)), sizeField...)
}

// string leaves room for a header after the text.
func (m *msgpackBuilder) string(text string) {
	m.room(len(text) + fieldsRoom)
	m.buf = msgp.AppendString(m.buf, text)
}

func (m *msgpackBuilder) features(features []batch.Feature) {
	m.string("features")
	m.buf = msgp.AppendMapHeader(m.buf, uint32(len(features)))
	var scratch [2]companion
	for i := range features {
		f := &features[i]
		m.tensor(f.Name, &f.Tensor, companions(scratch[:0], f))
	}
}

func (m *msgpackBuilder) tensor(key string, t *tensor.Tensor, more []companion) {
	keys := 3 + len(more)
	if !t.DType.IsText() {
		keys++ // the padding
	}
	m.string(key)
	m.room(fieldsRoom + msgp.Int64Size*len(t.Shape))
	m.buf = msgp.AppendMapHeader(m.buf, uint32(keys))
	m.buf = msgp.AppendString(msgp.AppendString(m.buf, "dtype"), t.DType.String())
	m.buf = msgp.AppendArrayHeader(msgp.AppendString(m.buf, "shape"), uint32(len(t.Shape)))
	for _, size := range t.Shape {
		m.buf = msgp.AppendInt(m.buf, size)
	}
	if t.DType.IsText() {
		m.texts(t)
	} else {
		m.numbers(t.Data)
	}
	for _, c := range more {
		m.tensor(c.key, c.value, nil)
	}
}

// numbers aligns the data by the length of a string under the key "_".
func (m *msgpackBuilder) numbers(data []byte) {
	m.checkLength(len(data))
	m.string("_")
	unpadded := m.size() + 1 + len(dataField) + 4
	m.buf = msgp.AppendString(m.buf, padding[:-unpadded&(alignment-1)])
	m.buf = binary.BigEndian.AppendUint32(append(m.buf, dataField...), uint32(len(data)))
	m.include(data)
}

func (m *msgpackBuilder) texts(t *tensor.Tensor) {
	m.string("data")
	m.buf = msgp.AppendArrayHeader(m.buf, uint32(len(t.Text)))
	for _, text := range t.Text {
		m.checkLength(len(text))
		if t.DType == tensor.String {
			m.room(msgp.StringPrefixSize + len(text))
			m.buf = msgp.AppendStringFromBytes(m.buf, text)
		} else {
			m.room(msgp.BytesPrefixSize)
			m.buf = msgp.AppendBytesHeader(m.buf, uint32(len(text)))
			m.include(text)
		}
	}
}

func (m *msgpackBuilder) checkLength(n int) {
	if n > math.MaxUint32 {
		const detail = "a tensor has %d bytes; msgpack holds less than 4 GiB in one"
		m.fail(fault.New(fault.TooLarge, limit.Code, detail, n).WithHint("lower batch.size"))
	}
}

func (m *msgpackBuilder) skipped(skipped []*fault.Error) {
	if len(skipped) == 0 {
		return
	}
	m.string("skipped")
	m.buf = msgp.AppendArrayHeader(m.buf, uint32(len(skipped)))
	for _, e := range skipped {
		line, err := Marshal(NewProblem(e))
		m.fail(err)
		fields, err := readObject(line)
		m.fail(err)
		problem, err := appendValue(nil, fields)
		m.fail(err)
		m.include(problem)
	}
}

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
