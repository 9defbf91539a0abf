package csvtext

import (
	"bytes"
	"slices"

	"batchwell/pipeline/record"
)

// The weights of one cell's evidence.
const (
	weak   = 1
	fair   = 2
	strong = 3
)

const longestName = 60

// verdict weighs the evidence that a row holds names against that it holds values.
type verdict struct {
	names, values int
	// typed is set by a word above a column of numbers, dates or file names.
	typed bool
	// numbers is set by a number that is no year and no column number.
	numbers bool
	// recurs is set if the whole row comes again.
	recurs    bool
	numbering numbering
}

func (v verdict) isHeader() bool {
	return v.isSureHeader() || !v.recurs && (v.names > v.values || v.values == 0)
}

func (v verdict) isSureHeader() bool { return v.names >= fair && v.names > 2*v.values && !v.numbers }

func (v verdict) isSureRecord() bool { return v.values > 2*v.names && v.numbering == notNumbered }

// judge compares a row with the rows below it, which all have one width.
func judge(row sampleRow, below sample, notation record.Notation) verdict {
	others := below.without(row)
	v := verdict{recurs: len(others) < len(below)}
	numbers := columnNumbersIn(row)
	var c column
	for i, cell := range row.cells {
		c.gather(others, i, notation)
		k := kindIn(cell, notation)
		switch {
		case numbers.at[i]:
			numbers.compare(cell, &c)
		case k == number:
			v.weighNumber(cell, &c)
		case k > marker:
			v.weighText(cell, k, &c)
		case i > 0 && len(c.values) > 0 || k == marker && c.kind == number:
			v.values += weak
		}
	}
	if len(numbers.at) == 0 || v.isSureHeader() {
		return v
	}
	v.numbering = numbers.judge(row, others)
	if v.numbering >= aboveFractions {
		v.names += weak
	} else {
		v.values += strong * len(numbers.at)
		v.numbers = true
	}
	return v
}

func (v *verdict) weighNumber(cell []byte, c *column) {
	if isYear(cell) && len(c.values) > 0 && !c.has(isInThousands) {
		v.names += weak
		return
	}
	v.values += strong
	v.numbers = true
}

func (v *verdict) weighText(cell []byte, k kind, c *column) {
	switch {
	case c.holds(cell):
		v.values += fair
	case k == fileName || k.isTyped() && (k == c.kind || len(c.values) == 0):
		v.values += strong
	case k.isTyped():
		v.values += weak
	case c.kind.isTyped() && c.uniform:
		v.names += strong
		v.typed = true
	case k == coded && c.kind == coded && len(cell) >= 6 && len(cell) == len(c.values[0]):
		v.values += fair
	case isUsualName(cell) || k == words && c.kind == coded && c.uniform && len(c.values) >= 4:
		v.names += fair
	case len(cell) > longestName || bytes.ContainsAny(cell[len(cell)-1:], ".!"):
		v.values += weak
	case c.kind.isTyped() || c.isCategorical():
		v.names += weak
	}
}

// without leaves out the rows that repeat this one.
func (rows sample) without(row sampleRow) sample {
	names := row.cells[:usedCells(row.cells)]
	return rows.filter(func(other sampleRow) bool {
		return !slices.EqualFunc(other.cells[:usedCells(other.cells)], names, sameName)
	})
}

// sameName allows for the byte order mark that joining files leaves before a header.
func sameName(cell, name []byte) bool {
	if rest, marked := bytes.CutPrefix(cell, utf8Mark); marked {
		cell = bytes.Trim(rest, `"`)
	}
	return bytes.EqualFold(cell, name)
}

func isYear(cell []byte) bool {
	return isInThousands(cell) && string(cell) >= "1900" && string(cell) <= "2100"
}

func isInThousands(cell []byte) bool {
	return len(cell) == 4 && cell[0] >= '0' && cell[0] <= '2' && record.IsInteger(cell)
}
