package parquet

import (
	"slices"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/record"
	"batchwell/pipeline/tensor"
)

// withLevels sets the number of levels, and keeps their lists for reuse.
func withLevels(offsets [][]int, depth int) [][]int { return slices.Grow(offsets[:0], depth)[:depth] }

// parseValue sets v to the i-th loaded cell.
func (l *loader) parseValue(from *cells, i int, v *record.Value) error {
	l.lookAhead(from, i)
	data := from.data[i]
	v.Bytes = v.Bytes[:0]
	v.Valid = v.Valid[:0]
	if len(data) == 0 {
		v.Kind = record.Missing
		v.Offsets = v.Offsets[:0]
		return nil
	}
	c := from.columns[l.rows[i].section]
	of := c.leaf
	v.Offsets = withLevels(v.Offsets, len(of.lists))
	p := parseCell(data, v.Offsets)
	for _, null := range p.nulls {
		v.Valid = append(v.Valid, null == 0)
	}
	if of.dtype == tensor.Bytes {
		return l.parseStrings(&p, of.width, from, i, v)
	}
	v.Kind = record.Numbers
	v.DType = of.dtype
	if p.flags&narrowed != 0 {
		wide, err := l.roomToWiden(from, p.elements*of.width)
		if err != nil {
			return err
		}
		widen(wide, p.rest, of.width)
		p.rest = wide
	}
	if of.servedAsStored() {
		v.Data = p.rest
		return nil
	}
	return l.convertNumbers(p, c, v)
}

// roomToWiden gives memory that lasts until the next cell is parsed. Reused, it stays in the processor's cache.
func (l *loader) roomToWiden(from *cells, size int) ([]byte, error) {
	const mostKept = 32 << 10
	if size > mostKept {
		return l.take(size)
	}
	if size > len(from.widened) {
		from.widened = make([]byte, min(2*size, mostKept))
	}
	return from.widened[:size], nil
}

func (l *loader) parseStrings(p *cellParser, width int, from *cells, i int, v *record.Value) (err error) {
	v.Kind = record.Bytes
	met := 0
	for range p.elements {
		text, found := p.next(width)
		if found.size > 0 {
			text, err = l.strings.strings[from.firstString[i]+met].content()
			if err != nil {
				return err
			}
			met++
		}
		v.Bytes = append(v.Bytes, text)
	}
	return nil
}

func (l *loader) convertNumbers(p cellParser, c *column, v *record.Value) (err error) {
	of := c.leaf
	size := of.dtype.Size()
	v.Data, err = l.take(p.elements * size)
	if err != nil {
		return err
	}
	whole := p
	fits := !c.oversized
	for i := range p.elements {
		stored, _ := p.next(of.width)
		if len(stored) > maxDecimalSize {
			return fault.Content("bad_value", "%v has a decimal of %d bytes, over 256 bits", of, len(stored)).
				WithHint(`cast the column to float64 or string, or set "on_error": "skip"`)
		}
		fits = of.convert(v.Data[i*size:], stored) && fits
	}
	if !fits {
		spellNumbers(whole, of, v)
	}
	return nil
}

// spellNumbers gives integers as text, because some are too large for int64. Floats and strings can still take them.
func spellNumbers(p cellParser, of *leaf, v *record.Value) {
	v.Kind = record.Text
	for range p.elements {
		stored, _ := p.next(of.width)
		v.Bytes = append(v.Bytes, []byte(of.digits(stored)))
	}
}
