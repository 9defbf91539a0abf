package feature

import (
	"batchwell/pipeline/fault"
	"batchwell/pipeline/record"
)

// Under group_by, a list has an item for each row. These rules keep the lists of one record in step.

// isVacant reports whether a row is left out of f's list. Its cells must all be empty, and
// either f has no default for them or the row has no box for f to go with.
func (x *Extractor) isVacant(f *feature, row int) bool {
	if !x.grouped {
		return false
	}
	fields := x.fieldsOf(f)
	for i := range fields {
		v := &fields[i]
		if v.Kind == record.Text && row < len(v.Bytes) && len(v.Bytes[row]) > 0 {
			return false
		}
	}
	return !f.fillsGaps() || f.owner != nil && x.isVacant(f.owner, row)
}

// checkNothingShifts fails if f leaves out the rows from up to to, and another list does not.
// f's later values would then stand beside those of other rows.
func (x *Extractor) checkNothingShifts(f *feature, source, from, to int) error {
	for row := from; row < to; row++ {
		for _, other := range x.set.features {
			if len(other.Shape) == 0 || x.isVacant(other, row) {
				continue
			}
			x.blamedRow = row
			return fault.Content("rows_disagree",
				"row %d of the group has an item of %s but no %v, whose later values would shift onto other items",
				row+1, fault.Quote(other.layout.Name), f.From[source]).WithHint("%s", f.remedyForMissing())
		}
	}
	return nil
}

// keepsRows is true if the cells of v, though all are missing, must line up with those of other sources or features.
func (x *Extractor) keepsRows(f *feature, v *record.Value) bool {
	if !x.grouped || v.Kind != record.Text || !f.Shape.Varies() {
		return false
	}
	fields := x.fieldsOf(f)
	for i := range fields {
		if !x.lacks(f, &fields[i]) {
			return true
		}
	}
	return f.fillsGaps()
}

// fillsEachRow is true if f's default stands in for each row of a group, and not for the group.
func (x *Extractor) fillsEachRow(f *feature) bool {
	return x.grouped && f.Shape.Varies() && f.fillsGaps()
}

// emptyRows stands for a column that the group's file lacks.
func (x *Extractor) emptyRows() *record.Value {
	return &record.Value{Kind: record.Text, Notation: record.Plain, Bytes: make([][]byte, x.groupRows())}
}

func (x *Extractor) groupRows() int {
	rows := 1
	for i := range x.fields {
		rows = max(rows, x.fields[i].Len())
	}
	return rows
}
