package feature

import (
	"bytes"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

// usualSeparators are what people write between the strings of a list.
const usualSeparators = " \t\n,;|"

// splitter cuts one feature's cells into the items of a list.
type splitter struct {
	// splits is false if each cell is one item.
	splits bool
	// rowsAreSteps is true if each row's items are one step of the shape.
	rowsAreSteps bool

	separator string
	// dtype is what the items are read as.
	dtype tensor.DType
	// needsSeparator is true if a cell of several words could be one item or several.
	needsSeparator bool
}

func newSplitter(f *spec.Feature, schema record.Schema) splitter {
	s := splitter{separator: f.Separator, dtype: f.DType}
	// A group's rows take up the first axis.
	cellShape := f.Shape
	if schema.GroupBy != nil && len(cellShape) > 0 {
		cellShape = cellShape[1:]
	}
	kind := f.Kind()
	if kind == spec.KindNumbers || kind == spec.KindBoxes {
		s.splits = f.Separator != "" || len(cellShape) > 0
		s.rowsAreSteps = s.splits && len(f.Shape) > 1
		return s
	}
	s.dtype = tensor.String
	holdsWords := kind == spec.KindLabels || schema.Table && f.DType == tensor.String
	holdsSeveral := cellShape.Varies() || cellShape.Elements() > 1
	s.splits = f.Separator != "" || holdsSeveral && (holdsWords || f.Dir() != nil)
	s.rowsAreSteps = s.splits && len(f.Shape) > 1 && (f.Separator != "" || f.Shape[1:].Varies())
	s.needsSeparator = f.Separator == "" && holdsWords && (schema.GroupBy == nil || cellShape.Varies())
	return s
}

// split appends a cell's items. known, which may be nil, says whether a cell is one item as it stands.
func (s *splitter) split(
	items [][]byte, notation record.Notation, cell []byte, known func([]byte) bool,
) ([][]byte, error) {
	cell = bytes.TrimSpace(cell)
	if s.needsSeparator && !record.IsList(cell) && (known == nil || !known(cell)) {
		if at := bytes.IndexAny(cell, usualSeparators); at >= 0 {
			return items, needsSeparator(cell, at)
		}
	}
	// Some writers end each item with the separator, the last one too.
	cell = bytes.TrimSuffix(cell, []byte(s.separator))
	return notation.SplitList(items, cell, s.separator, s.dtype), nil
}

func needsSeparator(cell []byte, at int) error {
	if mark := bytes.IndexAny(cell, "|;,"); mark >= 0 {
		at = mark
	}
	return fault.New(fault.BadData, "needs_separator", "the shape is a list, but %s could be one value or several",
		fault.Quote(cell)).
		WithHint(`add "separator": %q to split it, or remove "shape" to keep it whole`, cell[at:at+1])
}
