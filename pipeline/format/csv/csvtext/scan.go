package csvtext

import (
	"bytes"
	"io"
	"math"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/spec"
)

// Options says how to scan a file.
type Options struct {
	spec.CSV
	// Recoded is the Name of the Encoding that the text was recoded from.
	Recoded       string
	Field, Record limit.Limit
	// Ahead reads the same text from an offset, where later rows must tell what its quote marks mean.
	Ahead func(offset int64) io.Reader
}

type scanner struct {
	window
	options  Options
	table    *Table
	add      func(offset, size int64) error
	splitter Splitter
	header   repeatedHeader
	pattern  rowPattern
	// quotingKnown is false until a quote mark makes it matter, and joinsTold until one joins lines.
	quotingKnown, joinsTold bool
	nextMark                int64
}

// Scan reads UTF-8 text, finds its layout, and calls add for each row
// that is a record. A row includes its line end.
func Scan(text io.Reader, options Options, add func(offset, size int64) error) (*Table, error) {
	s := &scanner{
		window:  window{from: text, at: Mark{Line: 1}, most: int(min(options.Record.Max, math.MaxInt32)) + 1},
		options: options,
		table:   &Table{Encoding: options.Recoded},
		add:     add,
	}
	if err := s.findLayout(); err != nil {
		return nil, err
	}
	for {
		if err := s.scanWindow(); err != nil {
			return nil, err
		}
		if s.ended {
			s.header.tell(s.table)
			return s.table, nil
		}
		if err := s.extend(); err != nil {
			return nil, err
		}
		if err := s.findQuoting(); err != nil {
			return nil, err
		}
	}
}

// scanWindow consumes every whole row that has been read.
func (s *scanner) scanWindow() error {
	for {
		if err := s.scanLines(); err != nil || len(s.text) == 0 {
			return err
		}
		row, err := s.frameQuoted()
		if err != nil || !row.terminated && !s.ended {
			return err
		}
		text := s.text[:row.size]
		if !row.isSound() {
			if err := s.table.badQuote(text, row.flawed); !err.Skippable {
				return OnLine(err, s.at.Line)
			}
		}
		lines := s.table.CountLines(text)
		if lines > 1 || !row.terminated {
			s.warnOfJoinedLines(text)
		}
		if !row.blank {
			if err := s.take(text); err != nil {
				return err
			}
		}
		s.consume(row.size, lines)
	}
}

// scanLines consumes the rows before the next quote that may open a cell. Each is one line.
func (s *scanner) scanLines() error {
	t := s.table
	lines := s.text
	if !t.BareQuotes {
		lines, _, _ = bytes.Cut(lines, []byte(`"`))
	}
	safeSize := s.safeSize()
	for {
		size := bytes.IndexByte(lines, t.Newline) + 1
		if size == 0 {
			return nil
		}
		row := lines[:size]
		if size > safeSize {
			if err := s.checkSizes(row, t.frameRow(row, nil), s.at.Line); err != nil {
				return err
			}
		}
		startsWithValue := row[0] > ' ' && row[0] != t.Delimiter
		if startsWithValue || size > 1 && !t.frameRow(row, nil).blank {
			if err := s.take(row); err != nil {
				return err
			}
		}
		lines = lines[size:]
		s.consume(size, 1)
	}
}

// frameQuoted frames the next row, quickly if its quotes only enclose cells.
func (s *scanner) frameQuoted() (frame, error) {
	size := bytes.IndexByte(s.text, s.table.Newline) + 1
	if size > 0 && size <= s.safeSize() {
		line := trimLineEnd(s.text[:size])
		cells := s.splitter.reset(s.table.Width)
		seen, ok := cut(cells, line, s.table.Delimiter)
		if ok && s.splitter.tidy(s.table, line, seen.quotes) && usedCells(cells) > 0 {
			return frame{size: size, terminated: true}, nil
		}
	}
	row := s.table.frameRow(s.text, nil)
	return row, s.checkSizes(s.text, row, s.at.Line)
}

// safeSize is the size up to which a row is within the limits, whatever its cells.
func (s *scanner) safeSize() int { return int(min(s.options.Field.Max, s.options.Record.Max)) }

// checkSizes applies the limits to a row, whole or not, that starts text.
func (s *scanner) checkSizes(text []byte, row frame, line int64) error {
	cell := row.longest
	if int64(cell.size()) > s.options.Field.Max {
		err := s.options.Field.Exceeded()
		if cell.flaw != sound {
			err = err.WithHint("look for a quote that is not closed in this cell; %s; otherwise %s", bareHint, err.Hint)
		}
		return err.At(fault.Place{Line: line + s.table.CountLines(text[:cell.start]), Column: cell.column})
	}
	if int64(row.size) > s.options.Record.Max {
		return s.options.Record.Exceeded().At(fault.Place{Line: line})
	}
	return nil
}
