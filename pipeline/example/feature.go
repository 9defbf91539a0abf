package example

import (
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/tensor"
)

// Kind says which list a Feature holds. Its values are the lists' field numbers.
type Kind uint8

// The kinds.
const (
	None Kind = iota
	Bytes
	Floats
	Ints
)

func (k Kind) String() string { return [...]string{"nothing", "bytes", "floats", "integers"}[k] }

// A list that grew past this many values is not kept for the next record.
const keptValues = 1 << 18

// sliceSize is the memory that each element of a list of bytes takes.
const sliceSize = 24

// Feature is the values under one key.
type Feature struct {
	Kind   Kind
	Bytes  [][]byte
	Floats []float32
	Ints   []int64
	// Sequence marks a feature list: its steps' values lie end to end, and
	// Steps has each step's count.
	Sequence bool
	Steps    []int
	// room is how many more bytes the lists may take.
	room int64
}

func (f *Feature) read(found entries, key string) error {
	f.Kind = None
	f.Sequence = found[1] != nil
	f.Bytes = emptied(f.Bytes)
	f.Floats = emptied(f.Floats)
	f.Ints = emptied(f.Ints)
	f.Steps = emptied(f.Steps)
	entry := found[0]
	if f.Sequence {
		entry = found[1]
	}
	for len(entry) > 0 {
		number, value, rest := delimited(entry)
		entry = rest
		switch {
		case number != 2:
		case f.Sequence:
			if err := f.addSteps(value, key); err != nil {
				return err
			}
		case !f.addLists(value, 0):
			return malformed(key)
		}
	}
	return nil
}

func emptied[T any](list []T) []T {
	if cap(list) > keptValues {
		return nil
	}
	return list[:0]
}

func (f *Feature) addSteps(steps []byte, key string) error {
	for len(steps) > 0 {
		number, step, rest := delimited(steps)
		kind, before := f.Kind, f.count()
		if number != 1 || !f.spend(8) || !f.addLists(step, before) {
			return malformed(key)
		}
		if kind != None && f.Kind != kind {
			return fault.Content("mixed_steps", "the feature list %s holds %s, but its step %d holds %s",
				fault.Quote(key), kind, len(f.Steps), f.Kind).
				WithHint("write the file again with one kind of value in each feature list")
		}
		f.Steps = append(f.Steps, f.count()-before)
		steps = rest
	}
	return nil
}

func (f *Feature) spend(bytes int) bool {
	f.room -= int64(bytes)
	return f.room >= 0
}

func (f *Feature) count() int { return len(f.Bytes) + len(f.Floats) + len(f.Ints) }

// addLists reads a Feature message. As in any protobuf oneof, a list of
// another kind replaces the message's earlier ones, which begin at start.
func (f *Feature) addLists(message []byte, start int) bool {
	for len(message) > 0 {
		number, list, rest := delimited(message)
		if number < 1 || number > 3 {
			return false
		}
		if f.Kind != Kind(number) && f.Kind != None {
			f.Bytes = f.Bytes[:min(start, len(f.Bytes))]
			f.Floats = f.Floats[:min(start, len(f.Floats))]
			f.Ints = f.Ints[:min(start, len(f.Ints))]
		}
		f.Kind = Kind(number)
		if f.Kind == Bytes {
			list = f.addShortStrings(list)
		}
		for len(list) > 0 {
			var ok bool
			list, ok = f.addValues(list)
			if !ok {
				return false
			}
		}
		message = rest
	}
	return true
}

// addShortStrings reads on while a list's values have one byte of length, as words do, and there is room.
func (f *Feature) addShortStrings(list []byte) (rest []byte) {
	const tag = 1<<3 | byte(protowire.BytesType)
	values := f.Bytes
	most := len(values) + int(f.room/sliceSize)
	at := 0
	for at+1 < len(list) && list[at] == tag && list[at+1] < 0x80 && len(values) < most {
		end := at + 2 + int(list[at+1])
		if end > len(list) {
			break
		}
		values = append(values, list[at+2:end:end])
		at = end
	}
	f.spend((len(values) - len(f.Bytes)) * sliceSize)
	f.Bytes = values
	return list[at:]
}

// addValues reads a list's first field: a packed run, or one value.
func (f *Feature) addValues(list []byte) (rest []byte, ok bool) {
	number, packed, rest := delimited(list)
	if number != 1 {
		rest, ok = f.addNumber(list)
		return rest, ok && f.spend(8)
	}
	switch f.Kind {
	case Ints:
		before := len(f.Ints)
		if int64(len(packed))*8 > f.room && int64(countVarints(packed))*8 > f.room {
			return nil, f.spend(len(packed) * 8)
		}
		f.Ints, ok = appendVarints(f.Ints, packed)
		f.spend((len(f.Ints) - before) * 8)
	case Floats:
		before := len(f.Floats)
		f.Floats = slices.Grow(f.Floats, len(packed)/4)[:before+len(packed)/4]
		ok = copy(tensor.BytesOf(f.Floats[before:]), packed) == len(packed)
	default:
		f.Bytes = append(f.Bytes, packed)
		ok = f.spend(sliceSize)
	}
	return rest, ok
}

func (f *Feature) addNumber(list []byte) (rest []byte, ok bool) {
	n := -1
	switch tag := uint64(list[0]); {
	case f.Kind == Ints && tag == protowire.EncodeTag(1, protowire.VarintType):
		var value uint64
		value, n = protowire.ConsumeVarint(list[1:])
		f.Ints = append(f.Ints, int64(value))
	case f.Kind == Floats && tag == protowire.EncodeTag(1, protowire.Fixed32Type):
		var value uint32
		value, n = protowire.ConsumeFixed32(list[1:])
		f.Floats = append(f.Floats, math.Float32frombits(value))
	}
	return list[1+max(n, 0):], n >= 0
}

func malformed(key string) error {
	return fault.Content("not_example", "the record is not a valid tf.train.Example or SequenceExample: "+
		"the value of %s is no list of bytes, floats or integers", fault.Quote(key)).
		WithHint("write the file again with each value in a tf.train.Feature")
}
