package feature

import (
	"bytes"
	"slices"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/record"
	"batchwell/pipeline/tensor"
)

// readCells reads text: one cell, or one for each row of a group.
func (x *Extractor) readCells(f *feature, index int, v *record.Value) (err error) {
	p := &x.part
	splits := !f.wantsText() && len(f.Shape) > 0 && (!x.grouped || len(f.Shape) > 1)
	x.cells, x.steps = x.cells[:0], x.steps[:0]
	for row, cell := range v.Bytes {
		switch before := len(x.cells); {
		case len(f.Shape) > 0 && x.isEmptyRow(f, row):
		case splits:
			if err := x.charge(len(cell)/2, 2*sliceSize); err != nil {
				return err
			}
			x.cells = appendListed(x.cells, cell)
			x.steps = append(x.steps, len(x.cells)-before)
		default:
			x.cells = append(x.cells, cell)
		}
	}
	if f.wantsText() {
		err = x.takeText(f, index, v)
	} else {
		err = x.parseNumbers(f, index, v)
	}
	switch {
	case err != nil:
		return err
	case len(f.Shape) == 0:
		return x.keepAgreed(f, index)
	case splits && x.grouped:
		return f.shapeSteps(p, index, x.steps)
	}
	return f.shapeFlat(p, index)
}

// isEmptyRow reports whether a row has nothing in any of f's sources. Only such
// a row is left out of a list: otherwise the values of different rows would be stacked.
func (x *Extractor) isEmptyRow(f *feature, row int) bool {
	return !slices.ContainsFunc(x.fields[f.first:f.first+len(f.From)], func(v record.Value) bool {
		return v.Kind == record.Text && row < len(v.Bytes) && len(v.Bytes[row]) > 0
	})
}

// appendListed splits a cell such as "1 2 3" or "[1,2,3]". Without brackets or a
// space after it, a comma stays in its number, where it may be a decimal mark.
func appendListed(cells [][]byte, cell []byte) [][]byte {
	cell = bytes.TrimSpace(cell)
	bracketed := len(cell) > 1 && (cell[0] == '[' && cell[len(cell)-1] == ']' || cell[0] == '(' && cell[len(cell)-1] == ')')
	if bracketed {
		cell = cell[1 : len(cell)-1]
	}
	if bracketed && bytes.Contains(cell, []byte(",")) || bytes.Contains(cell, []byte(", ")) {
		return slices.AppendSeq(cells, bytes.SplitSeq(cell, []byte(",")))
	}
	return slices.AppendSeq(cells, bytes.FieldsSeq(cell))
}

func (x *Extractor) takeText(f *feature, index int, v *record.Value) error {
	for i, cell := range x.cells {
		if !v.Notation.MissingString(cell) {
			continue
		}
		if f.Default == nil || !f.defaults[index].single || !f.defaults[index].DType.IsText() {
			return missingCell(f, index, cell)
		}
		x.cells[i] = f.defaults[index].Text[0]
	}
	x.part.DType, x.part.Text = tensor.Bytes, x.cells
	return nil
}

func (x *Extractor) parseNumbers(f *feature, index int, v *record.Value) (err error) {
	p := &x.part
	p.DType = widest(f.DType)
	size := p.DType.Size()
	if p.Data, err = x.buffers.Alloc(len(x.cells) * size); err != nil {
		return err
	}
	for i, cell := range x.cells {
		switch x.blamedCell = cell; {
		case putCell(p.Data[i*size:], p.DType, v.Notation, cell):
		case !v.Notation.MissingNumber(cell):
			return explain(v.Notation.WhyNot(cell), "%v is not %v", f.From[index], f.DType)
		case f.Default != nil && f.defaults[index].single:
			copy(p.Data[i*size:], f.defaults[index].Data)
		default:
			return missingCell(f, index, cell)
		}
	}
	x.blamedCell = nil
	return nil
}

func putCell(dst []byte, dtype tensor.DType, cells record.Notation, cell []byte) bool {
	if dtype.IsInteger() {
		if whole, ok := cells.Int(cell); ok {
			return dtype.PutInt(dst, whole)
		}
	} else if number, ok := cells.Float(cell); ok {
		return dtype.PutFloat(dst, number)
	}
	flag, ok := cells.Bool(cell)
	return ok && !cells.MissingNumber(cell) && dtype.PutInt(dst, zeroOrOne(flag))
}

// keepAgreed reduces the rows of a group to the one value they all have.
func (x *Extractor) keepAgreed(f *feature, index int) error {
	p := &x.part
	size := p.DType.Size()
	for i := 1; i < len(x.cells); i++ {
		if !bytes.Equal(x.cells[i], x.cells[0]) && (size == 0 || !bytes.Equal(p.Data[i*size:][:size], p.Data[:size])) {
			x.blamedCell = x.cells[i]
			return rowsDisagree(f, index, x.cells[0], x.cells[i])
		}
	}
	p.Data, p.Text = p.Data[:size], p.Text[:min(len(p.Text), 1)]
	return nil
}

func rowsDisagree(f *feature, index int, one, other []byte) error {
	return fault.Content("rows_disagree", "a scalar needs the rows of a group to agree, but %v is both %s and %s", f.From[index], fault.Quote(one), fault.Quote(other)).
		WithHint(`use "shape": [-1] to get a value for each row`)
}
