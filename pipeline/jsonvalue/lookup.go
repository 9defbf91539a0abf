package jsonvalue

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/valyala/fastjson"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
	"batchwell/pipeline/tensor"
)

// maxExact is the largest integer up to which all are exact as float64.
const maxExact = 1 << 53

// Lookup sets v to what lies at a path of keys joined by dots. Each list on the way adds an axis, in which
// a null beside lists is an empty one. The bytes of strings are in memory from alloc.
func (d *Document) Lookup(path string, v *record.Value, alloc memory.Allocator) error {
	v.Offsets = v.Offsets[:0]
	v.Valid = v.Valid[:0]
	d.level = append(d.level[:0], descend(node{d.root, path}))
	if d.level[0].value == nil {
		v.Kind = record.Missing
		return nil
	}
	for slices.ContainsFunc(d.level, func(n node) bool { return isList(n.value) }) {
		if !d.enterLists(v) {
			return fault.Content("wrong_shape", "the JSON at %s has both lists and single values at one depth",
				fault.Quote(path)).WithHint("write it again with lists nested equally deep")
		}
	}
	if slices.ContainsFunc(d.level, func(n node) bool { return n.value == nil }) {
		for _, n := range d.level {
			v.Valid = append(v.Valid, n.value != nil)
		}
	}
	return d.setElements(v, alloc)
}

// enterLists replaces the level by its lists' items, and adds their offsets to v.
func (d *Document) enterLists(v *record.Value) bool {
	depth := len(v.Offsets)
	v.Offsets = slices.Grow(v.Offsets, 1)[:depth+1]
	offsets := append(v.Offsets[depth][:0], 0)
	d.next = d.next[:0]
	for _, n := range d.level {
		if n.value != nil && !isList(n.value) {
			return false
		}
		for _, item := range n.value.GetArray() {
			d.next = append(d.next, descend(node{item, n.rest}))
		}
		offsets = append(offsets, len(d.next))
	}
	v.Offsets[depth] = offsets
	d.level, d.next = d.next, d.level
	return true
}

// setElements gives elements of one type as that type. Any others are Text, for the feature to read or refuse.
func (d *Document) setElements(v *record.Value, alloc memory.Allocator) error {
	const numbers, bools = 1 << fastjson.TypeNumber, 1<<fastjson.TypeTrue | 1<<fastjson.TypeFalse
	types := 0
	for _, n := range d.level {
		if n.value != nil {
			types |= 1 << n.value.Type()
		}
	}
	v.Kind = record.Numbers
	switch {
	case types&^numbers == 0 && (d.setNumbers(v, tensor.Int64) || d.setNumbers(v, tensor.Float64)):
		return nil
	case types&^bools == 0:
		d.setBools(v)
		return nil
	case types&(numbers|bools) == 0:
		v.Kind = record.Bytes
	default:
		v.Kind = record.Text
		v.Notation = record.Plain
	}
	return d.setStrings(v, alloc)
}

func (d *Document) setNumbers(v *record.Value, dtype tensor.DType) bool {
	v.DType = dtype
	v.Data = v.Data[:0]
	for _, n := range d.level {
		var bits uint64
		if n.value != nil {
			d.text = n.value.MarshalTo(d.text[:0])
			var exact bool
			bits, exact = parseNumber(string(d.text), dtype)
			if !exact {
				return false
			}
		}
		v.Data = binary.LittleEndian.AppendUint64(v.Data, bits)
	}
	return true
}

// parseNumber uses strconv, because the JSON library's floats are not always the nearest.
func parseNumber(text string, dtype tensor.DType) (bits uint64, exact bool) {
	if dtype == tensor.Int64 {
		integer, err := strconv.ParseInt(text, 10, 64)
		return uint64(integer), err == nil
	}
	float, err := strconv.ParseFloat(text, 64)
	if math.Abs(float) >= maxExact {
		// An integer this large may have been rounded.
		if _, err := strconv.ParseInt(text, 10, 64); !errors.Is(err, strconv.ErrSyntax) {
			return 0, false
		}
	}
	return math.Float64bits(float), err == nil
}

func (d *Document) setBools(v *record.Value) {
	v.DType = tensor.Bool
	v.Data = v.Data[:0]
	for _, n := range d.level {
		var value byte
		if n.value.GetBool() {
			value = 1
		}
		v.Data = append(v.Data, value)
	}
}

// setStrings gives what is no string as its JSON text.
func (d *Document) setStrings(v *record.Value, alloc memory.Allocator) error {
	v.Bytes = v.Bytes[:0]
	for _, n := range d.level {
		text := n.value.GetStringBytes()
		if n.value != nil && n.value.Type() != fastjson.TypeString {
			d.text = n.value.MarshalTo(d.text[:0])
			text = d.text
		}
		kept, err := alloc.Alloc(len(text))
		if err != nil {
			return err
		}
		copy(kept, text)
		v.Bytes = append(v.Bytes, kept)
	}
	return nil
}
