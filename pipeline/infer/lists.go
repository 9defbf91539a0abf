package infer

import (
	"bytes"
	"slices"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/record"
	"batchwell/pipeline/tensor"
)

// separators may stand between a list's numbers. A cell has the first of them that it holds.
var separators = []string{"|", ";", ",", " "}

const (
	// spaceSeparated is the bit of the last of them.
	spaceSeparated = 1 << 3
	// longestCode is the most groups of digits in a telephone number, a date or a card number.
	longestCode = 4
)

// cellLists sums up a table's cells as lists, but for those that are one plain number.
type cellLists struct {
	Items  elements
	Traits traits
	// Separators has a bit for each of separators that some cell has.
	Separators uint8
	Counts     span[int]
}

func (l *cellLists) merge(other *cellLists) {
	l.Items.merge(&other.Items)
	l.Traits |= other.Traits
	l.Separators |= other.Separators
	l.Counts.merge(other.Counts)
}

func (l *cellLists) add(cell []byte, notation record.Notation, at *position) {
	switch {
	case l.Traits.has(notListed):
	case record.IsList(cell):
		l.Traits |= bracketed
		l.Traits.mark(quotedItems, bytes.ContainsAny(cell, `"'`))
		l.Traits.mark(innerLists, bytes.IndexAny(bytes.TrimSpace(cell[1:]), "[(") == 0)
		l.addItems(at.split(cell, notation, "", tensor.String), notation, at)
		// Under the spec's own markers, null is no number.
		l.Traits.mark(notListed, l.Items.Traits.has(emptyText) && !notation.MissingNumber([]byte("null")))
	default:
		l.addSeparated(cell, notation, at)
	}
}

func (l *cellLists) addSeparated(cell []byte, notation record.Notation, at *position) {
	which := slices.IndexFunc(separators, func(mark string) bool { return bytes.Contains(cell, []byte(mark)) })
	if which < 0 {
		l.Traits |= notListed
		return
	}
	l.Separators |= 1 << which
	items := at.split(cell, notation, separators[which], tensor.Int64)
	l.addItems(items, notation, at)
	l.Traits.mark(notListed, l.Items.NotNumbers.Count > 0)
	decimal, _ := notation.Settings()
	isPair := separators[which] == "," && len(items) == 2
	isStated := decimal == record.StatedComma || decimal == record.StatedPoint
	l.Traits.mark(idleZero, isPair && !isStated && cell[len(cell)-1] == '0')
	l.Traits.mark(threeItems, len(items) > 2 && !startsLikeThousands(items[len(items)-1]))
}

func (l *cellLists) addItems(items [][]byte, notation record.Notation, at *position) {
	l.Counts.add(len(items))
	for i, item := range items {
		l.Items.addCell(item, notation, at, i)
	}
}

func startsLikeThousands(item []byte) bool {
	return len(item)-len(bytes.TrimLeft(item, "0123456789")) == 3
}

// cellList says how to read a column whose cells are lists.
type cellList struct {
	items     elements
	dtype     tensor.DType
	separator string
	counts    span[int]
}

// asList returns nil unless the cells can only be lists: all in brackets, or numbers with one separator
// that is neither a decimal mark nor between thousands.
func (t *tally) asList() *cellList {
	lists := &t.Lists
	if !lists.Counts.Seen || lists.Traits.has(notListed|innerLists) {
		return nil
	}
	list := &cellList{counts: lists.Counts}
	list.items.merge(&lists.Items)
	list.items.merge(&t.Plain)
	list.dtype = list.items.dtype()
	if t.Plain.Numbers > 0 {
		list.counts.add(1)
	}
	if t.Blank > 0 {
		list.counts.add(0)
	}
	if lists.Traits.has(bracketed) {
		if lists.Traits.has(quotedItems) {
			list.dtype = tensor.String
		}
		markerIsAnItem := list.dtype.IsText() && t.Marked.Traits.has(writtenMissing)
		if lists.Separators != 0 || t.Plain.Numbers > 0 || markerIsAnItem {
			return nil
		}
		return list
	}
	for i, separator := range separators {
		if lists.Separators == 1<<i {
			list.separator = separator
		}
	}
	if list.dtype.IsText() || !list.hasEvidentSeparator(lists.Traits) {
		return nil
	}
	return list
}

// doubtOfCommas is for cells such as 4,20 and 3. A program that wrote decimals would write 4,2 or 3,00.
func (p *proposal) doubtOfCommas() *fault.Error {
	if !p.feature.DType.IsFloat() || p.list != nil || p.Plain.Numbers == 0 || !p.Lists.Traits.has(idleZero) {
		return nil
	}
	return fault.New(fault.BadData, "not_a_number", "the commas in %v may part lists or start fractions", p.key()).
		WithHint(`for lists, give its feature "separator": ","; for fractions, set csv.decimal to ","; ` +
			`for thousands, as in 1,200, set it to "."`)
}

// doubtOfSpaces is for cells such as 10 120 200. A fraction, or a group such as 000, shows them to be numbers.
func (p *proposal) doubtOfSpaces() *fault.Error {
	isScalar := p.finding.Kind == kindNumbers && len(p.feature.Shape) == 0
	isSpaced := p.Lists.Separators == spaceSeparated && p.Lists.Counts.Most > 1
	if !isScalar || !isSpaced || p.Lists.Items.dtype() != tensor.Int64 || p.Plain.Traits.has(fractions) {
		return nil
	}
	return fault.New(fault.BadData, "not_a_number", "the spaces in %v may part lists or group thousands", p.key()).
		WithHint(`give "features": for lists, with "shape": [-1] in this one; `+
			`for single numbers, with "dtype": %q and no shape`, p.feature.DType)
}

func (l *cellList) hasEvidentSeparator(shown traits) bool {
	switch l.separator {
	case "":
		return false
	case ",":
		return shown.has(threeItems)
	case " ":
		mayBeCode := l.dtype == tensor.Int64 && l.counts.Least > 1 && l.counts.Most <= longestCode
		return l.counts.Most > longestCode || shown.has(threeItems) && !mayBeCode
	}
	return true
}
