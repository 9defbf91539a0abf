package csvtext

import (
	"bytes"
	"slices"
	"strconv"

	"batchwell/pipeline/record"
)

// The weights of one cell's evidence.
const (
	weak   = 1
	fair   = 2
	strong = 3

	longestName = 60
)

// verdict weighs the evidence that a row holds names against that it holds values.
type verdict struct {
	names, values int
	// typed is set by a word above a column of numbers, dates or file names.
	typed bool
	// numbers is set by a number that is no year and no column number.
	numbers bool
	// recurs is set if the whole row comes again.
	recurs bool
}

func (v verdict) isHeader() bool {
	return v.isSureHeader() || !v.recurs && (v.names > v.values || v.values == 0)
}

func (v verdict) isSureHeader() bool { return v.names >= fair && v.names > 2*v.values && !v.numbers }

func (v verdict) isSureRecord() bool { return v.values > 2*v.names }

// judge compares a row with the rows below it, which all have one width.
func judge(row sampleRow, below sample, cells *Cells) verdict {
	others := below.without(row)
	v := verdict{recurs: len(others) < len(below)}
	numbered, fractions := countsFromZero(row.cells), 0
	var c column
	for i, cell := range row.cells {
		c.gather(others, i, cells)
		switch k := kindIn(cell, cells); {
		case numbered[i]:
			if c.kind == number && !slices.ContainsFunc(c.values, isInteger) {
				fractions++
			}
		case k == number:
			v.weighNumber(cell, &c)
		case k <= marker:
			if i > 0 && len(c.values) > 0 || k == marker && c.kind == number {
				v.values += weak
			}
		default:
			v.weighText(cell, k, &c)
		}
	}
	// pandas names columns 0, 1, 2 and so on, but a record may count like that too.
	if len(numbered) > 0 && !v.isSureHeader() {
		if 2*fractions > len(numbered) {
			v.names += weak
		} else {
			v.values, v.numbers = v.values+strong*len(numbered), true
		}
	}
	return v
}

// without leaves out the rows that repeat this one.
func (rows sample) without(row sampleRow) sample {
	return slices.DeleteFunc(slices.Clone(rows), func(other sampleRow) bool {
		return slices.EqualFunc(other.cells[:usedCells(other.cells)], row.cells[:usedCells(row.cells)], sameName)
	})
}

// sameName allows for the byte order mark that joining files leaves before a header.
func sameName(cell, name []byte) bool {
	if rest, marked := bytes.CutPrefix(cell, utf8Mark); marked {
		cell = bytes.Trim(rest, `"`)
	}
	return bytes.EqualFold(cell, name)
}

func (v *verdict) weighNumber(cell []byte, c *column) {
	if isYear(cell) && len(c.values) > 0 && !slices.ContainsFunc(c.values, isInThousands) {
		v.names += weak
		return
	}
	v.values, v.numbers = v.values+strong, true
}

func (v *verdict) weighText(cell []byte, k kind, c *column) {
	isTyped := func(k kind) bool { return k >= number && k <= boolean }
	switch {
	case slices.ContainsFunc(c.values, func(value []byte) bool { return bytes.Equal(value, cell) }):
		v.values += fair
	case k == fileName || isTyped(k) && (k == c.kind || len(c.values) == 0):
		v.values += strong
	case isTyped(k):
		v.values += weak
	case isTyped(c.kind) && c.uniform:
		v.names, v.typed = v.names+strong, true
	case k == coded && c.kind == coded && len(cell) >= 6 && len(cell) == len(c.values[0]):
		v.values += fair
	case isUsualName(cell) || k == words && c.kind == coded && c.uniform && len(c.values) >= 4:
		v.names += fair
	case len(cell) > longestName || bytes.ContainsAny(cell[len(cell)-1:], ".!"):
		v.values += weak
	case isTyped(c.kind) || c.isCategorical():
		v.names += weak
	}
}

// column is a sample of one column's values that are not missing.
type column struct {
	values [][]byte
	// kind is the most frequent one; uniform says that nine values in ten have it.
	kind    kind
	uniform bool
}

func (c *column) gather(rows sample, i int, cells *Cells) {
	var counts [kindCount]int
	c.values, c.kind = c.values[:0], empty
	for _, row := range rows {
		if i >= len(row.cells) {
			break
		}
		if k := kindIn(row.cells[i], cells); k > marker {
			c.values = append(c.values, row.cells[i])
			if counts[k]++; counts[k] > counts[c.kind] {
				c.kind = k
			}
		}
	}
	c.uniform = 10*counts[c.kind] >= 9*len(c.values)
}

// isCategorical reports whether few distinct values fill the column.
func (c *column) isCategorical() bool {
	distinct := map[string]bool{}
	for _, value := range c.values {
		distinct[string(value)] = true
	}
	return len(c.values) >= 4 && 2*len(distinct) <= len(c.values)
}

func kindIn(cell []byte, cells *Cells) kind {
	if len(cell) > 0 && cells.MissingString(cell) {
		return marker
	}
	return kindOf(cell)
}

// countsFromZero returns the positions of a row's numbers if they are 0, 1 and so on.
func countsFromZero(cells [][]byte) map[int]bool {
	positions := map[int]bool{}
	for i, cell := range cells {
		if kindOf(cell) != number {
			continue
		}
		if string(cell) != strconv.Itoa(len(positions)) {
			return nil
		}
		positions[i] = true
	}
	if len(positions) < 2 {
		return nil
	}
	return positions
}

func isInteger(cell []byte) bool { return record.IsInteger(cell) }

func isYear(cell []byte) bool {
	return len(cell) == 4 && allDigits(cell) && string(cell) >= "1900" && string(cell) <= "2100"
}

func isInThousands(cell []byte) bool { return len(cell) == 4 && allDigits(cell) && cell[0] <= '2' }
