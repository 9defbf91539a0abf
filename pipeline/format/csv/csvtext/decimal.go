package csvtext

import (
	"bytes"
	"regexp"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/record"
)

var threeIntegers = regexp.MustCompile(`^\d+,\d+,\d+(,\d+)*$`)

// findDecimal sets the decimal mark, and explains why a column of numbers would be inferred as text.
func (s *scanner) findDecimal(rows sample) {
	lists := listColumns(rows)
	switch {
	case s.options.Decimal == ".":
		s.table.Decimal = record.StatedPoint
	case s.options.Decimal == ",":
		s.table.Decimal = record.StatedComma
	case s.table.Delimiter != ',':
		s.table.Decimal = s.voteOnDecimal(rows, lists)
	}
	notation := record.NewNotation(s.table.Decimal, nil)
	for _, row := range rows {
		for i, cell := range row.cells {
			_, isRead := notation.Float(cell)
			if !isRead && !lists[i] && bytes.ContainsAny(cell, ".,") && kindOf(cell) == number {
				s.table.warn("line %d, column %d: %s is not read as a number; %s",
					s.lineOf(row), i+1, fault.Quote(cell), notation.WhyNot(cell).Hint)
				return
			}
		}
	}
}

// listColumns finds the columns with a cell such as 4,15,27, in which 4,27 is a list too.
func listColumns(rows sample) map[int]bool {
	lists := map[int]bool{}
	for _, row := range rows {
		for i, cell := range row.cells {
			if bytes.IndexByte(cell, ',') >= 0 && threeIntegers.Match(cell) && kindOf(cell) != number {
				lists[i] = true
			}
		}
	}
	return lists
}

// voteOnDecimal goes by the numbers that have only one reading.
func (s *scanner) voteOnDecimal(rows sample, lists map[int]bool) record.Decimal {
	var points, commas int
	for _, row := range rows {
		for i, cell := range row.cells {
			byPoint, byComma := record.Readings(cell)
			switch {
			case lists[i] || byPoint == byComma:
			case byPoint:
				points++
			default:
				commas++
			}
		}
	}
	switch {
	case commas > points && s.table.Delimiter != ';':
		s.table.warn(`read cells such as 1,5 as numbers with a decimal comma; ` +
			`if they are lists, give their feature "shape": [-1] and "separator": ","`)
		return record.Comma
	case commas > points:
		return record.Comma
	case points == commas && s.table.Delimiter == ';':
		return record.Either
	}
	return record.Point
}
