package parquet

import (
	"errors"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
)

// Parquet's own structures nest 8 deep.
const maxThriftDepth = 32

const errCutThrift = damage("it ends early")

var compact thrift.CompactProtocol

// thriftMessage is one struct in Thrift's compact protocol. The library's decoder recurses and
// allocates as far as its input says, so a message is measured before it is decoded.
type thriftMessage struct {
	data    []byte
	reader  thrift.BytesReader
	structs int64
}

// measureThrift finds the struct at the start of data.
func measureThrift(data []byte) (thriftMessage, error) {
	m := thriftMessage{reader: compact.NewReaderFromBytes(data)}
	err := m.skip(thrift.STRUCT, 0)
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return m, errCutThrift
	case err != nil:
		return m, damage(err.Error())
	}
	m.data = data[:m.reader.BytesRead()]
	return m, nil
}

// decode fills a struct whose strings and bytes then point into the message.
func (m *thriftMessage) decode(into any) error {
	m.reader.ResetBytes(m.data)
	if err := thrift.NewDecoder(m.reader).Decode(into); err != nil {
		return damage("it lacks a field, or has one of the wrong type")
	}
	return nil
}

func (m *thriftMessage) skip(kind thrift.Type, depth int) (err error) {
	if depth > maxThriftDepth {
		return damage("its structures nest too deep")
	}
	switch kind {
	case thrift.TRUE, thrift.FALSE, thrift.I8:
		_, err = m.reader.ReadInt8()
	case thrift.I16, thrift.I32, thrift.I64:
		_, err = m.reader.ReadInt64()
	case thrift.DOUBLE:
		_, err = m.reader.ReadFloat64()
	case thrift.BINARY:
		_, err = m.reader.ReadBytes()
	case thrift.LIST, thrift.SET:
		err = m.skipList(depth + 1)
	case thrift.STRUCT:
		err = m.skipFields(depth + 1)
	default:
		err = damagef("it has a field of the unknown type %d", kind)
	}
	return err
}

func (m *thriftMessage) skipList(depth int) error {
	list, err := m.reader.ReadList()
	for i := int32(0); i < list.Size && err == nil; i++ {
		err = m.skip(list.Type, depth)
	}
	return err
}

func (m *thriftMessage) skipFields(depth int) error {
	m.structs++
	for {
		field, err := m.reader.ReadField()
		if err != nil || field.Type == thrift.STOP {
			return err
		}
		// A field's type holds its truth value.
		if field.Type == thrift.TRUE || field.Type == thrift.FALSE {
			continue
		}
		if err := m.skip(field.Type, depth); err != nil {
			return err
		}
	}
}
