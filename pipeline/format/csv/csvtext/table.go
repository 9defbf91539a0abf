// Package csvtext reads delimited text as people save it: it finds a table's
// layout, and frames and splits its rows.
package csvtext

import (
	"fmt"
	"sort"
	"strings"

	"golang.org/x/text/unicode/norm"

	"batchwell/pipeline/record"
)

// Table is what Scan learns of one file. It can be stored as JSON.
type Table struct {
	Dialect
	Decimal record.Decimal
	// Padded is true if the spaces around cells are the table's layout, and no part of any text.
	Padded bool
	// Encoding names what the text was recoded from, if the spec stated it.
	Encoding string
	// Width is the number of cells in a row. Those past Columns have no name
	// and no values: they come from a delimiter at the end of each row.
	Width, Columns int
	// Header is nil if the file has none. It may be shorter than Width.
	Header     []string
	HeaderLine int64
	// Guessed is true if little in the table shows that Header is not a record.
	Guessed bool
	// FirstRow is set if the first row could be names and was still judged a record.
	FirstRow []string
	// OtherHeaders are the first rows that csv.skip_rows could make the header.
	OtherHeaders []NamesOnLine
	// TotalsOffset is where the last row starts if it sums up the others, and else 0.
	TotalsOffset int64
	// Marks give the lines of some rows, in order.
	Marks []Mark
	// Misread is the upgrade step if a version 1 cursor counts other records in this file.
	Misread  string
	Warnings []string `json:"-"`
}

// NamesOnLine is a row read as a header.
type NamesOnLine struct {
	Line  int64
	Names []string
}

// Mark says that a line, counted from 1, starts at an offset.
type Mark struct{ Offset, Line int64 }

// MarkBefore returns a mark at or shortly before a row's offset.
func (t *Table) MarkBefore(offset int64) Mark {
	after := sort.Search(len(t.Marks), func(i int) bool { return t.Marks[i].Offset > offset })
	if after == 0 {
		return Mark{Line: 1}
	}
	return t.Marks[after-1]
}

func (t *Table) warn(format string, args ...any) {
	t.Warnings = append(t.Warnings, fmt.Sprintf(format, args...))
}

// misread takes what the release of version 1 cursors made of the file, and the setting that still does so.
func (t *Table) misread(reading, setting string) {
	t.Misread = fmt.Sprintf("%s, or set %s to read the file as before", restartStep(reading), setting)
}

func restartStep(reading string) string {
	return "the release that gave the cursor " + reading + ": start the epoch again without the cursor"
}

// Fold maps column names that differ only in case to one text.
func Fold(name string) string { return norm.NFC.String(strings.ToLower(strings.TrimSpace(name))) }
