package csv

import (
	"context"
	"slices"
	"time"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/record"
	"batchwell/pipeline/rowfile"
	"batchwell/pipeline/source/csvtext"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/storage"
)

// lineTimeout bounds the read that finds a line number for a message.
const lineTimeout = 10 * time.Second

type csvParser struct {
	*csvSchema
	splitter csvtext.Splitter
	// bound has, for each order, each key's position in a row, or -1.
	bound [][]int
	// all is bound to every column, once entries needs it.
	all *csvParser
}

func (s *csvSchema) newParser(keys []spec.Key, optional []bool) (rowfile.Parser, error) {
	if err := s.checkGuess(keys); err != nil {
		return nil, err
	}
	return s.bind(keys, optional)
}

// checkGuess keeps a record from being lost as a header. A spec that names a
// column has settled that there is one.
func (s *csvSchema) checkGuess(keys []spec.Key) error {
	settles := func(key spec.Key) bool {
		return !key.ByNumber && len(s.names.find(key.Name)) > 0 || slices.Contains(s.assembly.Schema.Keys(), key)
	}
	if !s.guessed || len(keys) == 0 || slices.ContainsFunc(keys, settles) {
		return nil
	}
	for _, key := range keys {
		if err := s.model.namedElsewhere(key); err != nil {
			return err
		}
	}
	return fault.New(fault.BadData, "header_unclear", "the table's first row may be a header or a record, and the spec names none of its cells: %s", fault.List(s.model.Header)).
		WithHint("set csv.header to true or false").At(fault.Place{File: s.model.path, Line: s.model.HeaderLine})
}

func (s *csvSchema) bind(keys []spec.Key, optional []bool) (*csvParser, error) {
	p := &csvParser{csvSchema: s, bound: make([][]int, len(s.orders))}
	for k, key := range keys {
		column, err := s.column(key)
		if err != nil {
			return nil, err
		}
		if column < 0 && s.model != nil && (optional == nil || !optional[k]) {
			return nil, s.unknownColumn(key)
		}
		for i, order := range s.orders {
			p.bound[i] = append(p.bound[i], s.cellOf(order, column, key.ByNumber))
		}
	}
	return p, nil
}

func (p *csvParser) Parse(rows []rowfile.Row, values []record.Value) error {
	if p.groupCells != nil {
		return p.parseGroup(rows, values)
	}
	r := &rows[0]
	f := &p.files[r.File]
	cells, err := p.splitter.Split(f.Table, r.Data, r.Offset)
	if err != nil {
		return p.inRow(err, r)
	}
	bound := p.bound[f.order]
	values = values[:len(bound)]
	for k, cell := range bound {
		v := &values[k]
		if uint(cell) >= uint(len(cells)) {
			v.Kind = record.Missing
			continue
		}
		if v.Kind != record.Text || v.Notation != f.cells || len(v.Bytes) != 1 {
			v.Kind, v.Notation, v.Bytes = record.Text, f.cells, append(v.Bytes[:0], nil)
		}
		v.Bytes[0] = cells[cell]
	}
	return nil
}

func (p *csvParser) Entries(rows []rowfile.Row) ([]record.Entry, error) {
	keys := p.assembly.Schema.Keys()
	if p.all == nil {
		all, err := p.bind(keys, nil)
		if err != nil {
			return nil, err
		}
		p.all = all
	}
	values := make([]record.Value, len(keys))
	if err := p.all.Parse(rows, values); err != nil {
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

func (p *csvParser) Place(at fault.Place, rows []rowfile.Row, key int) fault.Place {
	r := &rows[0]
	f := &p.files[r.File]
	if at.Line = p.lineOf(r); key < 0 || p.bound[f.order][key] < 0 {
		return at
	}
	cell := p.bound[f.order][key]
	if at.Column = int64(cell + 1); at.Line > 0 {
		_, lines := f.Locate(r.Data, cell)
		at.Line += lines
	}
	return at
}

// inRow places an error whose line counts from the row's first.
func (s *csvSchema) inRow(err *fault.Error, r *rowfile.Row) *fault.Error {
	line := s.lineOf(r)
	if err = csvtext.OnLine(err, line); line == 0 {
		err.Line = 0
	}
	return err.At(fault.Place{File: s.files[r.File].path, Offset: new(r.Offset)})
}

// lineOf returns 0 if the file can no longer be read: the offset must do then.
func (s *csvSchema) lineOf(r *rowfile.Row) int64 {
	table := s.files[r.File].Table
	mark := table.MarkBefore(r.Offset)
	if mark.Offset == r.Offset {
		return mark.Line
	}
	ctx, cancel := context.WithTimeout(context.Background(), lineTimeout)
	defer cancel()
	between := make([]byte, r.Offset-mark.Offset)
	if s.dataset.Files[r.File].Content.Read(ctx, storage.Range{Offset: mark.Offset, Dst: between}) != nil {
		return 0
	}
	return mark.Line + table.CountLines(between)
}
