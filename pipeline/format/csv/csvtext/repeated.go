package csvtext

import (
	"bytes"
	"slices"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/record"
)

// repeatedHeader finds the headers left inside files that were joined.
type repeatedHeader struct {
	// names are folded, and nil if there is no header.
	names, sorted []string
	// starts holds the bytes that a name starts with, in either case.
	starts [256]bool
	// letters is the same for the names in any order, case or quoting.
	letters uint64
	longest int

	// mayBeRecord is set if a record could hold the header's words, and stated if csv.header is.
	mayBeRecord, stated bool

	dropped, kept tally
}

// headerIsNoValue reports whether the first row has a word above a column that holds none.
func (o outline) headerIsNoValue() bool {
	header := o.rows[0]
	records := o.rows[1:].withWidth(o.width).without(header)
	isWord := func(cell []byte) bool { return kindIn(cell, o.notation) >= coded }
	var c column
	for i, name := range header.cells {
		c.gather(records, i, o.notation)
		// A sorted list of words may start with more numbers than the sample holds.
		if o.used == 1 && len(o.rows) > sampleRows-maxTitles && c.has(record.IsInteger) {
			return false
		}
		if isWord(name) && len(c.values) > 0 && !c.has(isWord) {
			return true
		}
	}
	return false
}

// letterWeights is zero for all that may stand around a name.
var letterWeights = func() (weights [256]uint16) {
	for _, b := range []byte("abcdefghijklmnopqrstuvwxyz0123456789") {
		weights[b] = uint16(b) * uint16(b)
		weights[bytes.ToUpper([]byte{b})[0]] = weights[b]
	}
	return weights
}()

func sumLetters(row []byte) (sum uint64) {
	for _, b := range row {
		sum += uint64(letterWeights[b])
	}
	return sum
}

func (h *repeatedHeader) watch(names []string, row []byte) {
	h.names = foldAll(names)
	h.sorted = slices.Sorted(slices.Values(h.names))
	// A header of numbers alone cannot be told from a record.
	if !slices.ContainsFunc(names, func(name string) bool { return name != "" && kindOf([]byte(name)) != number }) {
		return
	}
	h.letters = sumLetters(row)
	h.longest = len(row) + 4*len(names) + len(utf8Mark)
	for _, b := range []byte{row[0], utf8Mark[0], '"', ' '} {
		h.starts[b] = true
	}
	for _, name := range h.names {
		if name != "" {
			h.starts[name[0]] = true
			h.starts[bytes.ToUpper([]byte(name))[0]] = true
		}
	}
}

// resembles is a quick test that nearly all records fail.
func (h *repeatedHeader) resembles(row []byte) bool {
	return h.starts[row[0]] && len(row) <= h.longest && sumLetters(row) == h.letters
}

// skip reports whether the row repeats the header and cannot be a record. One that
// has the columns in another order is an error: the rows below it would be misread.
func (h *repeatedHeader) skip(t *Table, row []byte, line int64) (bool, error) {
	unmarked, startsFile := bytes.CutPrefix(row, utf8Mark)
	names := foldAll(t.names(unmarked))
	inOrder := slices.Equal(names, h.names)
	mayBeRecord := h.mayBeRecord && !startsFile
	slices.Sort(names)
	switch {
	case !slices.Equal(names, h.sorted):
		return false, nil
	case mayBeRecord && (inOrder || h.stated):
		h.kept.add(line)
		return false, nil
	case inOrder:
		h.dropped.add(line)
		return true, nil
	}
	hint := `keep each table in a file of its own and list them in "files"`
	if mayBeRecord {
		hint += "; if the row is a record, set csv.header to true or false"
	}
	return false, fault.New(fault.BadData, "header_changes",
		"the header of line %d comes again with its columns in another order: %s",
		t.HeaderLine, fault.Quote(trimLineEnd(row))).
		WithHint("%s", hint).At(fault.Place{Line: line})
}

func (h *repeatedHeader) tell(t *Table) {
	if h.dropped.count > 0 {
		t.warn("left out %s repeating the header, the first on line %d",
			counted(h.dropped.count, "row"), h.dropped.firstLine)
	}
	if h.kept.count > 0 {
		t.warn("kept %s with the header's words, the first on line %d; delete any that joining files left behind",
			counted(h.kept.count, "record"), h.kept.firstLine)
	}
}

// foldAll leaves out empty names at the end.
func foldAll(names []string) []string {
	folded := make([]string, len(names))
	for i, name := range names {
		folded[i] = Fold(name)
	}
	for len(folded) > 0 && folded[len(folded)-1] == "" {
		folded = folded[:len(folded)-1]
	}
	return folded
}
