package parquet

import (
	"slices"

	"github.com/parquet-go/bitpack/unsafecast"
	meta "github.com/parquet-go/parquet-go/format"

	"batchwell/pipeline/limit"
)

const errNoEntry = damage("it refers to a value that its dictionary lacks")

// dictionary holds a chunk's distinct values as cells do, and reads a page of indexes into them.
type dictionary struct {
	width   int
	entries []byte
	// Entry i of strings lies from starts[i] to starts[i+1].
	starts []int
	// record bounds what one row's indexes can stand for.
	record limit.Limit

	runs    hybrid
	indexes []int32
}

func (c *copier) readDictionary(p *page) error {
	count := int(p.header.DictionaryPageHeader.V.NumValues)
	if count < 0 || count > 8*p.size {
		return errShortPage
	}
	plain, err := c.valuesOf(p, meta.Plain, p.content, count)
	if err != nil {
		return err
	}
	d := &c.dictionary
	if d.width > 0 {
		if err := c.hold(&c.heldDictionary, max(count, p.size)); err != nil {
			return err
		}
		d.entries, err = plain.appendNext(d.entries[:0], count)
		return err
	}
	return c.readStringDictionary(p, plain, count)
}

// readStringDictionary charges as it goes: entries that stay in the file take next to nothing.
func (c *copier) readStringDictionary(p *page, plain values, count int) (err error) {
	d := &c.dictionary
	d.clear()
	if p.site == nil {
		if err := c.hold(&c.heldDictionary, p.size); err != nil {
			return err
		}
		d.entries = slices.Grow(d.entries, p.size)
	}
	d.starts = append(d.starts, 0)
	for range count {
		d.entries, err = plain.appendNext(d.entries, 1)
		if err != nil {
			return err
		}
		d.starts = append(d.starts, len(d.entries))
		if err := c.hold(&c.heldDictionary, cap(d.entries)+8*cap(d.starts)); err != nil {
			return err
		}
	}
	return nil
}

func (d *dictionary) clear() {
	d.entries = d.entries[:0]
	d.starts = d.starts[:0]
}

func (d *dictionary) valuesOf(data []byte) (values, error) {
	if data[0] > 32 {
		return nil, damagef("its indexes have %d bits", data[0])
	}
	d.runs = hybrid{rest: data[1:], width: uint(data[0])}
	return d, nil
}

func (d *dictionary) appendNext(dst []byte, n int) ([]byte, error) {
	d.indexes = slices.Grow(d.indexes[:0], n)[:n]
	if err := d.runs.readIndexes(d.indexes); err != nil {
		return dst, err
	}
	if d.width == 0 {
		return d.appendStrings(dst)
	}
	start := len(dst)
	dst = extend(dst, n*d.width)
	switch d.width {
	case 4:
		return dst, gather(unsafecast.Slice[uint32](dst[start:]), unsafecast.Slice[uint32](d.entries), d.indexes)
	case 8:
		return dst, gather(unsafecast.Slice[uint64](dst[start:]), unsafecast.Slice[uint64](d.entries), d.indexes)
	}
	for i, index := range d.indexes {
		from := int(uint32(index)) * d.width
		if from >= len(d.entries) {
			return dst, errNoEntry
		}
		copy(dst[start+i*d.width:], d.entries[from:][:d.width])
	}
	return dst, nil
}

func (d *dictionary) appendStrings(dst []byte) ([]byte, error) {
	for _, index := range d.indexes {
		if index < 0 || int(index)+1 >= len(d.starts) {
			return dst, errNoEntry
		}
		entry := d.entries[d.starts[index]:d.starts[index+1]]
		if int64(len(dst)+len(entry)) > d.record.Max {
			return dst, d.record.Exceeded()
		}
		dst = append(dst, entry...)
	}
	return dst, nil
}

func gather[T word](dst, entries []T, indexes []int32) error {
	dst = dst[:len(indexes)]
	for i, index := range indexes {
		if uint(index) >= uint(len(entries)) {
			return errNoEntry
		}
		dst[i] = entries[index]
	}
	return nil
}
