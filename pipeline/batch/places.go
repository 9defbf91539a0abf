package batch

import "slices"

// place is where all of a record lies in a packed batch, in values from the start of its first row.
// A length of 0 stands for a record that lies partly elsewhere.
type place struct{ start, length int }

// LayOut follows Start for a packed batch, whose rows will be these less any records that are skipped.
// A record that lies whole in them is then written straight to its place.
func (b *Builder) LayOut(rows [][]Piece) (err error) {
	count := len(b.by.values)
	width := *b.rules.Length
	b.places = slices.Grow(b.places[:0], count)[:count]
	clear(b.places)
	for i, row := range rows {
		at := i * width
		for _, piece := range row {
			b.places[piece.Slot].add(at, piece)
			at += piece.To - piece.From
		}
	}
	for i := range b.Columns {
		c := &b.Columns[i]
		if !c.packs() {
			continue
		}
		c.places = b.places
		c.dense, err = b.output.Alloc(len(rows) * width * c.valueSize())
		if err != nil {
			return c.blame(err)
		}
	}
	return nil
}

func (p *place) add(at int, piece Piece) {
	switch {
	case piece.From == 0:
		*p = place{at, piece.To}
	case piece.From == p.length && at == p.start+p.length:
		p.length = piece.To
	default:
		*p = place{}
	}
}

// placeFor gives the place of a record of so many values, or nil if it has none.
func (c *Column) placeFor(slot, length int) []byte {
	if c.places == nil || length == 0 || c.places[slot].length != length {
		return nil
	}
	size := c.valueSize()
	return c.dense[c.places[slot].start*size:][: length*size : length*size]
}
