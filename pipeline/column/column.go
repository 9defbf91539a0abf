// Package column derives what must be known of every record before the first batch, such as its
// side of a split or its length. A column is stored by the versions of its files and its own key,
// never by a spec, so it outlives specs and restarts. One pass fills all that are missing.
package column

import (
	"encoding/binary"
	"sync"

	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
	"batchwell/pipeline/stream"
)

// Column is a number for each record, or a summary of them all.
type Column struct {
	// Key says all that decides the values, beside the records, and has a version.
	// A column with no key is not stored.
	Key string
	// Width is the bytes of each record's number. NewSummary stands in its place.
	Width      int
	NewSummary func(*memory.Arena) (Summary, error)
	Bind       Bind
	// Waits is true if Derive reads files or takes a worker itself.
	Waits bool
	// Take gets the values of each segment, whose first record is first: numbers, little-endian, or an encoded summary.
	Take func(first int64, values []byte) error
}

// Summary sums up the records of a segment.
type Summary interface {
	// Encode must not depend on the order in which the records came.
	Encode() []byte
}

// Bind runs once for each goroutine of the pass. It makes one Reader from source, which the pass loads.
type Bind func(source record.Source, scope stream.Scope) (Derive, error)

// Derive puts a loaded record's value into a draft.
type Derive func(loaded int, number int64, draft *Draft) error

// Draft collects one segment of a column. It is safe for concurrent use.
type Draft struct {
	first int64
	width int
	// Beside a summary, numbers marks the records that it holds.
	numbers []byte

	mu      sync.Mutex
	summary Summary
}

func (c *Column) newDraft(s segment, arena *memory.Arena) (draft *Draft, err error) {
	draft = &Draft{first: s.first, width: max(c.Width, 1)}
	draft.numbers, err = arena.Alloc(int(s.end-s.first) * draft.width)
	if err != nil || c.NewSummary == nil {
		return draft, err
	}
	clear(draft.numbers)
	draft.summary, err = c.NewSummary(arena)
	return draft, err
}

// Set gives a record its number. Every record needs one.
func (d *Draft) Set(number int64, value uint64) {
	var whole [8]byte
	binary.LittleEndian.PutUint64(whole[:], value)
	copy(d.numbers[(number-d.first)*int64(d.width):], whole[:d.width])
}

// Add puts a record into the summary, once however often it is visited. If add fails, it must have added nothing.
func (d *Draft) Add(number int64, add func(Summary) error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	added := &d.numbers[number-d.first]
	if *added != 0 {
		return nil
	}
	if err := add(d.summary); err != nil {
		return err
	}
	*added = 1
	return nil
}

func (d *Draft) encode() []byte {
	if d.summary != nil {
		return d.summary.Encode()
	}
	return d.numbers
}
