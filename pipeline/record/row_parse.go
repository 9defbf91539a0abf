package record

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"batchwell/pipeline/tensor"
)

// ErrBadRow is the error for bytes that this version's AppendRow did not write.
var ErrBadRow = errors.New("the row is damaged, or of another version")

// ParseRow reads a row into values, reusing their lists. The elements point into row.
func ParseRow(values []Value, row []byte) ([]Value, error) {
	p := rowParser{rest: row}
	if p.byte() != rowVersion {
		return values[:0], ErrBadRow
	}
	values = values[:0]
	for range p.length() {
		values = slices.Grow(values, 1)[:len(values)+1]
		v := &values[len(values)-1]
		p.value(v)
		if p.failed || !v.isConsistent() {
			return values[:0], ErrBadRow
		}
	}
	if p.failed || len(p.rest) > 0 {
		return values[:0], ErrBadRow
	}
	return values, nil
}

// rowParser gives zeros once it has failed.
type rowParser struct {
	rest   []byte
	failed bool
}

func (p *rowParser) fail() {
	p.rest = nil
	p.failed = true
}

func (p *rowParser) value(v *Value) {
	*v = Value{
		Kind:     Kind(p.byte()),
		Bytes:    v.Bytes[:0],
		Verbatim: v.Verbatim[:0],
		Offsets:  v.Offsets[:0],
		Shape:    v.Shape[:0],
		Valid:    v.Valid[:0],
	}
	switch v.Kind {
	case Missing:
		return
	case Numbers:
		v.DType = tensor.DType(p.byte())
		v.Data = p.bytes()
	case Bytes:
		v.Bytes = parseList(p, v.Bytes, p.bytes)
	case Text:
		v.Bytes = parseList(p, v.Bytes, p.bytes)
		v.Verbatim = parseList(p, v.Verbatim, p.bytes)
		v.Notation = p.notation()
	default:
		p.fail()
	}
	v.Offsets = parseList(p, v.Offsets, func() []int { return parseList(p, nil, p.count) })
	v.Shape = parseList(p, v.Shape, p.count)
	v.Valid = parseList(p, v.Valid, p.flag)
}

func (p *rowParser) notation() Notation {
	decimal := Decimal(p.byte())
	var missing []string
	if p.flag() {
		missing = []string{}
	}
	missing = parseList(p, missing, func() string { return string(p.bytes()) })
	if decimal > StatedComma {
		p.fail()
		return Plain
	}
	return NewNotation(decimal, missing)
}

func parseList[T any](p *rowParser, list []T, parseOne func() T) []T {
	for range p.length() {
		if p.failed {
			break
		}
		list = append(list, parseOne())
	}
	return list
}

func (p *rowParser) byte() byte {
	if len(p.rest) == 0 {
		p.fail()
		return 0
	}
	next := p.rest[0]
	p.rest = p.rest[1:]
	return next
}

func (p *rowParser) flag() bool { return p.byte() != 0 }

func (p *rowParser) count() int {
	count, size := binary.Uvarint(p.rest)
	if size <= 0 || count > math.MaxInt {
		p.fail()
		return 0
	}
	p.rest = p.rest[size:]
	return int(count)
}

// length reads the count of some things that follow, each of which takes a byte at least.
func (p *rowParser) length() int {
	length := p.count()
	if length > len(p.rest) {
		p.fail()
		return 0
	}
	return length
}

func (p *rowParser) bytes() []byte {
	length := p.length()
	data := p.rest[:length:length]
	p.rest = p.rest[length:]
	return data
}

// isConsistent is true if all that describes the elements agrees with their count.
func (v *Value) isConsistent() bool {
	if v.Kind == Numbers {
		isNumeric := v.DType.IsInteger() || v.DType.IsFloat()
		if !isNumeric || len(v.Data)%v.DType.Size() != 0 {
			return false
		}
	}
	count := v.Len()
	coversAll := func(length int) bool { return length == 0 || length == count }
	if !coversAll(len(v.Valid)) || !coversAll(len(v.Verbatim)) || len(v.Shape) > 0 && v.Shape.Elements() != count {
		return false
	}
	lists := 1
	for _, level := range v.Offsets {
		if len(level)-1 != lists || level[0] != 0 || !slices.IsSorted(level) {
			return false
		}
		lists = level[lists]
	}
	return len(v.Offsets) == 0 || lists == count
}
