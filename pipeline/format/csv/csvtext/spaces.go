package csvtext

import (
	"slices"

	"batchwell/pipeline/fault"
)

// isSeparatedBySpaces tells a table from one column of phrases, where no other delimiter makes one.
// All rows must have one width and a column of numbers, or most must be a manifest's.
func (s *scanner) isSeparatedBySpaces() bool {
	if len(s.options.Columns) == 1 {
		return false
	}
	d := s.dialectWith(' ')
	rows := s.sampleBy(d.withBareQuotes(d.BareQuotes || s.looksBare(' '))).withoutComments()
	width := rows.usualWidth(2)
	if width == 0 {
		return false
	}
	records := rows.belowFirst()
	if len(rows.withWidth(width)) < len(rows) {
		// A title, or a name with a space, must not turn the lines of a manifest into text.
		isHeaderOfOneColumn := len(rows[0].cells) == 1 && isUsualName(rows[0].cells[0])
		return !isHeaderOfOneColumn && records.mostly(sampleRow.isNameAndNumber)
	}
	if records.all(func(row sampleRow) bool { return kindOf(row.cells[0]) == fileName }) {
		return true
	}
	if len(rows) < 2 {
		return false
	}
	for column := range width {
		if records.holdNumbers(column) {
			return true
		}
	}
	return rows.allNumbers(2)
}

// isNameAndNumber reports whether the row ends in a number and has a file name before it.
func (r sampleRow) isNameAndNumber() bool {
	last := len(r.cells) - 1
	isName := func(cell []byte) bool { return kindOf(cell) == fileName }
	return kindOf(r.cells[last]) == number && slices.ContainsFunc(r.cells[:last], isName)
}

// holdNumbers reports whether a column has numbers, and besides them only missing values.
func (rows sample) holdNumbers(column int) bool {
	return rows.all(func(row sampleRow) bool { return kindOf(row.cells[column]) <= number }) &&
		rows.mostly(func(row sampleRow) bool { return kindOf(row.cells[column]) == number })
}

// tellOfSpaces warns where the lines could also be one column of text, as they were to version 1 cursors.
func (s *scanner) tellOfSpaces(rows sample) {
	if rows.allNumbers(2) {
		return
	}
	const asOneColumn = `csv.delimiter to ","`
	s.table.misread("took each line of this file as one cell", asOneColumn)
	rows = rows.withoutComments()
	records := rows.belowFirst()
	if !rows.allNumbers(2) && !records.mostly(sampleRow.isNameAndNumber) {
		s.table.warn("took spaces to separate the cells of lines such as %s; set %s if each line is one text",
			fault.Quote(trimLineEnd(records[0].text)), asOneColumn)
	}
}
