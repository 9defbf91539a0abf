package csvtext

import (
	"bytes"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
)

// A sample of long rows grows to this size, or to two rows.
const (
	sampleBytes = 1 << 20
	enoughRows  = 16
)

// findLayout fills in the table from the first rows, and consumes all above the first record.
func (s *scanner) findLayout() error {
	if err := s.readPreamble(); err != nil {
		return err
	}
	rows, err := s.findDialect()
	if err != nil || len(rows) == 0 {
		return err
	}
	t := s.table
	o := s.dropTitles(newOutline(rows, record.NewNotation(record.Point, s.options.Missing)))
	t.Width = o.width
	first := o.rows[0]
	records := o.rows
	start := first.offset
	if s.hasHeader(o) {
		if err := s.takeHeader(o); err != nil {
			return err
		}
		headerRows := 1 + s.countRules(o.rows[1:])
		records = o.rows[headerRows:]
		start = o.rows[:headerRows].end()
	}
	if t.Width > maxColumns {
		return tooWide(s.lineOf(first))
	}
	records = records.withWidth(t.Width)
	if t.Header == nil || len(t.Header) >= t.Width {
		t.Columns = max(t.Columns, records.usedColumns())
	}
	t.Padded = t.isPadded(first, records)
	s.findDecimal(records)
	s.consume(start, t.CountLines(s.text[:start]))
	return nil
}

// findDialect settles the delimiter, and what the quote marks read so far mean. It returns the first rows.
func (s *scanner) findDialect() (sample, error) {
	t := s.table
	stated := t.Delimiter
	rows, err := s.takeSample(func() (unclear error) {
		t.Delimiter = stated
		if stated == 0 {
			t.Delimiter, unclear = s.findDelimiter()
		}
		t.BareQuotes = s.options.Quote == spec.QuoteNone || s.looksBare(t.Delimiter)
		return unclear
	})
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	if stated == 0 && t.Delimiter == ' ' {
		s.tellOfSpaces(rows)
	}
	quotedRows := s.sampleBy(t.withBareQuotes(false))
	s.pattern = newRowPattern(rows.tableWidth(), quotedRows)
	s.quotingKnown = !s.mayBeBare(t.Delimiter) || t.quotesEveryCell(quotedRows)
	t.BareQuotes = s.options.Quote == spec.QuoteNone
	if err := s.findQuoting(); err != nil {
		return nil, err
	}
	return s.takeSample(s.findQuoting)
}

// takeSample reads on while the window holds too few rows. guess sets the dialect for
// each size of window, and its error counts once the sample is large enough.
func (s *scanner) takeSample(guess func() error) (sample, error) {
	for {
		unclear := guess()
		rows := s.sampleBy(s.table.Dialect)
		for _, row := range rows {
			if err := s.checkSizes(row.text, row.frame, s.lineOf(row)); err != nil {
				return nil, err
			}
		}
		if s.ended || len(rows) >= enoughRows || len(s.text) >= sampleBytes && len(rows) >= 2 {
			return rows, unclear
		}
		if err := s.checkUnsampled(rows); err != nil {
			return nil, err
		}
		if err := s.extend(); err != nil {
			return nil, err
		}
	}
}

// checkUnsampled applies the limits to all that follows a short sample, before more is read.
func (s *scanner) checkUnsampled(rows sample) error {
	rest := s.text[rows.end():]
	text := bytes.TrimLeft(rest, " \t\r\n"+string(rune(s.table.Delimiter)))
	line := s.at.Line + s.table.CountLines(s.text[:len(s.text)-len(text)])
	row := s.table.frameRow(text, nil)
	if row.cells > maxColumns {
		return tooWide(line)
	}
	row.size = len(rest)
	return s.checkSizes(text, row, line)
}

func (s *scanner) dropTitles(o outline) outline {
	s.table.OtherHeaders = o.possibleHeaders(s.table.Dialect, s.at.Line)
	if s.options.SkipRows != nil {
		return o
	}
	titles := o.countTitles(s.options.Header == nil || *s.options.Header)
	if titles == 0 {
		return o
	}
	s.table.warn("left out %s above the table, starting %s; csv.skip_rows sets how many",
		counted(s.lineOf(o.rows[titles])-1, "line"), fault.Quote(trimLineEnd(o.rows[0].text)))
	return newOutline(o.rows[titles:], o.notation)
}

func (s *scanner) sampleBy(d Dialect) sample { return d.sample(s.text, s.ended) }

func (s *scanner) lineOf(row sampleRow) int64 { return s.at.Line + row.lines }
