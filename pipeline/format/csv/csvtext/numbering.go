package csvtext

import (
	"strconv"

	"batchwell/pipeline/record"
)

// numbering says whether a row counts 0, 1, 2 because pandas names columns so, or by chance.
type numbering uint8

// From aboveFractions on, the row is taken as names.
const (
	notNumbered numbering = iota
	likeRecords
	aboveFractions
	unlikeRecords
)

// columnNumbers is the numbers of a row that count from 0, and how they compare with the columns below.
type columnNumbers struct {
	// at has their positions in the row.
	at map[int]bool
	// These count the numbers that stand above fractions alone, above text, and above themselves.
	aboveFractions, aboveText, recurring int
}

func columnNumbersIn(row sampleRow) columnNumbers {
	at := map[int]bool{}
	for i, cell := range row.cells {
		if kindOf(cell) != number {
			continue
		}
		if string(cell) != strconv.Itoa(len(at)) {
			return columnNumbers{}
		}
		at[i] = true
	}
	isSeries := len(row.cells) == 2 && len(row.cells[0]) == 0
	if len(at) < 2 && !isSeries {
		return columnNumbers{}
	}
	return columnNumbers{at: at}
}

func (n *columnNumbers) compare(cell []byte, below *column) {
	switch {
	case below.holds(cell):
		n.recurring++
	case below.kind == number && !below.has(record.IsInteger):
		n.aboveFractions++
	case below.kind > figures && !below.has(record.IsInteger):
		n.aboveText++
	}
}

func (n *columnNumbers) judge(row sampleRow, below sample) numbering {
	// pandas leaves the name of the index empty.
	hasIndex := len(row.cells[0]) == 0
	switch {
	case len(n.at) > 1 && 2*n.aboveFractions > len(n.at):
		return aboveFractions
	case len(n.at) < row.filled()-1 || !hasIndex && len(n.at) < row.filled():
		return notNumbered
	case len(below) == 0:
		return likeRecords
	case hasIndex && below.startWithIndex(len(n.at) == 1), !hasIndex && n.aboveText > 0:
		return unlikeRecords
	case !hasIndex && len(n.at) > 2 && n.recurring < len(n.at) && !below.countOn():
		return unlikeRecords
	}
	return likeRecords
}

// startWithIndex reports whether every row has a first cell and, if strict, the first of them is 0.
func (rows sample) startWithIndex(strict bool) bool {
	filled := rows.all(func(row sampleRow) bool { return len(row.cells[0]) > 0 })
	return filled && (!strict || string(rows[0].cells[0]) == "0")
}

// countOn reports whether the first column goes on from 0 in equal steps, as ids and times do.
func (rows sample) countOn() bool {
	if len(rows) < 2 {
		return true
	}
	step, isWhole := record.Plain.Int(rows[0].cells[0])
	twice, _ := record.Plain.Int(rows[1].cells[0])
	return isWhole && step != 0 && twice == 2*step
}
