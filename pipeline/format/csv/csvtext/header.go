package csvtext

import (
	"bytes"
	"slices"

	"batchwell/pipeline/fault"
)

// hasHeader decides whether the outline's first row is the header, and warns if that is a guess.
func (s *scanner) hasHeader(o outline) bool {
	if s.options.Header != nil {
		return *s.options.Header
	}
	t := s.table
	row := o.rows[0]
	v := o.judge(0)
	text := fault.Quote(trimLineEnd(row.text))
	switch {
	case len(row.cells) > maxColumns || v.isSureHeader() || s.namesStatedColumns(row):
		return true
	case v.isHeader() && s.options.Columns == nil:
		t.Guessed = true
		t.warn("took line %d, %s, as the header; set csv.header to false if it is a record", s.lineOf(row), text)
		if v.numbering == unlikeRecords {
			t.misread("served this file's header of column numbers as a record", "csv.header to false")
		}
		return true
	case !v.isSureRecord():
		t.warn("took line %d, %s, as a record; set csv.header to true if it is the header", s.lineOf(row), text)
	}
	if row.hasWords() || v.numbering != notNumbered {
		t.FirstRow = t.names(row.text)
	}
	return false
}

// namesStatedColumns reports whether the row holds the names that the options use.
func (s *scanner) namesStatedColumns(row sampleRow) bool {
	stated := s.options.Columns
	if by := s.options.GroupBy; stated == nil && by != nil && !by.ByNumber {
		stated = []string{by.Name}
	}
	if len(stated) == 0 {
		return false
	}
	found := map[string]bool{}
	for _, cell := range row.cells {
		found[Fold(string(cell))] = true
	}
	return !slices.ContainsFunc(stated, func(name string) bool { return !found[Fold(name)] })
}

func (s *scanner) takeHeader(o outline) error {
	t := s.table
	row := o.rows[0]
	t.HeaderLine = s.lineOf(row)
	switch {
	case len(row.cells) > maxColumns:
		return tooWide(t.HeaderLine)
	case !row.frame.isSound():
		return fatal(t.badQuote(row.text, row.frame.flawed), t.HeaderLine)
	case !t.isText(row.text):
		return fatal(t.notText(row.text, row.cells), t.HeaderLine)
	}
	t.Header = t.names(row.text)
	t.Columns = usedCells(row.cells)
	if !o.fits(row) {
		t.Width = len(t.Header)
	}
	s.header = repeatedHeader{mayBeRecord: !o.headerIsNoValue(), stated: s.options.Header != nil}
	s.header.watch(t.Header, row.text)
	return nil
}

// countRules is 1 if the rows below a header start with a line of dashes, as in Markdown and SQL clients.
func (s *scanner) countRules(rows sample) int {
	if s.table.Width < 2 || len(rows) == 0 || rows[0].afterBlank {
		return 0
	}
	line := rows[0].text
	rest := bytes.Trim(line, "-+: \r\n"+string(rune(s.table.Delimiter)))
	if len(rest) > 0 || !bytes.Contains(line, []byte("---")) {
		return 0
	}
	s.table.warn("left out the dashes below the header, on line %d", s.lineOf(rows[0]))
	s.table.Misread = restartStep("served the dashes below this file's header as a record")
	return 1
}
