package feature

import (
	"bytes"
	"fmt"

	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
)

// keysVersion must rise when AppendKeys would give other keys under the same KeysKey.
const keysVersion = 1

// KeysKey is equal for features to which AppendKeys gives the same keys, whatever else they say.
func KeysKey(f *spec.Feature) string {
	deciding := &spec.Feature{From: f.From, Shape: f.Shape, Separator: f.Separator, Default: f.Default}
	return fmt.Sprintf("keys v%d %s", keysVersion, canonical(deciding))
}

// AppendKeys appends the strings that a feature with a vocabulary looks up for the value of
// one of its sources: split, trimmed, and without those that are missing.
func AppendKeys(keys [][]byte, f *spec.Feature, schema record.Schema, v *record.Value) ([][]byte, error) {
	if v.Kind != record.Bytes && v.Kind != record.Text {
		return keys, nil
	}
	labelled := feature{Feature: f}
	rule := newCellRule(f, schema)
	hasValue := v.Size() > 0
	for i, element := range v.Bytes {
		var err error
		switch {
		case len(v.Valid) > 0 && !v.Valid[i]:
		case len(element) == 0 && v.Kind == record.Text && hasValue:
			// A group's empty rows count for nothing beside one with a value.
		case labelled.hasCells(v):
			keys, err = labelled.appendCellKeys(keys, &rule, notationOf(v), element)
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
