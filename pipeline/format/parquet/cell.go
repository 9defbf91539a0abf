package parquet

import (
	"encoding/binary"
)

// A cell is one column's value in one row. It is empty for null, and only the element for a column of no lists.
// Otherwise it has flags, the length of each list from the outermost level in, a byte for each element if any
// is null, and the elements. Lengths are varints. A string has twice its length in front; 1 starts a reference.
const (
	// narrowed integers take 16 bits each, as most token ids can.
	narrowed = 1 << iota
	withNulls
)

const referenceMark = 1

// cell is one being put together.
type cell struct {
	present bool
	// counts has the lengths of the lists at each level.
	counts   [][]int
	elements int
	// nulls lists the elements that are null. They are zeros in data.
	nulls []int
	data  []byte
}

func (c *cell) reset() {
	c.present = false
	c.elements = 0
	c.nulls = c.nulls[:0]
	c.data = c.data[:0]
	for i := range c.counts {
		c.counts[i] = c.counts[i][:0]
	}
}

func (c *cell) addValues(n int, from values) (err error) {
	if n > 0 {
		c.elements += n
		c.data, err = from.appendNext(c.data, n)
	}
	return err
}

func (c *cell) addNull(width int) {
	c.nulls = append(c.nulls, c.elements)
	c.elements++
	c.data = append(c.data, make([]byte, max(width, 1))...)
}

func (c *cell) appendTo(dst []byte, of *leaf) []byte {
	if !c.present || len(c.counts) == 0 {
		return append(dst, c.data...)
	}
	flags := len(dst)
	dst = append(dst, 0)
	for _, level := range c.counts {
		for _, count := range level {
			dst = binary.AppendUvarint(dst, uint64(count))
		}
	}
	if len(c.nulls) > 0 {
		dst[flags] |= withNulls
		dst = append(dst, make([]byte, c.elements)...)
		for _, null := range c.nulls {
			dst[len(dst)-c.elements+null] = 1
		}
	}
	if of.meaning == integers {
		if shorter, ok := narrow(dst, c.data, of.width); ok {
			shorter[flags] |= narrowed
			return shorter
		}
	}
	return append(dst, c.data...)
}

func appendString(dst, text []byte) []byte {
	return append(appendStringSize(dst, len(text)), text...)
}

func appendStringSize(dst []byte, size int) []byte { return binary.AppendUvarint(dst, 2*uint64(size)) }

func appendReference(dst []byte, r reference) []byte {
	dst = append(dst, referenceMark)
	for _, n := range [...]int{r.offset, r.stored, r.inflated, r.skip, r.size} {
		dst = binary.AppendUvarint(dst, uint64(n))
	}
	return dst
}

// cellParser reads a cell, which the copy's checksums vouch for.
type cellParser struct {
	rest  []byte
	flags byte
	// nulls is empty, or has a byte for each element.
	nulls    []byte
	elements int
}

// parseCell reads up to the elements, and fills a level of offsets for each level of lists.
func parseCell(data []byte, offsets [][]int) cellParser {
	p := cellParser{rest: data, elements: 1}
	if len(offsets) == 0 {
		return p
	}
	p.flags = data[0]
	p.rest = data[1:]
	for i := range offsets {
		level := append(offsets[i][:0], 0)
		items := 0
		for range p.elements {
			items += p.number()
			level = append(level, items)
		}
		offsets[i] = level
		p.elements = items
	}
	if p.flags&withNulls != 0 {
		p.nulls = p.take(p.elements)
	}
	return p
}

func (p *cellParser) number() int {
	n, size := binary.Uvarint(p.rest)
	p.rest = p.rest[size:]
	return int(n)
}

func (p *cellParser) take(n int) []byte {
	taken := p.rest[:n:n]
	p.rest = p.rest[n:]
	return taken
}

// next gives an element of this width, or else a reference to it, whose size is not 0.
func (p *cellParser) next(width int) ([]byte, reference) {
	if width > 0 {
		return p.take(width), reference{}
	}
	if mark := p.number(); mark != referenceMark {
		return p.take(mark / 2), reference{}
	}
	return nil, reference{p.number(), p.number(), p.number(), p.number(), p.number()}
}
