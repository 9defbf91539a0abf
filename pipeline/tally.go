package pipeline

import (
	"batchwell/pipeline/column"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/feature"
	"batchwell/pipeline/keep"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/stream"
)

// Each counted text begins with one of these, since integers sort by value.
const (
	stringMark  = 's'
	integerMark = 'i'
)

// tally counts the values that one feature looks up.
type tally struct {
	name    string
	feature *spec.Feature
	account *keep.Account
	// bound limits the distinct values.
	bound limit.Limit

	counts     map[string]int64
	hasStrings bool
}

func (t *tally) take(_ int64, segment []byte) error {
	place := fault.Place{Feature: t.name}
	for marked, count := range column.ReadCounts(segment) {
		t.hasStrings = t.hasStrings || marked[0] == stringMark
		value := string(marked[1:])
		if t.counts[value] == 0 {
			if int64(len(t.counts)) >= t.bound.Max {
				return t.bound.Exceeded().At(place)
			}
			if err := t.account.Charge("the vocabulary", int64(len(value))+entryOverhead); err != nil {
				return fault.From(err).At(place)
			}
		}
		t.counts[value] += count
	}
	return nil
}

func (t *tally) bind(source record.Source, _ stream.Scope) (column.Derive, error) {
	reader, err := source.NewReader(t.feature.From, nil)
	counter := &counter{tally: t, reader: reader, keys: feature.NewKeys(t.feature, source.Schema())}
	return counter.derive, err
}

// counter is one goroutine's part in a tally.
type counter struct {
	*tally
	reader record.Reader
	keys   *feature.Keys
	// marked has the texts of the record at hand, whose bytes are in room.
	marked [][]byte
	room   []byte
}

func (c *counter) derive(loaded int, number int64, draft *column.Draft) error {
	values, err := stream.ValuesOf(c.reader, loaded)
	if err != nil {
		return err
	}
	c.marked = c.marked[:0]
	c.room = c.room[:0]
	for i := range values {
		if err := c.mark(i, &values[i]); err != nil {
			return fault.From(err).At(fault.Place{Feature: c.name}).At(c.reader.PlaceOf(loaded, i, 0))
		}
	}
	return draft.Add(number, c.count)
}

func (c *counter) mark(source int, v *record.Value) error {
	keys, areIntegers, err := c.keys.Of(source, v)
	mark := byte(stringMark)
	if areIntegers {
		mark = integerMark
	}
	for _, key := range keys {
		start := len(c.room)
		c.room = append(append(c.room, mark), key...)
		c.marked = append(c.marked, c.room[start:])
	}
	return err
}

func (c *counter) count(summary column.Summary) error {
	counts := summary.(*column.Counts)
	if err := counts.Add(c.marked); err != nil {
		return err
	}
	if int64(counts.Len()) > c.bound.Max {
		return c.bound.Exceeded().At(fault.Place{Feature: c.name})
	}
	return nil
}
