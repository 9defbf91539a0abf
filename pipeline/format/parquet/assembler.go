package parquet

import (
	"bytes"

	"batchwell/pipeline/limit"
)

const errLevels = damage("its levels do not describe lists of its column")

// assembler makes a cell of each row from levels and values. A row may run on over several pages.
// A null list inside another is served as an empty one.
type assembler struct {
	leaf   *leaf
	cells  *blockWriter
	record limit.Limit
	// started counts the rows begun, and left those that the chunk has yet to begin.
	started, left int64
	// open is true while row is one that has been begun.
	open bool
	row  cell
	// entries counts the levels in row.
	entries int
}

func newAssembler(l *leaf, cells *blockWriter, record limit.Limit) assembler {
	return assembler{leaf: l, cells: cells, record: record, row: cell{counts: make([][]int, len(l.lists))}}
}

func (a *assembler) add(repetition, definitions []uint8, from values) error {
	full := bytes.Count(definitions, []byte{a.leaf.defined}) == len(definitions)
	depth := len(a.leaf.lists)
	if full && depth == 0 && a.leaf.width > 0 {
		return a.addScalars(len(definitions), from)
	}
	for len(repetition) > 0 {
		if repetition[0] == 0 {
			if err := a.startRow(); err != nil {
				return err
			}
		}
		n := 1 + bytes.IndexByte(repetition[1:], 0)
		if n == 0 {
			n = len(repetition)
		}
		if err := a.extendRow(repetition[:n], definitions[:n], full, from); err != nil {
			return err
		}
		repetition = repetition[n:]
		definitions = definitions[n:]
	}
	return nil
}

// addScalars takes n rows that are each one value.
func (a *assembler) addScalars(n int, from values) (err error) {
	if err := a.startRows(n); err != nil {
		return err
	}
	a.row.data, err = from.appendNext(a.row.data[:0], n)
	if err != nil {
		return err
	}
	return a.cells.addEqual(a.row.data, a.leaf.width)
}

func (a *assembler) startRow() error {
	err := a.startRows(1)
	a.open = true
	a.entries = 0
	a.row.reset()
	return err
}

func (a *assembler) startRows(n int) error {
	if int64(n) > a.left {
		return damage("it has more rows than its row group")
	}
	a.left -= int64(n)
	a.started += int64(n)
	return a.endRow()
}

func (a *assembler) endRow() error {
	if !a.open {
		return nil
	}
	a.open = false
	a.cells.pending = a.row.appendTo(a.cells.pending, a.leaf)
	return a.cells.endCell()
}

func (a *assembler) endChunk() error {
	if a.left > 0 {
		return damagef("its column lacks %d rows of its row group", a.left)
	}
	return a.endRow()
}

// extendRow takes levels of the open row. full is true if they are known to be values.
func (a *assembler) extendRow(repetition, definitions []uint8, full bool, from values) (err error) {
	if !a.open {
		return errLevels
	}
	a.entries += len(repetition)
	if size := int64(max(a.entries*max(a.leaf.width, 1), len(a.row.data))); size > a.record.Max {
		return a.record.Exceeded()
	}
	flat := len(a.leaf.lists) == 1 && (repetition[0] == 0 || a.row.elements > 0)
	if flat && (full || bytes.Count(definitions, []byte{a.leaf.defined}) == len(definitions)) {
		a.row.present = true
		a.row.counts[0] = append(a.row.counts[0][:0], a.row.elements+len(repetition))
		return a.row.addValues(len(repetition), from)
	}
	run := 0
	for i, defined := range definitions {
		isElement, err := a.nest(int(repetition[i]), defined)
		if err != nil {
			return err
		}
		if defined == a.leaf.defined {
			run++
		} else if isElement {
			if err := a.row.addValues(run, from); err != nil {
				return err
			}
			run = 0
			a.row.addNull(a.leaf.width)
		}
	}
	return a.row.addValues(run, from)
}

// nest counts one pair of levels in the row's lists, and says whether it is an element of the innermost.
func (a *assembler) nest(repeated int, defined uint8) (isElement bool, err error) {
	lists := a.leaf.lists
	counts := a.row.counts
	switch {
	case defined > a.leaf.defined || repeated > len(lists):
		return false, errLevels
	case len(lists) == 0:
		a.row.present = defined == a.leaf.defined
		return a.row.present, nil
	case repeated > 0 && (len(counts[repeated-1]) == 0 || defined < lists[repeated-1]):
		return false, errLevels
	case repeated == 0 && defined+1 < lists[0]:
		return false, nil
	case repeated == 0:
		a.row.present = true
		counts[0] = append(counts[0], 0)
	}
	level := max(repeated-1, 0)
	for ; level < len(lists) && defined >= lists[level]; level++ {
		counts[level][len(counts[level])-1]++
		if level+1 < len(lists) {
			counts[level+1] = append(counts[level+1], 0)
		}
	}
	return level == len(lists), nil
}
