package csvtext

import (
	"bytes"
	"slices"
)

const (
	sampleRows = 128
	// maxColumns bounds the lists of cells, which take more room than their text.
	maxColumns = 1 << 19
)

// sampleRow is one of a file's first rows that are not blank.
type sampleRow struct {
	// text starts at offset in the window, after this many lines.
	text   []byte
	offset int
	lines  int64
	frame  frame
	// cells are not unescaped, and stop at maxColumns+1.
	cells      [][]byte
	afterBlank bool
}

// sample holds the rows from which a file's layout is told.
type sample []sampleRow

// sample frames the first rows of text. Unless the file ends with it, its last row may be cut and is left out.
func (d Dialect) sample(text []byte, ended bool) sample {
	var rows sample
	var cells [][]byte
	var next sampleRow
	held := 0
	for next.offset < len(text) && len(rows) < sampleRows && (held < maxColumns || len(rows) < 3) {
		row := next
		rest := text[row.offset:]
		cells = cells[:0]
		row.frame = d.frameRow(rest, func(cell span) {
			if len(cells) <= maxColumns {
				cells = append(cells, cell.in(rest))
			}
		})
		if !row.frame.terminated && !ended {
			break
		}
		row.text = rest[:row.frame.size]
		next.offset += len(row.text)
		next.lines += d.CountLines(row.text)
		next.afterBlank = row.frame.blank
		if !row.frame.blank {
			row.cells = slices.Clone(cells)
			held += len(cells)
			rows = append(rows, row)
		}
	}
	return rows
}

// end is the offset in the window of what follows the rows.
func (rows sample) end() int {
	if len(rows) == 0 {
		return 0
	}
	last := rows[len(rows)-1]
	return last.offset + len(last.text)
}

// usualWidth is the most frequent number of cells, from atLeast up; the earliest wins a tie.
func (rows sample) usualWidth(atLeast int) int {
	counts := map[int]int{}
	for _, row := range rows {
		if len(row.cells) >= atLeast && !row.isComment() {
			counts[len(row.cells)]++
		}
	}
	usual := 0
	for _, row := range rows {
		if counts[len(row.cells)] > counts[usual] {
			usual = len(row.cells)
		}
	}
	return usual
}

// tableWidth is the usual width, unless titles outnumber the rows of a small table.
func (rows sample) tableWidth() int {
	usual := rows.usualWidth(1)
	last := len(rows[len(rows)-1].cells)
	if usual == 0 || usual == 1 && len(rows.withWidth(last)) > 1 {
		return last
	}
	return usual
}

func (rows sample) filter(keep func(sampleRow) bool) sample {
	return slices.DeleteFunc(slices.Clone(rows), func(row sampleRow) bool { return !keep(row) })
}

// mostly reports whether more than half of the rows pass a test.
func (rows sample) mostly(test func(sampleRow) bool) bool { return 2*rows.count(test) > len(rows) }

func (rows sample) all(test func(sampleRow) bool) bool { return rows.count(test) == len(rows) }

func (rows sample) count(test func(sampleRow) bool) (count int) {
	for _, row := range rows {
		if test(row) {
			count++
		}
	}
	return count
}

// withWidth returns the sound rows that have this many cells.
func (rows sample) withWidth(width int) sample {
	return rows.filter(func(row sampleRow) bool { return row.hasWidth(width) })
}

func (rows sample) withoutComments() sample {
	return rows.filter(func(row sampleRow) bool { return !row.isComment() })
}

// belowFirst leaves out the row that may be a header, unless it is the only one.
func (rows sample) belowFirst() sample {
	if len(rows) < 2 {
		return rows
	}
	return rows[1:]
}

// usedColumns counts the columns up to the last that has a value.
func (rows sample) usedColumns() (used int) {
	for _, row := range rows {
		used = max(used, usedCells(row.cells))
	}
	return used
}

func (r sampleRow) hasWidth(width int) bool { return len(r.cells) == width && r.frame.isSound() }

func (r sampleRow) isComment() bool { return bytes.HasPrefix(r.text, []byte("# ")) }

func (r sampleRow) hasWords() bool {
	return slices.ContainsFunc(r.cells, func(cell []byte) bool { return kindOf(cell) >= coded })
}

// filled counts the cells that are not empty. A header may leave out the name of an index column.
func (r sampleRow) filled() (count int) {
	for _, cell := range r.cells {
		if len(cell) > 0 {
			count++
		}
	}
	if count == len(r.cells)-1 && len(r.cells[0]) == 0 {
		count++
	}
	return count
}
