package csvtext

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"batchwell/pipeline/fault"
)

const spareChunk = 16 << 10

// Splitter cuts rows into cells, for one goroutine. The zero value is ready.
type Splitter struct {
	cells, verbatim [][]byte
	// spare is room for unescaped cells. What has been handed out is never reused.
	spare []byte
}

// Split returns the trimmed cells of a row that Scan found at offset in t. The
// list is valid until the next call, and the cells as long as the row. An
// error's line counts from the row's first.
func (s *Splitter) Split(t *Table, row []byte, offset int64) ([][]byte, *fault.Error) {
	row = trimLineEnd(row)
	if offset == t.TotalsOffset && offset > 0 {
		return nil, totalsRow(row)
	}
	cells := s.reset(t.Width)
	seen, ok := cut(cells, row, t.Delimiter)
	if !ok || seen.mayBePadded && !s.tidy(t, row, seen.quotes) {
		if err := s.splitAny(t, row); err != nil {
			return nil, err
		}
	}
	if !seen.ascii && !t.isText(row) {
		return nil, t.notText(row, cells)
	}
	for i := t.Columns; i < t.Width; i++ {
		if len(cells[i]) > 0 {
			return nil, t.wrongWidth(row, t.Columns, i+1)
		}
	}
	return cells, nil
}

// Verbatim lists the last row's cells that have spaces of their own, with those
// spaces. It has nil for the other cells, and is empty if all are such.
func (s *Splitter) Verbatim() [][]byte { return s.verbatim }

func (s *Splitter) reset(width int) [][]byte {
	if len(s.cells) != width {
		s.cells = make([][]byte, width)
	}
	s.verbatim = s.verbatim[:0]
	return s.cells
}

// tidy trims and unquotes the cells that cut made. It gives up on quotes that do more than enclose.
func (s *Splitter) tidy(t *Table, row []byte, quotes int) bool {
	if t.BareQuotes {
		quotes = 0
	}
	if quotes > 0 && bytes.IndexByte(row, '\r') >= 0 {
		return false
	}
	for i, written := range s.cells {
		cell := t.trim(written)
		switch last := len(cell) - 1; {
		case quotes > 0 && last > 0 && cell[0] == '"' && cell[last] == '"':
			s.cells[i] = cell[1:last]
			quotes -= 2
		case len(cell) < len(written):
			s.cells[i] = cell
			if !t.Padded {
				s.keepSpaces(i, written)
			}
		}
	}
	return quotes == 0
}

func (d Dialect) trim(cell []byte) []byte {
	for len(cell) > 0 && d.isPadding(cell[0]) {
		cell = cell[1:]
	}
	for len(cell) > 0 && d.isPadding(cell[len(cell)-1]) {
		cell = cell[:len(cell)-1]
	}
	return cell
}

func (s *Splitter) keepSpaces(column int, written []byte) {
	if len(s.verbatim) == 0 {
		s.verbatim = slices.Grow(s.verbatim, len(s.cells))[:len(s.cells)]
		clear(s.verbatim)
	}
	s.verbatim[column] = trimLineEnd(written)
}

// splitAny is the slow way, which takes every row.
func (s *Splitter) splitAny(t *Table, row []byte) *fault.Error {
	s.verbatim = s.verbatim[:0]
	count := 0
	for cell := (span{}); !cell.last; count++ {
		from := cell.next
		cell = t.cellAt(row, from)
		if cell.flaw != sound {
			return t.badQuote(row, numberedSpan{cell, int64(count + 1)})
		}
		if count >= len(s.cells) {
			continue
		}
		s.cells[count] = s.content(row, cell)
		if t.Padded || cell.quoted {
			continue
		}
		written := bytes.TrimSuffix(row[from:cell.next], []byte{t.Delimiter})
		if len(written) > cell.size() {
			s.keepSpaces(count, written)
		}
	}
	if count != len(s.cells) {
		return t.wrongWidth(row, len(s.cells), count)
	}
	return nil
}

// content reads a doubled quote as one and a quoted CRLF as LF.
func (s *Splitter) content(row []byte, cell span) []byte {
	text := cell.in(row)
	if !cell.quoted || !hasQuote(text) && bytes.IndexByte(text, '\r') < 0 {
		return text
	}
	if len(s.spare) < len(text) {
		s.spare = make([]byte, max(len(text), spareChunk))
	}
	out := s.spare[:0]
	for i := 0; i < len(text); i++ {
		if i+1 < len(text) && (text[i] == '"' || text[i] == '\r' && text[i+1] == '\n') {
			i++
		}
		out = append(out, text[i])
	}
	s.spare = s.spare[len(out):]
	return out
}

// isText also refuses the character that a decoder puts for bytes it cannot read.
func (t *Table) isText(text []byte) bool {
	return utf8.Valid(text) && (t.Encoding == "" || !bytes.Contains(text, []byte("\ufffd")))
}
