package feature

import (
	"bytes"
	"math"

	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

// numbers serves numbers that are stored as such, written as text, or packed in bytes.
type numbers struct {
	caster
	// scalar is true if putScalars applies.
	scalar bool
}

func compileNumbers(_ *Set, f *feature) (kind, error) { return newNumbers(f) }

func newNumbers(f *feature) (*numbers, error) {
	n := &numbers{caster: newCaster(f)}
	n.scalar = len(f.Shape) == 0 && f.Raw == nil && !f.Serialized && n.offsets == nil
	return n, f.compileLiterals(widest(f.DType), f.parseServed, f.parseServed)
}

func measuredNumbers(s *spec.Spec, f *spec.Feature) *spec.Feature {
	measured := measuredValues(s, f)
	measured.DType = widest(f.DType)
	return measured
}

func (n *numbers) extract(x *Extractor) error {
	if n.scalar && n.putScalars(x) {
		return nil
	}
	return x.extractStacked(n.feature, n)
}

// putCell stores a cell's number as dtype. If it is written as an integer, exact must be able to hold it.
func putCell(dst []byte, dtype, exact tensor.DType, notation record.Notation, cell []byte) bool {
	if dtype.IsInteger() {
		if whole, ok := notation.Int(cell); ok {
			return dtype.PutInt(dst, whole)
		}
	} else if number, ok := notation.Float(cell); ok {
		return dtype.PutFloat(dst, number) && (math.Abs(number) <= tensor.MaxRounded || !rounds(exact, notation, cell))
	}
	flag, ok := notation.Bool(cell)
	return ok && !notation.MissingNumber(cell) && dtype.PutInt(dst, zeroOrOne(flag))
}

// rounds is true if the cell is written as an integer that dtype cannot hold. Any fits the zero DType.
func rounds(dtype tensor.DType, notation record.Notation, cell []byte) bool {
	if dtype == 0 || bytes.ContainsAny(cell, ".,eE") {
		return false
	}
	whole, ok := notation.Int(cell)
	return ok && !dtype.PutInt(make([]byte, widestSize), whole)
}

// exactType must hold the integers that are read. It is 0 if they are standardised before they are rounded.
func (n *numbers) exactType() tensor.DType {
	if n.mean != nil {
		return 0
	}
	return n.DType
}

func (n *numbers) length(x *Extractor) (uint32, error) { return x.stackedLength(n.feature, n) }

func (n *numbers) read(x *Extractor, source int, v *record.Value) error {
	if v.Kind == record.Numbers && len(v.Valid) == 0 && n.Raw == nil && !n.Serialized {
		return n.readStored(x, source, v)
	}
	v, err := x.opened(v)
	switch {
	case err != nil:
		return err
	case n.Serialized:
		return x.readSerialized(n.feature, source, v, false)
	case holdsArrays(v):
		return x.readArrays(n.feature, source, v)
	case n.Raw != nil:
		return x.readRaw(n.feature, source, v)
	case n.hasCells(v):
		return n.readCells(x, source, v)
	}
	return n.readNullable(x, source, v)
}

func (n *numbers) readStored(x *Extractor, source int, v *record.Value) error {
	// The parser's list can be eight times the size of its record.
	if err := x.charge(len(v.Data)/intSize, intSize); err != nil {
		return err
	}
	x.part.DType = v.DType
	x.part.Data = v.Data
	return x.shapeValue(n.feature, source, v)
}

// readNullable reads a value that has nulls, or no numbers, as an empty list may be of any kind.
func (n *numbers) readNullable(x *Extractor, source int, v *record.Value) error {
	x.markNulls(v)
	if v.Kind != record.Numbers && len(x.part.gaps) < v.Len() {
		return n.wrongKind(source, v)
	}
	if err := n.widen(x, source, v); err != nil {
		return err
	}
	return x.shapeValue(n.feature, source, v)
}

// widen copies the elements of v that are not null into the type of the default.
func (n *numbers) widen(x *Extractor, source int, v *record.Value) error {
	if err := n.makeRoom(x, v.Len()); err != nil {
		return err
	}
	stored := v.Tensor()
	for i, valid := range v.Valid {
		if !valid {
			continue
		}
		dst := x.part.Data[i*widestSize:]
		fits := n.exactType() == 0 || n.offsets != nil || n.DType.Put(dst, &stored, i)
		if !fits || !x.part.DType.Put(dst, &stored, i) {
			return n.cannotHold(source, stored.Show(i))
		}
	}
	return nil
}

func (n *numbers) makeRoom(x *Extractor, count int) (err error) {
	x.part.DType = widest(n.DType)
	x.part.Data, err = x.buffers.Alloc(count * widestSize)
	return err
}

func (n *numbers) readCells(x *Extractor, source int, v *record.Value) error {
	if err := x.gather(n.feature, source, v, nil); err != nil {
		return err
	}
	if err := n.makeRoom(x, len(x.cells.items)); err != nil {
		return err
	}
	notation := notationOf(v)
	exact := n.exactType()
	p := &x.part
	for i, item := range x.cells.items {
		if putCell(p.Data[i*widestSize:], p.DType, exact, notation, item) {
			continue
		}
		if !notation.MissingNumber(item) {
			x.blamedRow = x.cells.rows[i]
			return n.unreadable(x, source, notation, item)
		}
		if err := x.markGap(n.feature, source, i); err != nil {
			return err
		}
	}
	return x.shapeCells(n.feature, source, v)
}

func (n *numbers) unreadable(x *Extractor, source int, notation record.Notation, cell []byte) error {
	if n.DType.IsFloat() && rounds(n.exactType(), notation, cell) {
		return n.cannotHold(source, string(cell))
	}
	return explain(notation.WhyNotIn(x.cellRules[n.column].inTable, cell), "%v is not %v", n.From[source], n.DType)
}
