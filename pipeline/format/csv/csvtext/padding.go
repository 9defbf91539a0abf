package csvtext

import (
	"bytes"
	"slices"
	"unicode/utf8"
)

// margins counts the blanks around one cell as it is written.
type margins struct {
	before, after int
	// end is where the cell and its blanks end in the row, in characters.
	end int
	// isSilent is true for an empty or quoted cell, which even a padded table may write without blanks.
	isSilent bool
}

// isPadded reports whether blanks are the layout of the whole table: they stand
// on one side of every delimiter or at the end of every line, or line the columns up.
func (t *Table) isPadded(first sampleRow, records sample) bool {
	if t.Delimiter == ' ' {
		return true
	}
	if len(records) == 0 {
		return false
	}
	var body [][]margins
	for _, row := range records {
		body = append(body, t.marginsOf(row.text))
	}
	rows := body
	if t.Header != nil {
		rows = append(rows, t.marginsOf(first.text))
	}
	hasBefore := func(m margins) bool { return m.before > 0 }
	hasAfter := func(m margins) bool { return m.after > 0 }
	last := t.Columns - 1
	switch {
	case holdsInColumns(rows, last, last+1, hasAfter), holdsInColumns(rows, 0, last, hasAfter), linesUp(rows):
		return true
	case t.Columns == 1:
		return holdsInColumns(rows, 0, 1, hasBefore)
	case t.Columns == 2 && !holdsInColumns(rows, 1, 2, hasBefore):
		// Below a header without blanks, all that is indented further may be code.
		return holdsInColumns(body, 1, 2, func(m margins) bool { return m.before == 1 })
	}
	return holdsInColumns(body, 1, t.Columns, hasBefore)
}

func (d Dialect) marginsOf(row []byte) []margins {
	row = trimLineEnd(row)
	var all []margins
	var from, end int
	d.frameRow(row, func(cell span) {
		written := bytes.TrimSuffix(row[from:cell.next], []byte{d.Delimiter})
		from = cell.next
		end += utf8.RuneCount(written)
		all = append(all, margins{
			before:   len(written) - len(bytes.TrimLeft(written, " \t")),
			after:    len(written) - len(bytes.TrimRight(written, " \t")),
			end:      end,
			isSilent: cell.size() == 0 || cell.quoted,
		})
	})
	return all
}

// holdsInColumns reports whether these columns have cells that are not silent, and all of them pass a test.
func holdsInColumns(rows [][]margins, from, to int, test func(margins) bool) (holds bool) {
	for _, row := range rows {
		for column, m := range row {
			if column < from || column >= to || m.isSilent {
				continue
			}
			if !test(m) {
				return false
			}
			holds = true
		}
	}
	return holds
}

// linesUp reports whether blanks bring the delimiters of all rows beneath each other.
// The last column counts only if it is aligned on the right.
func linesUp(rows [][]margins) bool {
	hasBlanks := func(m margins) bool { return m.before+m.after > 0 }
	sameEnd := func(a, b margins) bool { return a.end == b.end }
	for _, columns := range []int{len(rows[0]) - 1, len(rows[0])} {
		aligned := len(rows) > 1
		padded := false
		for _, row := range rows {
			cells := row[:min(len(row), columns)]
			aligned = aligned && slices.EqualFunc(cells, rows[0][:columns], sameEnd)
			padded = padded || slices.ContainsFunc(cells, hasBlanks)
		}
		if aligned && padded {
			return true
		}
	}
	return false
}
