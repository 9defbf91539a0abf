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

// cellRule says how one feature reads the untyped text of one source: what is missing, and how a list is cut.
type cellRule struct {
	inTable bool
	// packed is true if the text is binary, and so never missing.
	packed bool
	// emptyIsMissing is false where an empty string is a value like any other.
	emptyIsMissing bool
	// servesEmpty is true if an empty cell can be served even so, to keep its row in a list.
	servesEmpty bool

	// splits is false if each cell is one item.
	splits bool
	// rowsAreSteps is true if each row's items are one step of the shape.
	rowsAreSteps bool

	separator string
	// dtype is what the items are read as.
	dtype tensor.DType
	// needsSeparator is true if a cell of several words could be one item or several.
	needsSeparator bool

	// classes has, for each source of labels, the names that its integers stand for, or nil.
	classes []map[int64][]byte
	// digits is room for one integer's key.
	digits [maxDigits]byte
}

func newCellRule(f *spec.Feature, schema record.Schema) cellRule {
	r := cellRule{separator: f.Separator, dtype: f.DType, packed: f.Raw != nil || f.Serialized}
	r.inTable = schema.Table
	// A group's rows take up the first axis.
	cellShape := f.Shape
	if schema.GroupBy != nil && len(cellShape) > 0 {
		cellShape = cellShape[1:]
	}
	kind := f.Kind()
	if kind == spec.KindNumbers || kind == spec.KindBoxes {
		r.splits = f.Separator != "" || len(cellShape) > 0
		r.rowsAreSteps = r.splits && len(f.Shape) > 1
		return r
	}
	r.dtype = tensor.String
	r.classes = classesOf(f, schema)
	r.emptyIsMissing = f.Shape.Varies() || schema.Table && f.Default != nil
	r.servesEmpty = kind == spec.KindText || f.Unknown != nil || f.Hash != nil
	holdsWords := kind == spec.KindLabels || schema.Table && f.DType == tensor.String
	holdsSeveral := cellShape.Varies() || cellShape.Elements() > 1
	r.splits = f.Separator != "" || holdsSeveral && (holdsWords || f.Dir() != nil)
	r.rowsAreSteps = r.splits && len(f.Shape) > 1 && (f.Separator != "" || f.Shape[1:].Varies())
	r.needsSeparator = f.Separator == "" && holdsWords && (schema.GroupBy == nil || cellShape.Varies())
	return r
}

func (r *cellRule) isMissing(notation record.Notation, cell []byte) bool {
	switch {
	case r.packed:
		return false
	case !r.dtype.IsText():
		return notation.MissingNumber(cell)
	}
	return notation.MissingString(cell) || len(cell) == 0 && r.emptyIsMissing
}

// split appends a cell's items. known, which may be nil, says whether a cell is one item as it stands.
func (r *cellRule) split(
	items [][]byte, notation record.Notation, cell []byte, known func([]byte) bool,
) ([][]byte, error) {
	cell = bytes.TrimSpace(cell)
	if r.needsSeparator && !record.IsList(cell) && (known == nil || !known(cell)) {
		if at := bytes.IndexAny(cell, usualSeparators); at >= 0 {
			return items, needsSeparator(cell, at)
		}
	}
	// Some writers end each item with the separator, the last one too.
	cell = bytes.TrimSuffix(cell, []byte(r.separator))
	return notation.SplitList(items, cell, r.separator, r.dtype), nil
}

func needsSeparator(cell []byte, at int) error {
	if mark := bytes.IndexAny(cell, "|;,"); mark >= 0 {
		at = mark
	}
	return fault.New(fault.BadData, "needs_separator", "the shape is a list, but %s could be one value or several",
		fault.Quote(cell)).
		WithHint(`add "separator": %q to split it, or remove "shape" to keep it whole`, cell[at:at+1])
}
