package csvtext

import (
	"slices"

	"batchwell/pipeline/fault"
)

const bareHint = `if quote marks are ordinary characters in this file, set csv.quote to "none"`

// mayBeBare reports whether the file must tell what its quote marks mean. Text is full
// of commas and semicolons, so those who separate by them have to quote; others often do not.
func (s *scanner) mayBeBare(delimiter byte) bool {
	return s.options.Quote == "" && delimiter != ',' && delimiter != ';'
}

// looksBare is a first guess from the window, good enough to find the delimiter and the width:
// quoting damages or joins rows, and without it they are at least as regular.
func (s *scanner) looksBare(delimiter byte) bool {
	if !s.mayBeBare(delimiter) || !hasQuote(s.text) {
		return false
	}
	d := s.dialectWith(delimiter)
	quoted := s.sampleBy(d)
	bare := s.sampleBy(d.withBareQuotes(true))
	isSound := quoted.all(func(row sampleRow) bool { return row.frame.isSound() })
	if isSound && len(quoted) == len(bare) && quoted.end() == bare.end() {
		return false
	}
	return newCandidate(delimiter, bare).regularity >= newCandidate(delimiter, quoted).regularity
}

// quotesEveryCell reports whether the table's first row is all in quotes, as R and many exports write it.
func (d Dialect) quotesEveryCell(rows sample) bool {
	first := slices.IndexFunc(rows, func(row sampleRow) bool { return row.filled() > 1 })
	if first < 0 {
		return false
	}
	all := true
	row := d.frameRow(rows[first].text, func(cell span) { all = all && (cell.quoted || cell.size() == 0) })
	return all && row.isSound() && !d.spansLines(rows[first].text)
}

// findQuoting settles what quote marks mean once the window has one. The rows before it read the same both ways.
func (s *scanner) findQuoting() error {
	if s.quotingKnown || !hasQuote(s.text) {
		return nil
	}
	survey := quoteSurvey{window: s.window, dialect: s.table.Dialect, pattern: s.pattern}
	if !s.ended {
		survey.window = window{from: s.options.Ahead(s.at.Offset), at: s.at, most: s.most}
	}
	if err := survey.run(s.options); err != nil {
		return err
	}
	bare, err := survey.decide(s.table)
	s.table.BareQuotes = bare
	s.quotingKnown = err == nil
	return err
}

// decide reports whether quotes are bare. A writer that quotes leaves no bare quote, so one is strong evidence.
func (q *quoteSurvey) decide(t *Table) (bare bool, _ error) {
	quoted := q.needed.count + q.escaped.count
	switch {
	case q.bare.count == 0 && (q.joined.count == 0 || quoted > 0 || q.pattern.width == 1):
		return false, nil
	case q.bare.count == 0:
		t.warn(`took the quote mark on line %d as an ordinary character, since the lines after it look like rows; `+
			`set csv.quote to "\"" if it opens a cell of several lines`, q.joined.firstLine)
		return true, nil
	case q.needed.count == 0 && q.bare.count > quoted:
		return true, nil
	case q.joined.count == 0 && (q.broken.count == 0 || quoted > q.bare.count):
		return false, nil
	}
	quotedLine := max(q.needed.firstLine, q.escaped.firstLine)
	return false, fault.New(fault.BadData, "quote_unclear",
		"quote marks seem to enclose a cell on line %d, and to be ordinary characters on line %d",
		quotedLine, q.bare.firstLine).
		WithHint(`%s; if they enclose cells, set it to "\""`, bareHint).At(fault.Place{Line: q.bare.firstLine})
}

// warnOfJoinedLines tells of the first row that may be several, joined by two stray quotes.
func (s *scanner) warnOfJoinedLines(row []byte) {
	t := s.table
	if s.joinsTold || s.options.Quote != "" || t.Width == 1 || !t.spansLines(row) {
		return
	}
	if s.pattern.looksLikeRows(t.Dialect, row) {
		lines := t.CountLines(trimLineEnd(row))
		t.warn("lines %d to %d look like rows, but quotes make them one record; %s",
			s.at.Line, s.at.Line+lines, bareHint)
		s.joinsTold = true
	}
}
