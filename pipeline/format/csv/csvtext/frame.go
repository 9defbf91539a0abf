package csvtext

import (
	"slices"
	"strings"
)

// frame is the first row of a text.
type frame struct {
	size, cells int
	terminated  bool
	// flawed is the first cell with a flaw, and longest the longest.
	flawed, longest numberedSpan
	blank           bool
}

type numberedSpan struct {
	span
	// column counts from 1.
	column int64
}

func (f frame) isSound() bool { return f.flawed.flaw == sound }

// frameRow finds where the first row of text ends. visit, if set, gets each cell.
func (d Dialect) frameRow(text []byte, visit func(span)) frame {
	row := frame{blank: true}
	for {
		cell := d.cellAt(text, row.size)
		row.cells++
		row.size = cell.next
		if visit != nil {
			visit(cell)
		}
		if cell.flaw != sound && row.isSound() {
			row.flawed = numberedSpan{cell, int64(row.cells)}
		}
		if cell.size() > row.longest.size() {
			row.longest = numberedSpan{cell, int64(row.cells)}
		}
		// A lone "" is how a table of one column writes an empty cell.
		if cell.size() > 0 || cell.flaw != sound || cell.quoted && cell.last && row.cells == 1 {
			row.blank = false
		}
		if cell.last {
			row.terminated = cell.terminated
			return row
		}
	}
}

// Locate finds a cell, counted from 0, also in a row that Split refuses. It
// returns the cell and the number of line breaks before it.
func (d Dialect) Locate(row []byte, column int) (text []byte, lines int64) {
	row = trimLineEnd(row)
	cell := d.cellAt(row, 0)
	for ; column > 0 && !cell.last; column-- {
		cell = d.cellAt(row, cell.next)
	}
	if column > 0 {
		return nil, d.CountLines(row)
	}
	return new(Splitter).content(row, cell), d.CountLines(row[:cell.start])
}

// names reads a row as a header.
func (d Dialect) names(row []byte) []string {
	var names []string
	var splitter Splitter
	d.frameRow(row, func(cell span) {
		names = append(names, strings.TrimSpace(string(splitter.content(row, cell))))
	})
	// NumPy writes its header as a comment.
	names[0] = strings.TrimPrefix(names[0], "# ")
	return names
}

// usedCells counts the cells up to the last that is not empty.
func usedCells(cells [][]byte) int {
	for i, cell := range slices.Backward(cells) {
		if len(cell) > 0 {
			return i + 1
		}
	}
	return 0
}
