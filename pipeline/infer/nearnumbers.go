package infer

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"

	"github.com/zeebo/xxh3"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/record"
	"batchwell/pipeline/tensor"
)

// Words are slips if there is one among fewestNumbers, or at most one for each strayShare numbers.
const (
	fewestNumbers = 5
	strayShare    = 100
)

// otherCells sorts the cells that are not read as numbers. Fillers, such as - and #DIV/0!, are in neither count.
type otherCells struct {
	// Formatted counts those such as $1,200 and (0.25), and Words those that are text.
	Formatted, Words int64
	// Hashes has one value if the words are all the same.
	Hashes span[int64]
}

func (o *otherCells) merge(other otherCells) {
	o.Formatted += other.Formatted
	o.Words += other.Words
	o.Hashes.merge(other.Hashes)
}

func (o *otherCells) add(cell []byte) {
	switch {
	case isFiller(cell):
	case record.IsFormattedNumber(cell):
		o.Formatted++
	default:
		o.Words++
		o.Hashes.add(int64(xxh3.Hash(cell)))
	}
}

var spreadsheetErrors = []string{"#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}

func isFiller(cell []byte) bool {
	isAlphanumeric := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	return !bytes.ContainsFunc(cell, isAlphanumeric) || record.IsAnyOf(bytes.TrimSpace(cell), spreadsheetErrors)
}

// areMeantAsNumbers is false for codes, such as tickets and chromosomes, that mix whole numbers with words.
func (e *elements) areMeantAsNumbers() bool {
	numbers := e.Numbers + e.Others.Formatted
	words := e.Others.Words
	if numbers <= words || e.Traits.has(identifiers) {
		return false
	}
	marksGaps := e.Traits.has(fractions) && e.Others.Hashes.Least == e.Others.Hashes.Most
	isLoneSlip := words == 1 && numbers >= fewestNumbers
	return marksGaps || isLoneSlip || words*strayShare <= numbers
}

// doubtOfText is for a column of numbers that some cells would turn into text, or (0.25) into lists of one.
func (p *proposal) doubtOfText() *fault.Error {
	cells := p.whole()
	isText := p.feature.DType == tensor.String && p.list == nil
	isSingles := p.list != nil && p.list.counts.Most == 1
	if !isText && !isSingles || cells.NotNumbers.Count == 0 || !cells.areMeantAsNumbers() {
		return nil
	}
	problem := cells.NotNumbers.refusal()
	problem.Detail = fmt.Sprintf("%v looks like numbers, but %d of its cells cannot be read as one; the first: %s",
		p.key(), cells.NotNumbers.Count, problem.Detail)
	if !strings.Contains(problem.Hint, `"dtype": "string"`) {
		problem.Hint += `; for text, use "dtype": "string"`
	}
	if cells.NotNumbers.Record == 0 && cells.NotNumbers.Count == 1 {
		problem.Hint += fmt.Sprintf(`; if this row holds units, set csv.skip_rows to %d, `+
			`csv.header to false, and csv.columns to the names`, problem.Line)
	}
	return problem
}

// warnOfNearNumbers speaks of text of which no less than half could be numbers.
func (r *Report) warnOfNearNumbers(p *proposal) {
	bad := p.values.NotNumbers
	if bad.Count > 0 && p.values.Numbers+p.values.Others.Formatted >= bad.Count {
		r.warn("%v is read as text because %d of its cells are not numbers; the first: %v", p.key(), bad.Count,
			bad.first())
	}
}
