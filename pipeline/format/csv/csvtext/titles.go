package csvtext

import (
	"bytes"
	"regexp"
	"slices"
)

const maxTitles = 32

// titleWords tell a title above one column from a name above its unit.
var titleWords = regexp.MustCompile(`^(\p{Lu}.* )?(?i:report|table|export|summary|results|sheet|dataset)\b`)

// countTitles counts the rows above the table. A row that could be a record is
// a title only above a header, so that a short first record is reported and not dropped.
func (o outline) countTitles(mayHaveHeader bool) int {
	top := 0
	if mayHaveHeader {
		top = o.countCaptions()
	}
	for i := top + 1; mayHaveHeader && i < min(len(o.rows), maxTitles); i++ {
		if o.isRecord(i-1) && !o.namesGroups(i-1) {
			break
		}
		if o.fits(o.rows[i]) && o.replaces(i, top) {
			top = o.aboveUnits(i, top)
		}
	}
	if top > 0 {
		return top
	}
	for top+1 < len(o.rows) && o.isPlainTitle(top) {
		top++
	}
	if top > 0 && o.fits(o.rows[top]) {
		return top
	}
	return 0
}

// countCaptions counts the rows, up to the last caption, that stand above a header.
func (o outline) countCaptions() int {
	count := 0
	for i, row := range o.rows[:min(len(o.rows)-1, maxTitles)] {
		if o.isCaption(row) {
			count = i + 1
		} else if row.filled() > 1 || o.used == 1 || o.isRecord(i) || kindOf(row.cells[0]) < coded {
			break
		}
	}
	if count == 0 || !o.fits(o.rows[count]) || o.isCaption(o.rows[count]) {
		return 0
	}
	v := o.judge(count)
	hasUnits := count+1 < len(o.rows) && o.judge(count+1).typed
	if v.typed && v.isSureHeader() || o.used > 1 && v.isHeader() && (v.names > 0 || hasUnits) {
		return count
	}
	return 0
}

// isCaption reports whether a row reads as a title even if it is as wide as the table, as "Source:,UN" does.
func (o outline) isCaption(row sampleRow) bool {
	isLabel := func(cell []byte) bool { return bytes.HasSuffix(cell, []byte(":")) }
	first := row.cells[0]
	if o.used == 1 && kindOf(first) >= coded && first[0] < 'a' && titleWords.Match(first) {
		return true
	}
	return isLabel(first) && !slices.ContainsFunc(row.cells[1:], isLabel)
}

// namesGroups reports whether a row has only words and gaps, and a sure header stands below it.
func (o outline) namesGroups(i int) bool {
	isValue := func(cell []byte) bool { return len(cell) > 0 && kindOf(cell) != words }
	if slices.ContainsFunc(o.rows[i].cells, isValue) {
		return false
	}
	below := o.judge(i + 1)
	return below.typed && below.isSureHeader() && below.values == 0 && len(o.rows) > i+3
}

// aboveUnits moves up from row i over rows as full as it, below top: names come before their units.
func (o outline) aboveUnits(i, top int) int {
	for ; i-1 > top && !o.rows[i].afterBlank; i-- {
		above := o.rows[i-1]
		if !o.fits(above) || above.filled() < o.rows[i].filled() || above.isComment() || o.isCaption(above) {
			break
		}
	}
	return i
}

// replaces reports whether row i is a header, and a likelier one than the row top above it.
func (o outline) replaces(i, top int) bool {
	row := o.rows[i]
	above := o.rows[top]
	fuller := !o.fits(above) || row.filled() > above.filled()
	if !fuller && !row.afterBlank && !above.isComment() || row.isComment() && o.width == 1 {
		return false
	}
	v := o.judge(i)
	switch {
	case !v.isSureHeader():
		return false
	case fuller:
		return v.typed || above.filled() == 1 && !isUsualName(above.cells[0])
	}
	return v.typed && kindOf(above.cells[0]) >= coded
}

// isPlainTitle reports whether a row is a remark, whatever stands below it.
func (o outline) isPlainTitle(i int) bool {
	row := o.rows[i]
	if row.isComment() {
		return !o.fits(row) || row.filled() == 1 && (o.width > 1 || o.rows[i+1].isComment() || i > 0)
	}
	text := row.cells[0]
	standsApart := o.rows[i+1].afterBlank && (i+2 == len(o.rows) || !o.rows[i+2].afterBlank)
	if standsApart && o.width > 1 && usedCells(row.cells) > o.width && kindOf(text) == words {
		return true
	}
	if row.filled() > 1 || !row.frame.isSound() || kindOf(text) < coded || !bytes.Contains(text, []byte(" ")) {
		return false
	}
	// Alone above two columns, it may be the header of one column with decimal commas.
	return standsApart || o.used > 2 && o.judge(i).typed
}
