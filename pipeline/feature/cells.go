package feature

import (
	"bytes"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/record"
)

// cells has the items of some text: one cell, or one for each row of a group, split if they are lists.
type cells struct {
	items [][]byte
	// rows has the row that each item is from.
	rows []int
}

// hasCells is true if v is to be read by gather.
func (f *feature) hasCells(v *record.Value) bool {
	return v.Kind == record.Text || v.Kind == record.Bytes && f.Separator != ""
}

func notationOf(v *record.Value) record.Notation {
	if v.Kind == record.Text {
		return v.Notation
	}
	return record.Plain
}

// gather fills x.cells from v, and x.steps with each row's count of items.
// known may vouch for a cell that would otherwise need a separator.
func (x *Extractor) gather(f *feature, source int, v *record.Value, known func([]byte) bool) error {
	x.cells.items = x.cells.items[:0]
	x.cells.rows = x.cells.rows[:0]
	x.steps = x.steps[:0]
	if err := x.charge(len(v.Bytes), sliceSize+2*intSize); err != nil {
		return err
	}
	if len(f.Shape) == 0 {
		x.gatherScalar(&x.cellRules[f.column], v)
		return nil
	}
	next := 0
	for row := range v.Bytes {
		x.blamedRow = row
		if x.isVacant(f, row) {
			continue
		}
		if err := x.checkNothingShifts(f, source, next, row); err != nil {
			return err
		}
		next = row + 1
		if err := x.gatherRow(f, v, row, known); err != nil {
			return err
		}
	}
	x.blamedRow = 0
	return nil
}

// gatherScalar takes the rows that have a value, all of which must agree, or else the first.
func (x *Extractor) gatherScalar(rule *cellRule, v *record.Value) {
	for row, cell := range v.Bytes {
		if len(v.Bytes) == 1 || len(cell) > 0 && !rule.isMissing(v.Notation, cell) {
			x.cells.add(cell, row)
		}
	}
	if len(x.cells.items) == 0 {
		x.cells.add(nil, 0)
	}
}

func (c *cells) add(item []byte, row int) {
	c.items = append(c.items, item)
	c.rows = append(c.rows, row)
}

func (x *Extractor) gatherRow(f *feature, v *record.Value, row int, known func([]byte) bool) (err error) {
	c := &x.cells
	start := len(c.items)
	cell := v.Bytes[row]
	notation := notationOf(v)
	rule := &x.cellRules[f.column]
	switch {
	case !rule.splits:
		c.items = append(c.items, cell)
	case x.grouped && f.fillsGaps() && rule.isMissing(notation, cell):
		count := sized(nil, f.Shape[1:], 1).Elements()
		if err := x.charge(count, 2*sliceSize+2*intSize); err != nil {
			return err
		}
		c.items = append(c.items, make([][]byte, count)...)
	default:
		if err := x.charge(len(cell)/2, 2*sliceSize+intSize); err != nil {
			return err
		}
		c.items, err = rule.split(c.items, notation, cell, known)
		if err != nil {
			return err
		}
	}
	for range len(c.items) - start {
		c.rows = append(c.rows, row)
	}
	x.steps = append(x.steps, len(c.items)-start)
	return nil
}

// gatherStrings is gather that also finds the gaps. Numbers find theirs when an item does not parse.
func (x *Extractor) gatherStrings(f *feature, source int, v *record.Value, known func([]byte) bool) error {
	if err := x.gather(f, source, v, known); err != nil || len(f.Shape) == 0 {
		return err
	}
	rule := &x.cellRules[f.column]
	for i, item := range x.cells.items {
		if !rule.isMissing(notationOf(v), item) {
			continue
		}
		if rule.servesEmpty && !f.fillsGaps() && len(v.Bytes[x.cells.rows[i]]) == 0 {
			continue
		}
		if err := x.markGap(f, source, i); err != nil {
			return err
		}
	}
	return nil
}

// markGap leaves item i of x.cells to the default.
func (x *Extractor) markGap(f *feature, source, i int) error {
	if f.Default == nil || !f.defaults[source].single {
		x.blamedRow = x.cells.rows[i]
		return f.missingCell(source, x.cells.items[i])
	}
	x.part.gaps = append(x.part.gaps, i)
	return nil
}

// shapeCells shapes x.part, which has an element for each of x.cells.
func (x *Extractor) shapeCells(f *feature, source int, v *record.Value) error {
	hasRows := x.grouped || len(v.Bytes) > 1 || v.Nested()
	switch {
	case len(f.Shape) == 0:
		return x.keepAgreed(f, source)
	case hasRows && x.cellRules[f.column].rowsAreSteps:
		return f.shapeSteps(&x.part, source, x.steps)
	}
	return f.shapeFlat(&x.part, source)
}

// keepAgreed reduces the rows of a group to the one value they all have.
func (x *Extractor) keepAgreed(f *feature, source int) error {
	p := &x.part
	size := p.DType.Size()
	items := x.cells.items
	for i := 1; i < len(items); i++ {
		sameNumber := size > 0 && bytes.Equal(p.Data[i*size:][:size], p.Data[:size])
		if sameNumber || bytes.Equal(bytes.TrimSpace(items[i]), bytes.TrimSpace(items[0])) {
			continue
		}
		x.blamedRow = x.cells.rows[i]
		return fault.Content("rows_disagree", "a scalar needs the rows of a group to agree, but %v is both %s and %s",
			f.From[source], fault.Quote(items[0]), fault.Quote(items[i])).
			WithHint(`use "shape": [-1] to get a value for each row`)
	}
	p.Data = p.Data[:size]
	p.Text = p.Text[:min(len(p.Text), 1)]
	return nil
}
