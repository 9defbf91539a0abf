package tokens

import (
	"slices"
	"unsafe"

	"batchwell/pipeline/record"
	"batchwell/pipeline/rowfile"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

// idType is one of spec.TokenTypes.
type idType struct {
	size  int64
	widen func(dst []int64, stored []byte)
}

var idTypes = map[string]idType{
	"uint8": {1, widen[uint8]}, "uint16": {2, widen[uint16]}, "uint32": {4, widen[uint32]},
	"int16": {2, widen[int16]}, "int32": {4, widen[int32]}, "int64": {8, widen[int64]},
}

func widen[T uint8 | uint16 | uint32 | int16 | int32 | int64](dst []int64, stored []byte) {
	for i, id := range unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(stored))), len(dst)) {
		dst[i] = int64(id)
	}
}

type parser struct {
	keys   []spec.Key
	stored idType
}

func (p *parser) Parse(rows []rowfile.Row, values []record.Value) error {
	for i := range values {
		if p.keys[i] == key {
			p.read(&values[i], rows[0].Data)
		}
	}
	return nil
}

func (p *parser) Entries(rows []rowfile.Row) ([]record.Entry, error) {
	entry := record.Entry{Key: key}
	p.read(&entry.Value, rows[0].Data)
	return []record.Entry{entry}, nil
}

func (p *parser) read(v *record.Value, window []byte) {
	size := len(window) / int(p.stored.size) * tensor.Int64.Size()
	v.Kind = record.Numbers
	v.DType = tensor.Int64
	v.Data = slices.Grow(v.Data[:0], size)[:size]
	p.stored.widen(tensor.View[int64](v.Data), window)
}
