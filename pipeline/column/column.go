// Package column derives what must be known of every record before the first batch, such as its
// side of a split or its length. A column is stored by the versions of its files and its own key,
// never by a spec, so it outlives specs and restarts. One pass fills all that are missing.
package column

import (
	"encoding/binary"
	"iter"
	"maps"
	"slices"
	"sync"

	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
	"batchwell/pipeline/stream"
)

// entryOverhead is about what a set takes for a text, beyond its bytes.
const entryOverhead = 64

// Column is a number for each record, or the distinct texts of them all.
type Column struct {
	// Key says all that decides the values, beside the records, and has a version.
	// A column with no key is not stored.
	Key string
	// Width is the bytes of each record's number, or 0 for texts.
	Width int
	Bind  Bind
	// Waits is true if Derive reads files or takes a worker itself.
	Waits bool
	// Take gets the values of each segment, whose first record is first: numbers, little-endian, or what Texts reads.
	Take func(first int64, values []byte) error
}

// Bind runs once for each goroutine of the pass. It makes one Reader from source, which the pass loads.
type Bind func(source record.Source, scope stream.Scope) (Derive, error)

// Derive puts a loaded record's value into a draft.
type Derive func(loaded int, number int64, draft *Draft) error

// Draft collects one segment of a column. It is safe for concurrent use.
type Draft struct {
	first   int64
	width   int
	numbers []byte

	memory *memory.Arena
	mu     sync.RWMutex
	texts  map[string]struct{}
}

// Set gives a record its number. Every record needs one.
func (d *Draft) Set(number int64, value uint64) {
	var whole [8]byte
	binary.LittleEndian.PutUint64(whole[:], value)
	copy(d.numbers[(number-d.first)*int64(d.width):], whole[:d.width])
}

// Add notes a text, and gives the number of distinct ones so far.
func (d *Draft) Add(text []byte) (count int, err error) {
	d.mu.RLock()
	_, known := d.texts[string(text)]
	count = len(d.texts)
	d.mu.RUnlock()
	if known {
		return count, nil
	}
	if err := d.memory.Charge(2*int64(len(text)) + entryOverhead); err != nil {
		return count, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.texts[string(text)] = struct{}{}
	return len(d.texts), nil
}

func (d *Draft) encode() []byte {
	if d.width > 0 {
		return d.numbers
	}
	var encoded []byte
	for _, text := range slices.Sorted(maps.Keys(d.texts)) {
		encoded = binary.AppendUvarint(encoded, uint64(len(text)))
		encoded = append(encoded, text...)
	}
	return encoded
}

// Texts yields each text of a segment's values.
func Texts(values []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for len(values) > 0 {
			size, start := binary.Uvarint(values)
			end := start + int(size)
			if !yield(values[start:end]) {
				return
			}
			values = values[end:]
		}
	}
}
