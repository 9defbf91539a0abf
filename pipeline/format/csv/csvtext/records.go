package csvtext

import (
	"bytes"
	"slices"

	"batchwell/pipeline/record"
)

// markSpacing bounds what must be read again to find a row's line.
const markSpacing = 32 << 10

var totalsLabels = []string{"total", "totals", "total:", "grand total"}

// take handles the row at the start of the window, which is not blank.
func (s *scanner) take(row []byte) error {
	t := s.table
	if s.header.resembles(row) {
		repeated, err := s.header.skip(t, row, s.at.Line)
		if repeated || err != nil {
			return err
		}
	}
	if s.at.Offset >= s.nextMark {
		t.Marks = append(t.Marks, s.at)
		s.nextMark = s.at.Offset + markSpacing
	}
	if t.Columns < t.Width {
		s.noteLateColumns(row)
	}
	if t.BareQuotes && t.Misread == "" {
		s.noteMisreadQuotes(row)
	}
	t.TotalsOffset = 0
	if row[0] > '9' || row[0] == '"' {
		s.noteTotals(row)
	}
	return s.add(s.at.Offset, int64(len(row)))
}

// noteLateColumns widens Columns when a column with no name has its first value.
func (s *scanner) noteLateColumns(row []byte) {
	t := s.table
	if t.Header != nil && len(t.Header) < t.Width {
		return
	}
	whole := Table{Dialect: t.Dialect, Width: t.Width, Columns: t.Width}
	if cells, err := s.splitter.Split(&whole, row, s.at.Offset); err == nil {
		t.Columns = max(t.Columns, usedCells(cells))
	}
}

// noteMisreadQuotes looks for a bare quote that the release of version 1 cursors took to open a cell.
func (s *scanner) noteMisreadQuotes(row []byte) {
	if !hasQuote(row) {
		return
	}
	s.table.withBareQuotes(false).frameRow(row, func(cell span) {
		if cell.quoted || cell.flaw != sound {
			s.table.misread("dropped quote marks from this file's text, or joined rows at them", `csv.quote to "\""`)
		}
	})
}

// noteTotals marks a row such as a spreadsheet has below its data. Any later row clears the mark.
func (s *scanner) noteTotals(row []byte) {
	label := bytes.TrimPrefix(row, []byte(`"`))
	startsWith := func(word string) bool { return bytes.HasPrefix(label, []byte(word)) }
	if !startsWith("Total") && !startsWith("TOTAL") && !startsWith("Grand ") {
		return
	}
	cells, err := s.splitter.Split(s.table, row, s.at.Offset)
	isFirst := s.table.Marks[0] == s.at
	if err != nil || isFirst || !record.IsAnyOf(cells[0], totalsLabels) {
		return
	}
	isText := func(cell []byte) bool { return kindOf(cell) > figures }
	if usedCells(cells) > 1 && !slices.ContainsFunc(cells[1:], isText) {
		s.table.TotalsOffset = s.at.Offset
	}
}
