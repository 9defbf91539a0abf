package csv

import (
	"batchwell/pipeline/fault"
	"batchwell/pipeline/format/csv/csvtext"
	"batchwell/pipeline/record"
	"batchwell/pipeline/rowfile"
	"batchwell/pipeline/spec"
)

// parser gives the cells of rows as values, for one goroutine.
type parser struct {
	schema   *schema
	bound    binding
	splitter csvtext.Splitter
	// groupBy binds the key of csv.group_by, if there is one.
	groupBy binding
	// hasVerbatim is true if the last row left Verbatim in some value.
	hasVerbatim bool
	// everyColumn is made once Entries needs it.
	everyColumn rowfile.Parser
}

func (s *schema) newParser(keys []spec.Key, optional []bool) (rowfile.Parser, error) {
	bound, err := s.bind(keys, optional)
	if err != nil {
		return nil, err
	}
	p := &parser{schema: s, bound: bound}
	if s.options.GroupBy != nil {
		p.groupBy, err = s.bindGroup()
	}
	return p, err
}

// Parse implements rowfile.Parser.
func (p *parser) Parse(rows []rowfile.Row, values []record.Value) error {
	if p.groupBy != nil {
		return p.parseGroup(rows, values)
	}
	row := &rows[0]
	t := &p.schema.tables[row.File]
	cells, err := p.splitter.Split(t.Table, row.Data, row.Offset)
	if err != nil {
		return t.inRow(err, row)
	}
	bound := p.bound[t.order]
	values = values[:len(bound)]
	for k, cell := range bound {
		v := &values[k]
		if uint(cell) >= uint(len(cells)) {
			v.Kind = record.Missing
			continue
		}
		if v.Kind != record.Text || v.Notation != t.notation || len(v.Bytes) != 1 {
			v.Kind = record.Text
			v.Notation = t.notation
			v.Bytes = append(v.Bytes[:0], nil)
		}
		v.Bytes[0] = cells[cell]
	}
	if p.hasVerbatim || len(p.splitter.Verbatim()) > 0 {
		p.setVerbatim(bound, values)
	}
	return nil
}

func (p *parser) setVerbatim(bound []int, values []record.Value) {
	verbatim := p.splitter.Verbatim()
	p.hasVerbatim = len(verbatim) > 0
	for k, cell := range bound {
		v := &values[k]
		v.Verbatim = v.Verbatim[:0]
		if text := cellAt(verbatim, cell); text != nil {
			v.Verbatim = append(v.Verbatim, text)
		}
	}
}

// cellAt returns nil for a position that the row does not have.
func cellAt(cells [][]byte, position int) []byte {
	if uint(position) >= uint(len(cells)) {
		return nil
	}
	return cells[position]
}

// parseGroup gives each key one cell per row. It is empty where a row's file lacks the column.
func (p *parser) parseGroup(rows []rowfile.Row, values []record.Value) error {
	first := &p.schema.tables[rows[0].File]
	notation := first.notation
	for k := range values {
		v := &values[k]
		*v = record.Value{Bytes: v.Bytes[:0], Verbatim: v.Verbatim[:0]}
	}
	for i := range rows {
		row := &rows[i]
		t := &p.schema.tables[row.File]
		cells, err := p.splitter.Split(t.Table, row.Data, row.Offset)
		if err != nil {
			return t.inRow(err, row)
		}
		if by := p.groupBy[t.order][0]; len(cells[by]) == 0 {
			return t.inRow(noGroup(by), row)
		}
		if t.Decimal != first.Decimal {
			notation = record.NewNotation(record.Either, p.schema.options.Missing)
		}
		for k, cell := range p.bound[t.order] {
			v := &values[k]
			if uint(cell) < uint(len(cells)) {
				v.Kind = record.Text
			}
			v.Notation = notation
			appendCell(v, cellAt(cells, cell), cellAt(p.splitter.Verbatim(), cell))
		}
	}
	return nil
}

// appendCell starts Verbatim at the first cell that needs it. verbatim is nil if it would equal trimmed.
func appendCell(v *record.Value, trimmed, verbatim []byte) {
	switch {
	case verbatim != nil:
		v.Verbatim = append(v.Verbatim, v.Bytes[len(v.Verbatim):]...)
		v.Verbatim = append(v.Verbatim, verbatim)
	case len(v.Verbatim) > 0:
		v.Verbatim = append(v.Verbatim, trimmed)
	}
	v.Bytes = append(v.Bytes, trimmed)
}

func noGroup(cell int) *fault.Error {
	return fault.Content("missing_value", "expected a value of csv.group_by, found an empty cell").
		WithHint("fill in the cell on every row of a group").At(fault.Place{Column: int64(cell + 1)})
}

// Entries implements rowfile.Parser.
func (p *parser) Entries(rows []rowfile.Row) ([]record.Entry, error) {
	keys := p.schema.keys
	if p.everyColumn == nil {
		every, err := p.schema.newParser(keys, nil)
		if err != nil {
			return nil, err
		}
		p.everyColumn = every
	}
	values := make([]record.Value, len(keys))
	if err := p.everyColumn.Parse(rows, values); err != nil {
		return nil, err
	}
	entries := make([]record.Entry, 0, len(keys))
	for k, key := range keys {
		if values[k].Kind != record.Missing {
			entries = append(entries, record.Entry{Key: key, Value: values[k]})
		}
	}
	return entries, nil
}
