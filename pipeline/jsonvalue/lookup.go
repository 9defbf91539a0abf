package jsonvalue

import (
	"slices"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
	"batchwell/pipeline/tensor"
)

// Lookup sets v to what lies at a path of keys joined by dots. Each list on the way adds an axis, in which
// a null beside lists is an empty one. The bytes of strings are in the text, or in memory from alloc.
func (d *Document) Lookup(path string, v *record.Value, alloc memory.Allocator) error {
	v.Offsets = v.Offsets[:0]
	v.Valid = v.Valid[:0]
	found := d.descend(node{d.root, path})
	if found.value == nil {
		v.Kind = record.Missing
		return nil
	}
	if found.rest == "" && isList(found.value) && setIntegerList(v, found.value) {
		return nil
	}
	d.level = append(d.level[:0], found)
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

// addLevel gives v another axis, and returns its offsets so far.
func addLevel(v *record.Value) *[]int {
	depth := len(v.Offsets)
	v.Offsets = slices.Grow(v.Offsets, 1)[:depth+1]
	v.Offsets[depth] = append(v.Offsets[depth][:0], 0)
	return &v.Offsets[depth]
}

// enterLists replaces the level by its lists' items, and adds their offsets to v.
func (d *Document) enterLists(v *record.Value) bool {
	offsets := addLevel(v)
	d.next = d.next[:0]
	for _, n := range d.level {
		if n.value != nil && !isList(n.value) {
			return false
		}
		for item, rest := next(n.value[min(len(n.value), 1):]); item != nil; item, rest = next(rest) {
			d.next = append(d.next, d.descend(node{item, n.rest}))
		}
		*offsets = append(*offsets, len(d.next))
	}
	d.level, d.next = d.next, d.level
	return true
}

// setElements gives elements of one type as that type. Any others are Text, for the feature to read or refuse.
func (d *Document) setElements(v *record.Value, alloc memory.Allocator) error {
	var numbers, bools, others bool
	for _, n := range d.level {
		switch {
		case n.value == nil:
		case isMark[n.value[0]]:
			others = true
		case n.value[0] == 't', n.value[0] == 'f':
			bools = true
		default:
			numbers = true
		}
	}
	v.Kind = record.Numbers
	switch {
	case !bools && !others && (setNumbers(v, d.level, tensor.Int64) || setNumbers(v, d.level, tensor.Float64)):
		return nil
	case !numbers && !others:
		d.setBools(v)
		return nil
	case !numbers && !bools:
		v.Kind = record.Bytes
	default:
		v.Kind = record.Text
		v.Notation = record.Plain
	}
	return d.setStrings(v, alloc)
}

func (d *Document) setBools(v *record.Value) {
	v.DType = tensor.Bool
	v.Data = v.Data[:0]
	for _, n := range d.level {
		var value byte
		if n.value != nil && n.value[0] == 't' {
			value = 1
		}
		v.Data = append(v.Data, value)
	}
}

// setStrings gives what is no string as it is written.
func (d *Document) setStrings(v *record.Value, alloc memory.Allocator) (err error) {
	v.Bytes = v.Bytes[:0]
	for _, n := range d.level {
		text := n.value
		if text != nil && text[0] == '"' {
			text, err = stringOf(text, alloc)
		}
		if err != nil {
			return err
		}
		v.Bytes = append(v.Bytes, text)
	}
	return nil
}

func stringOf(quoted []byte, alloc memory.Allocator) ([]byte, error) {
	if !hasEscapes(quoted) {
		return quoted[1 : len(quoted)-1], nil
	}
	room, err := alloc.Alloc(len(quoted))
	if err != nil {
		return nil, err
	}
	return unquote(room, quoted), nil
}
