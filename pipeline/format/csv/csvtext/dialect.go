package csvtext

import "bytes"

// Dialect is how a file separates cells and rows. Its grammar is RFC 4180's,
// and also takes spaces around a cell and quotes inside an unquoted one, which
// encoding/csv either refuses or takes together with unclosed quotes.
type Dialect struct {
	// Delimiter is an ASCII character. A space stands for any run of spaces.
	Delimiter byte
	// Newline is a line feed, or a carriage return in files that use only those.
	Newline byte
	// BareQuotes is true if quote marks are ordinary characters, so that each line is a row.
	BareQuotes bool
}

type flaw uint8

const (
	sound         flaw = iota
	strayQuote         // text follows the closing quote
	unclosedQuote      // the text ends inside quotes
)

// span is one cell in a text.
type span struct {
	// start and end leave out padding and enclosing quotes.
	start, end int
	// next is past the delimiter or newline that ends the cell.
	next   int
	quoted bool
	flaw   flaw
	// last marks a row's last cell, and terminated one that a newline ends.
	last, terminated bool
}

func (c span) size() int { return c.end - c.start }

func (c span) in(text []byte) []byte { return text[c.start:c.end] }

func (d Dialect) withBareQuotes(bare bool) Dialect {
	d.BareQuotes = bare
	return d
}

// cellAt scans the cell that starts at text[at].
func (d Dialect) cellAt(text []byte, at int) span {
	for at < len(text) && d.isPadding(text[at]) {
		at++
	}
	if at == len(text) || text[at] != '"' || d.BareQuotes {
		return d.unquotedCell(text, at)
	}
	closing := closingQuote(text, at+1)
	if closing < 0 {
		return span{start: at + 1, end: len(text), next: len(text), quoted: true, flaw: unclosedQuote, last: true}
	}
	cell := d.unquotedCell(text, closing+1)
	switch {
	case cell.size() == 0:
		cell.start = at + 1
		cell.end = closing
		cell.quoted = true
	case d.Delimiter == '\t' && bytes.IndexByte(text[at:closing], d.Newline) < 0:
		// Some writers quote only cells with a tab or a line break, and a sentence may open with a quotation.
		cell = d.unquotedCell(text, at)
	default:
		cell.start = at
		cell.flaw = strayQuote
	}
	return cell
}

func (d Dialect) unquotedCell(text []byte, start int) span {
	at := start
	for at < len(text) && text[at] != d.Delimiter && text[at] != d.Newline {
		at++
	}
	cell := span{start: start, end: at}
	for cell.end > start && d.isPadding(text[cell.end-1]) {
		cell.end--
	}
	for d.Delimiter == ' ' && at < len(text) && d.isPadding(text[at]) {
		at++
	}
	cell.terminated = at < len(text) && text[at] == d.Newline
	cell.last = at == len(text) || cell.terminated
	cell.next = at
	if cell.terminated || !cell.last && d.Delimiter != ' ' {
		cell.next++
	}
	return cell
}

func closingQuote(text []byte, at int) int {
	for {
		i := bytes.IndexByte(text[at:], '"')
		if i < 0 {
			return -1
		}
		at += i + 1
		if at == len(text) || text[at] != '"' {
			return at - 1
		}
		at++
	}
}

func (d Dialect) isPadding(b byte) bool {
	return b <= ' ' && (b == ' ' || (b == '\t' || b == '\r' || b == '\n') && b != d.Delimiter && b != d.Newline)
}

// CountLines counts the line breaks in text.
func (d Dialect) CountLines(text []byte) int64 {
	return int64(bytes.Count(text, []byte{d.Newline}))
}

func (d Dialect) spansLines(row []byte) bool {
	return bytes.IndexByte(trimLineEnd(row), d.Newline) >= 0
}

func trimLineEnd(row []byte) []byte {
	for len(row) > 0 && (row[len(row)-1] == '\n' || row[len(row)-1] == '\r') {
		row = row[:len(row)-1]
	}
	return row
}

func hasQuote(text []byte) bool { return bytes.IndexByte(text, '"') >= 0 }
