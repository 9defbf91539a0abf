package wire

import (
	"encoding/binary"
	"math"
	"net"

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

type msgpackBuilder struct {
	builder
	// numbered is set if Words will number the lists of strings.
	numbered bool
}

func msgpackBatch(b *batch.Batch, alloc memory.Allocator) (net.Buffers, error) {
	return encodeMsgpack(b, alloc, false)
}

// copiedOf is how much of a tensor's numbers is copied into a message.
func copiedOf(payload int) int {
	if payload > maxCopied {
		return 0
	}
	return payload
}

func encodeMsgpack(b *batch.Batch, alloc memory.Allocator, numbered bool) (net.Buffers, error) {
	about := aboutRecords(b)
	m := msgpackBuilder{newBuilder(alloc, estimate(b, about, copiedOf)), numbered}
	keys := 6 + len(about)
	if len(b.Skipped) > 0 {
		keys++
	}
	m.room(fieldsRoom)
	m.buf = appendOpening(m.buf, keys)
	m.buf = msgp.AppendString(msgp.AppendString(m.buf, "type"), "batch")
	m.buf = msgp.AppendInt64(msgp.AppendString(m.buf, "epoch"), b.Epoch)
	m.buf = msgp.AppendInt64(msgp.AppendString(m.buf, "index"), b.Index)
	m.buf = msgp.AppendInt(msgp.AppendString(m.buf, "count"), b.Count())
	m.string("cursor")
	m.string(b.Cursor)
	for i := range about {
		m.tensor(about[i].Name, &about[i])
	}
	m.features(b.Features)
	m.skipped(b.Skipped)

	parts, err := m.finish()
	if err == nil {
		binary.BigEndian.PutUint64(parts[0][sizeAt:], uint64(m.size()))
	}
	return parts, err
}

// Shared is the message that stands for batches of these sizes in shared memory.
func Shared(sizes []int) []byte {
	message := appendOpening(make([]byte, 0, fieldsRoom), 2)
	message = msgp.AppendString(msgp.AppendString(message, "type"), "shared")
	message = msgp.AppendArrayHeader(msgp.AppendString(message, "sizes"), uint32(len(sizes)))
	for _, size := range sizes {
		message = msgp.AppendInt(message, size)
	}
	binary.BigEndian.PutUint64(message[sizeAt:], uint64(len(message)))
	return message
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
	for i := range features {
		m.tensor(features[i].Name, &features[i])
	}
}

func (m *msgpackBuilder) tensor(key string, t *batch.Feature) {
	var scratch [2]companion
	more := companions(scratch[:0], t)
	numbered := m.numbered && listsWords(t)
	keys := 3 + len(more)
	if numbered || !t.DType.IsText() {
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
	switch {
	case numbered:
		m.openData(len(numbersOf(t)))
		m.refer(numbersOf(t))
	case t.DType.IsText():
		m.texts(t)
	default:
		m.openData(len(t.Data))
		m.include(t.Data)
	}
	for _, c := range more {
		m.tensor(c.key, &batch.Feature{Tensor: *c.value})
	}
}

// openData aligns the bytes that follow by the length of a string under the key "_".
func (m *msgpackBuilder) openData(length int) {
	m.checkLength(length)
	m.string("_")
	unpadded := m.size() + 1 + len(dataField) + 4
	m.buf = msgp.AppendString(m.buf, padding[:-unpadded&(alignment-1)])
	m.buf = binary.BigEndian.AppendUint32(append(m.buf, dataField...), uint32(length))
}

func (m *msgpackBuilder) texts(t *batch.Feature) {
	m.string("data")
	m.buf = msgp.AppendArrayHeader(m.buf, uint32(t.Shape.Elements()))
	for i := range t.Shape.Elements() {
		text := t.TextAt(i)
		if len(text) > maxCopied {
			m.checkLength(len(text))
		}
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
