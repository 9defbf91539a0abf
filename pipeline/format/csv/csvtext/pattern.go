package csvtext

import "bytes"

// rowPattern is what a table's rows have in common, which tells a row from a line inside a quoted cell.
type rowPattern struct {
	width int
	// numeric marks the columns that mostly hold numbers.
	numeric []bool
	// startsFilled is true if the first cell mostly has a value.
	startsFilled bool
}

// newRowPattern takes rows read with quoting: where that joins lines, the other cells still belong to a row.
func newRowPattern(width int, rows sample) rowPattern {
	records := rows.withWidth(width).belowFirst()
	p := rowPattern{width: width, numeric: make([]bool, width)}
	p.startsFilled = records.mostly(func(row sampleRow) bool { return len(row.cells[0]) > 0 })
	records = records[:min(len(records), enoughRows)]
	for i := range p.numeric {
		p.numeric[i] = records.mostly(func(row sampleRow) bool { return kindOf(row.cells[i]) == number })
	}
	return p
}

// looksLikeRows reports whether three in four of the lines in text would pass for rows if quotes were bare.
func (p rowPattern) looksLikeRows(d Dialect, text []byte) bool {
	d.BareQuotes = true
	most := int(d.CountLines(text)) + 1
	var rows, others int
	for len(text) > 0 && 4*others <= most {
		line, fits := p.frameLine(d, text)
		text = text[line.size:]
		switch {
		case line.blank:
		case fits:
			rows++
		default:
			others++
		}
	}
	return len(text) == 0 && rows >= 3*others
}

func (p rowPattern) frameLine(d Dialect, text []byte) (line frame, fits bool) {
	column := 0
	fits = true
	line = d.frameRow(text, func(cell span) {
		switch {
		case column >= p.width, column == 0 && p.startsFilled && cell.size() == 0:
			fits = false
		case p.numeric[column] && kindOf(bytes.Trim(cell.in(text), `"`)) > number:
			fits = false
		}
		column++
	})
	return line, fits && line.cells == p.width
}
