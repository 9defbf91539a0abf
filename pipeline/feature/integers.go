package feature

import (
	"slices"
	"strconv"

	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

// A label that is stored as an integer is looked up by its class's name, if the files state one, or else in decimal.

const maxDigits = len("-9223372036854775808")

func holdsIntegers(v *record.Value) bool { return v.Kind == record.Numbers && v.DType.IsInteger() }

// classesOf gives the names by stored integer for each of f's sources. A list of integers has no use for them.
func classesOf(f *spec.Feature, schema record.Schema) []map[int64][]byte {
	classes := make([]map[int64][]byte, len(f.From))
	if f.Vocabulary == nil || f.Vocabulary.Integers {
		return classes
	}
	for _, field := range slices.Concat(schema.Fields, schema.Unlisted) {
		for source, key := range f.From {
			if field.Classes != nil && field.Key == key {
				classes[source] = namesOf(field)
			}
		}
	}
	return classes
}

func namesOf(field record.Field) map[int64][]byte {
	names := make(map[int64][]byte, len(field.Classes))
	for i, name := range field.Classes {
		id := int64(i)
		if field.ClassIDs != nil {
			id = field.ClassIDs[i]
		}
		names[id] = []byte(name)
	}
	return names
}

// integerKey may append the key to room. It is nil for the -1 that means no class.
func (r *cellRule) integerKey(room []byte, source int, integer int64) []byte {
	classes := r.classes[source]
	if name, stated := classes[integer]; stated {
		return name
	}
	if classes != nil && integer == -1 {
		return nil
	}
	return strconv.AppendInt(room, integer, 10)
}

// appendIntegerKeys appends a key for each element, and the places of the missing ones, whose keys are nil.
// room must have the capacity for maxDigits each.
func (r *cellRule) appendIntegerKeys(
	keys [][]byte, gaps []int, room []byte, source int, v *record.Value,
) ([][]byte, []int) {
	integers := v.Tensor()
	for i := range v.Len() {
		var key []byte
		if len(v.Valid) == 0 || v.Valid[i] {
			key = r.integerKey(room[i*maxDigits:i*maxDigits], source, integers.Int(i))
		}
		if key == nil {
			gaps = append(gaps, i)
		}
		keys = append(keys, key)
	}
	return keys, gaps
}

// readIntegerKeys sets x.part to the shaped keys of a value of integers.
func (x *Extractor) readIntegerKeys(f *feature, source int, v *record.Value) error {
	if err := x.charge(v.Len(), sliceSize); err != nil {
		return err
	}
	room, err := x.buffers.Alloc(v.Len() * maxDigits)
	if err != nil {
		return err
	}
	p := &x.part
	x.cells.items, p.gaps = x.cellRules[f.column].appendIntegerKeys(x.cells.items[:0], p.gaps, room, source, v)
	p.DType = tensor.Bytes
	p.Text = x.cells.items
	return x.shapeValue(f, source, v)
}
