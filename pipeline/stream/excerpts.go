package stream

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/zeebo/xxh3"

	"batchwell/pipeline/cache"
	"batchwell/pipeline/order"
	"batchwell/pipeline/record"
)

const (
	// excerptLength is the values in one entry of the cache.
	excerptLength = 8192
	// A record is cached if it would be read more than about so many times in an epoch.
	mostReads = 16
)

// excerptCache keeps a record that is far longer than a packed row in excerpts. Read whole for each of its pieces,
// a book would take time by the square of its length.
type excerptCache struct {
	// plan is the stream's, and source the part of it that is read.
	plan   *Plan
	source int
	scope  Scope

	// These are storage.
	wanted  []order.Piece
	entries []*cache.Entry
	values  []record.Value
}

// find lists those of some ascending slots that give a row's worth of values or more, each with all that it gives.
func (c *excerptCache) find(t *task, slots []int) {
	c.wanted = c.wanted[:0]
	pieces := t.slots.Pieces
	first, _ := slices.BinarySearchFunc(pieces, slots[0], bySlotOfPiece)
	var whole order.Piece
	for i := first; i < len(pieces) && pieces[i].Slot <= slots[len(slots)-1]; i++ {
		if i == first || pieces[i].Slot != whole.Slot {
			whole = pieces[i]
		}
		whole.To = pieces[i].To
		isLast := i+1 == len(pieces) || pieces[i+1].Slot != whole.Slot
		if !isLast || whole.To-whole.From < *c.plan.Spec.Batch.Length {
			continue
		}
		if _, ours := slices.BinarySearch(slots, whole.Slot); ours {
			c.wanted = append(c.wanted, whole)
		}
	}
}

func bySlotOfPiece(piece order.Piece, slot int) int { return cmp.Compare(piece.Slot, slot) }

// recall fills those slots that the cache can, and returns the others, in the same storage.
func (c *excerptCache) recall(t *task, slots []int) ([]int, error) {
	c.find(t, slots)
	for _, piece := range c.wanted {
		hit, err := c.restore(t, piece)
		if err != nil {
			return nil, err
		}
		if hit {
			at, _ := slices.BinarySearch(slots, piece.Slot)
			slots = slices.Delete(slots, at, at+1)
		}
	}
	return slots, nil
}

func (c *excerptCache) restore(t *task, piece order.Piece) (hit bool, err error) {
	defer c.release()
	number := t.slots.Records[piece.Slot]
	first := piece.From / excerptLength
	for n := first; n*excerptLength < piece.To; n++ {
		entry, claim, err := c.plan.Rows.Fetch(c.scope.ctx, c.key(number, n), c.scope.Temporary)
		if claim != nil {
			claim.Abandon()
		}
		if entry == nil {
			return false, err
		}
		c.entries = append(c.entries, entry)
	}
	if err := c.plan.sources()[c.source].Source.Verify(c.scope.ctx, number); err != nil {
		return false, err
	}
	for i, entry := range c.entries {
		c.values, err = record.ParseRow(c.values, entry.Data)
		if err == nil {
			err = t.draft.builder.Restore(piece.Slot, c.values, (first+i)*excerptLength, i == 0)
		}
		if err != nil {
			return false, err
		}
	}
	return true, nil
}

func (c *excerptCache) release() {
	for _, entry := range c.entries {
		entry.Release()
	}
	c.entries = slices.Delete(c.entries, 0, len(c.entries))
	clear(c.values)
}

// store keeps the record that was just extracted into slot, if it is long, and as far as there is room.
func (c *excerptCache) store(t *task, slot int) {
	builder := t.draft.builder
	length := builder.Length(slot)
	if length <= excerptLength {
		return
	}
	at, found := slices.BinarySearchFunc(c.wanted, slot, bySlotOfPiece)
	if !found || length <= mostReads*(c.wanted[at].To-c.wanted[at].From) {
		return
	}
	// What is not packed is repeated in each excerpt.
	if len(record.AppendRow(nil, builder.Excerpt(slot, 0, 0))) > maxRow {
		return
	}
	var row []byte
	for from := 0; from < length; from += excerptLength {
		key := c.key(t.slots.Records[slot], from/excerptLength)
		entry, claim, _ := c.plan.Rows.Fetch(c.scope.ctx, key, c.scope.Temporary) // It is only not kept.
		if claim != nil {
			row = record.AppendRow(row[:0], builder.Excerpt(slot, from, min(from+excerptLength, length)))
			entry = claim.Store(row, [16]byte{})
		}
		if entry == nil {
			return
		}
		entry.Release()
	}
}

func (c *excerptCache) key(number int64, excerpt int) cache.Key {
	var space [80]byte
	text := append(space[:0], "excerpt "...)
	text = append(text, c.plan.Instance...)
	text = binary.AppendVarint(text, int64(c.source))
	text = binary.AppendVarint(text, number)
	return xxh3.Hash128(binary.AppendVarint(text, int64(excerpt))).Bytes()
}
