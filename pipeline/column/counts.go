package column

import (
	"encoding/binary"
	"iter"
	"maps"
	"slices"

	"batchwell/pipeline/memory"
)

// entryOverhead is about what a map takes for a text, beyond its bytes.
const entryOverhead = 64

// Counts is a Summary of how often each text occurs.
type Counts struct {
	memory *memory.Arena
	counts map[string]*uint64
	found  []*uint64
}

// NewCounts is a Column's NewSummary.
func NewCounts(arena *memory.Arena) (Summary, error) {
	return &Counts{memory: arena, counts: map[string]*uint64{}}, nil
}

// Add counts all of texts, or none if it fails.
func (c *Counts) Add(texts [][]byte) error {
	c.found = c.found[:0]
	for _, text := range texts {
		count := c.counts[string(text)]
		if count == nil {
			if err := c.memory.Charge(2*int64(len(text)) + entryOverhead); err != nil {
				return err
			}
			count = new(uint64)
			c.counts[string(text)] = count
		}
		c.found = append(c.found, count)
	}
	for _, count := range c.found {
		*count++
	}
	return nil
}

// Len is the number of distinct texts.
func (c *Counts) Len() int { return len(c.counts) }

// Encode implements Summary.
func (c *Counts) Encode() (encoded []byte) {
	for _, text := range slices.Sorted(maps.Keys(c.counts)) {
		encoded = binary.AppendUvarint(encoded, *c.counts[text])
		encoded = binary.AppendUvarint(encoded, uint64(len(text)))
		encoded = append(encoded, text...)
	}
	return encoded
}

// ReadCounts yields each text of encoded Counts, with its count.
func ReadCounts(encoded []byte) iter.Seq2[[]byte, int64] {
	return func(yield func([]byte, int64) bool) {
		for rest := encoded; len(rest) > 0; {
			count, used := binary.Uvarint(rest)
			rest = rest[used:]
			size, used := binary.Uvarint(rest)
			rest = rest[used:]
			if !yield(rest[:size], int64(count)) {
				return
			}
			rest = rest[size:]
		}
	}
}
