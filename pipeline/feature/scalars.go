package feature

import (
	"encoding/binary"
	"math"

	"batchwell/pipeline/record"
	"batchwell/pipeline/tensor"
)

// These are the short ways for the scalars that tables are made of. They report false
// for all that is unusual, every error included, and leave it to extractStacked.

func (n *numbers) putScalars(x *Extractor) bool {
	if n.mean != nil {
		return n.putStandardised(x)
	}
	dst := x.column(n.feature).Slot(x.slot)
	dtype := n.DType
	size := dtype.Size()
	fields := x.fieldsOf(n.feature)
	for i := range fields {
		if !putScalar(dst[i*size:], dtype, &fields[i]) {
			return false
		}
	}
	return true
}

func (n *numbers) putStandardised(x *Extractor) bool {
	dst := x.column(n.feature).Slot(x.slot)
	fields := x.fieldsOf(n.feature)
	var stored [1]float64
	for i := range fields {
		if !putScalar(tensor.BytesOf(stored[:]), tensor.Float64, &fields[i]) {
			return false
		}
		if !n.DType.PutFloat(dst[i*n.DType.Size():], n.standardise(i, stored[0])) {
			return false
		}
	}
	return true
}

func putScalar(dst []byte, dtype tensor.DType, v *record.Value) bool {
	if v.Kind == record.Text && len(v.Bytes) == 1 {
		if dtype.IsFloat() {
			number, ok := v.Notation.Float(v.Bytes[0])
			small := ok && number <= tensor.MaxRounded && number >= -tensor.MaxRounded
			if small && dtype == tensor.Float32 {
				binary.LittleEndian.PutUint32(dst, math.Float32bits(float32(number)))
				return true
			}
			if small {
				return dtype.PutFloat(dst, number)
			}
		}
		return putCell(dst, dtype, dtype, v.Notation, v.Bytes[0])
	}
	if v.Kind != record.Numbers || len(v.Data) != v.DType.Size() || !isPlain(v) {
		return false
	}
	if v.DType == tensor.Int64 {
		return dtype.PutInt(dst, tensor.View[int64](v.Data)[0])
	}
	number := v.Tensor()
	return dtype.Put(dst, &number, 0)
}

// isPlain is true for a flat run of elements, none of them null.
func isPlain(v *record.Value) bool { return len(v.Offsets) < 2 && len(v.Valid) == 0 }

func (l *labels) putScalars(x *Extractor) bool {
	dst := x.column(l.feature).Slot(x.slot)
	rule := &x.cellRules[l.column]
	fields := x.fieldsOf(l.feature)
	for i := range fields {
		v := &fields[i]
		if v.Len() != 1 || !isPlain(v) {
			return false
		}
		var key []byte
		switch {
		case holdsIntegers(v):
			integer := v.Tensor()
			key = rule.integerKey(rule.digits[:0], i, integer.Int(0))
		case v.Kind == record.Bytes, v.Kind == record.Text && !rule.isMissing(v.Notation, v.Bytes[0]):
			key = v.Bytes[0]
		}
		if key == nil {
			return false
		}
		id, known := l.lookUp(key, v.Kind == record.Text)
		if !known || !l.DType.PutInt(dst[i*l.DType.Size():], id) {
			return false
		}
	}
	return true
}
