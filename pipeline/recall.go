package pipeline

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"batchwell/pipeline/cache"
	"batchwell/pipeline/source"
)

// maxAbridged is the most that is worth keeping of a record beside its images.
const maxAbridged = 64 << 10

// recall fills a slot from the cache alone, and reports whether it could.
func (l *lane) recall(j *job, slot int) bool {
	entry, claim, _ := l.abridged.Fetch(l.ctx, l.abridgedKey(j.records[slot]), &l.buffers) // Reading the record will meet any error again.
	if claim != nil {
		claim.Abandon()
	}
	if entry == nil {
		return false
	}
	defer entry.Release()
	return l.extractor.Reader.(*source.Reader).LoadAbridged(l.ctx, j.records[slot], entry.Data) == nil &&
		l.extractor.Extract(l.ctx, 0, j.records[slot], j.builder.Columns, slot) == nil
}

// remember keeps the record that was just extracted, abridged.
func (l *lane) remember(record int64) {
	abridged := l.extractor.Abridge(maxAbridged)
	if abridged == nil {
		return
	}
	entry, claim, _ := l.abridged.Fetch(l.ctx, l.abridgedKey(record), &l.buffers) // It is only not kept.
	if claim != nil {
		if room := claim.Reserve(len(abridged)); room != nil {
			copy(room, abridged)
			entry = claim.Commit([16]byte{})
		}
	}
	if entry != nil {
		entry.Release()
	}
}

func (l *lane) abridgedKey(record int64) cache.Key {
	file, position := l.data.Origin(record)
	var text [64]byte
	return xxh3.Hash128(binary.AppendVarint(append(append(text[:0], l.id...), file[:]...), position)).Bytes()
}
