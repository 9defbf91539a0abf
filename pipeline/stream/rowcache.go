package stream

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"batchwell/pipeline/cache"
	"batchwell/pipeline/feature"
)

// maxRow is the most that is worth keeping of a record beside its images.
const maxRow = 64 << 10

// rowCache keeps the rest of each record whose images are cached, so that
// a later epoch reads nothing from the disk or the store.
type rowCache struct {
	view      *cache.View
	plan      *Plan
	scope     Scope
	extractor *feature.Extractor
}

// extract fills a slot from the cache alone, if it has the record.
func (c *rowCache) extract(t *task, slot int) (hit bool, err error) {
	number := t.slots.Records[slot]
	entry, claim, err := c.view.Fetch(c.scope.ctx, c.key(number), c.scope.Temporary)
	if claim != nil {
		claim.Abandon()
	}
	if entry == nil {
		return false, err
	}
	defer entry.Release()
	return c.extractor.Recall(c.scope.ctx, entry.Data, number, t.draft.builder.Columns, slot)
}

// store keeps the record that was just extracted, if there is room.
func (c *rowCache) store(number int64) {
	row := c.extractor.Abridge(maxRow)
	if row == nil {
		return
	}
	entry, claim, _ := c.view.Fetch(c.scope.ctx, c.key(number), c.scope.Temporary) // It is only not kept.
	if claim != nil {
		entry = claim.Store(row, [16]byte{})
	}
	if entry != nil {
		entry.Release()
	}
}

func (c *rowCache) key(number int64) cache.Key {
	const version = "row 1 "
	file, position := c.plan.Source.Origin(number)
	var space [80]byte
	text := append(space[:0], version...)
	text = append(text, c.plan.ID...)
	text = append(text, file[:]...)
	return xxh3.Hash128(binary.AppendVarint(text, position)).Bytes()
}
