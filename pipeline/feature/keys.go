package feature

import (
	"bytes"
	"fmt"
	"slices"

	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
)

// keysVersion must rise when Keys would give other keys under the same KeysKey.
const keysVersion = 2

// KeysKey is equal for features that have the same Keys, whatever else they say.
func KeysKey(f *spec.Feature) string {
	deciding := &spec.Feature{From: f.From, Shape: f.Shape, Separator: f.Separator, Default: f.Default, Trim: f.Trim}
	return fmt.Sprintf("keys v%d %s", keysVersion, canonical(deciding))
}

// Keys finds what a feature with a vocabulary looks up. It belongs to one goroutine.
type Keys struct {
	feature feature
	rule    cellRule
	// filler is the key that is trimmed, or nil.
	filler []byte
	keys   [][]byte
	digits []byte
}

// NewKeys binds a feature to the schema of the records.
func NewKeys(f *spec.Feature, schema record.Schema) *Keys {
	k := &Keys{feature: feature{Feature: f}, rule: newCellRule(f, schema)}
	if f.Trim != nil {
		k.filler = fmt.Append([]byte{}, f.Trim)
	}
	return k
}

// Of gives the keys in the value of one source: split, trimmed, and without those that are missing.
// They are valid until the next call. areIntegers is true if they spell stored integers.
func (k *Keys) Of(source int, v *record.Value) (keys [][]byte, areIntegers bool, err error) {
	keys = k.keys[:0]
	switch {
	case holdsIntegers(v):
		k.digits = slices.Grow(k.digits[:0], v.Len()*maxDigits)
		keys, _ = k.rule.appendIntegerKeys(keys, nil, k.digits, source, v)
		keys = slices.DeleteFunc(keys, func(key []byte) bool { return key == nil })
		areIntegers = k.rule.classes[source] == nil
	case v.Kind == record.Bytes, v.Kind == record.Text:
		keys, err = k.appendStrings(keys, v)
	}
	for k.filler != nil && len(keys) > 0 && bytes.Equal(keys[len(keys)-1], k.filler) {
		keys = keys[:len(keys)-1]
	}
	// The rows of a group repeat a scalar.
	if len(k.feature.Shape) == 0 {
		keys = slices.CompactFunc(keys, bytes.Equal)
	}
	k.keys = keys
	return keys, areIntegers, err
}

func (k *Keys) appendStrings(keys [][]byte, v *record.Value) (_ [][]byte, err error) {
	hasValue := v.Size() > 0
	for i, element := range v.Bytes {
		switch {
		case len(v.Valid) > 0 && !v.Valid[i]:
		case len(element) == 0 && v.Kind == record.Text && hasValue:
			// A group's empty rows count for nothing beside one with a value.
		case k.feature.hasCells(v):
			keys, err = k.feature.appendCellKeys(keys, &k.rule, notationOf(v), element)
		default:
			keys = append(keys, element)
		}
		if err != nil {
			return keys, err
		}
	}
	return keys, nil
}

func (f *feature) appendCellKeys(
	keys [][]byte, rule *cellRule, notation record.Notation, cell []byte,
) ([][]byte, error) {
	if rule.isMissing(notation, cell) || len(cell) == 0 && len(f.Shape) > 0 {
		return keys, nil
	}
	if !rule.splits {
		return append(keys, bytes.TrimSpace(cell)), nil
	}
	items, err := rule.split(keys, notation, cell, nil)
	start := len(keys)
	keys = items[:start]
	for _, item := range items[start:] {
		if !rule.isMissing(notation, item) {
			keys = append(keys, bytes.TrimSpace(item))
		}
	}
	return keys, err
}
