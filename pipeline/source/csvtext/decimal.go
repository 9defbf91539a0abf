package csvtext

import (
	"bytes"

	"batchwell/pipeline/fault"
)

// findDecimal goes by the numbers that have only one reading.
func (s *scanner) findDecimal(rows sample) Decimal {
	switch {
	case s.Decimal == ".":
		return StatedPoint
	case s.Decimal == ",":
		return StatedComma
	case s.table.Delimiter == ',':
		return Point
	}
	points, commas := 0, 0
	for _, row := range rows {
		for _, cell := range row.cells {
			switch byPoint, byComma := readings(cell); {
			case byPoint && !byComma:
				points++
			case byComma && !byPoint:
				commas++
			}
		}
	}
	switch {
	case commas > points:
		if s.table.Delimiter != ';' {
			s.table.warn(`read cells such as 1,5 as numbers with a decimal comma; set csv.decimal to "." if they are lists`)
		}
		return Comma
	case points == commas && s.table.Delimiter == ';':
		return Either
	}
	return Point
}

// warnOfUnreadNumbers explains why a column of numbers would be inferred as text.
func (s *scanner) warnOfUnreadNumbers(rows sample) {
	cells := NewCells(s.table.Decimal, nil)
	for _, row := range rows {
		for i, cell := range row.cells {
			if _, ok := cells.Float(cell); !ok && bytes.ContainsAny(cell, ".,") && kindOf(cell) == number {
				s.table.warn("line %d, column %d: %s is not read as a number; %s",
					s.at.Line+row.lines, i+1, fault.Quote(cell), cells.WhyNot(cell).Hint)
				return
			}
		}
	}
}
