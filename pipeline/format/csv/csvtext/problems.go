package csvtext

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
)

// The lines in these errors count from the row's first.

const (
	quotingHint = "put a cell that holds quotes, delimiters or line breaks in quotes, " +
		"and double each quote inside it; " + bareHint
	spacesHint = `if spaces separate the cells, set csv.delimiter to " ", and if the header lacks a cell for R's ` +
		`row names, add "skip_rows": 1, "header": false and name every cell in csv.columns`
	badRowHint = `%s, or skip such rows with "on_error": "skip"; if every row fails, set csv.delimiter or csv.skip_rows`
)

func (d Dialect) badQuote(row []byte, cell numberedSpan) *fault.Error {
	text := fault.Quote(cell.in(row))
	at := fault.Place{Line: 1 + d.CountLines(row[:cell.start]), Column: cell.column}
	if cell.flaw == unclosedQuote {
		return fault.New(fault.BadData, "unclosed_quote", "the quote that opens the cell %s is never closed", text).
			WithHint("if the file was cut short, copy it again; otherwise %s", quotingHint).At(at)
	}
	err := fault.Content("bad_quote", "expected the cell to end at its closing quote, found %s", text)
	if d.spansLines(row) || bytes.Count(row, []byte(`"`))%2 == 1 {
		err.Detail += "; a quote seems not to be closed, so where the row ends is unknown"
		err.Skippable = false
	}
	if d.Delimiter != ' ' && bytes.Contains(cell.in(row), []byte(`" `)) {
		return err.WithHint("%s; otherwise %s", spacesHint, quotingHint).At(at)
	}
	return err.WithHint(quotingHint).At(at)
}

func (t *Table) wrongWidth(row []byte, expected, found int) *fault.Error {
	like := "most rows"
	if t.Header != nil {
		like = fmt.Sprintf("the header on line %d", t.HeaderLine)
	}
	delimiter := string(rune(t.Delimiter))
	err := fault.Content("wrong_cell_count", "expected %s separated by %q, as in %s, found %d in %s",
		counted(int64(expected), "cell"), delimiter, like, found, fault.Quote(row))
	switch {
	case t.spansLines(row):
		// A stray quote may have joined any number of rows into this one.
		err.Skippable = false
		err = err.WithHint("the row runs over several lines: look for a quote that is not closed; %s", bareHint)
	case expected == 1:
		err = err.WithHint(`set csv.skip_rows if a title stands above the table; for one column whose cells hold %q, `+
			`set csv.delimiter to another character, such as ";" for decimal commas`, delimiter)
	case t.BareQuotes && hasQuote(row):
		err = err.WithHint(badRowHint, `set csv.quote to "\"" if quote marks enclose cells; otherwise correct the row`)
	case found > expected:
		err = err.WithHint(badRowHint, "put cells that hold the delimiter in quotes")
	default:
		err = err.WithHint(badRowHint, "complete or delete the row")
	}
	return err.At(fault.Place{Line: 1, Column: int64(min(expected, found) + 1)})
}

func (t *Table) notText(row []byte, cells [][]byte) *fault.Error {
	column := max(0, slices.IndexFunc(cells, func(cell []byte) bool { return !t.isText(cell) }))
	_, lines := t.Locate(row, column)
	encoding := cmp.Or(t.Encoding, "UTF-8")
	return fault.Content("bad_encoding", "expected %s text, found %s", encoding, fault.Quote(cells[column])).
		WithHint(`set csv.encoding to the file's encoding, such as "windows-1252" for Excel in western languages`).
		At(fault.Place{Line: 1 + lines, Column: int64(column + 1)})
}

func totalsRow(row []byte) *fault.Error {
	return fault.Content("totals_row", "expected a record, found a last row of totals: %s", fault.Quote(row)).
		WithHint(`delete the row, or skip it with "on_error": "skip"`)
}

// tooWide takes the row's line in its file.
func tooWide(line int64) error {
	return fault.New(fault.TooLarge, limit.Code, "a row has more than %d cells", maxColumns).
		WithHint("check csv.delimiter, or store such wide records as TFRecord").At(fault.Place{Line: line})
}

// OnLine moves an error about a row to the row's line in its file.
func OnLine(err *fault.Error, line int64) *fault.Error {
	moved := *err
	moved.Line = line + max(err.Line, 1) - 1
	return &moved
}

// fatal is for an error that no record can be skipped for.
func fatal(err *fault.Error, line int64) *fault.Error {
	err = OnLine(err, line)
	err.Skippable = false
	return err
}

func counted(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
