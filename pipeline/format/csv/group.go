package csv

import (
	"context"

	"github.com/zeebo/xxh3"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/record"
	"batchwell/pipeline/rowfile"
	"batchwell/pipeline/source/csvtext"
	"batchwell/pipeline/spec"
)

const (
	// Groups are charged to the index budget in steps, at about what a map entry takes.
	groupStep  = 1 << 10
	groupBytes = 64
	numberSize = 8
)

// group makes one record of all rows with the same value of csv.group_by.
func (s *csvSchema) group(ctx context.Context) error {
	d := s.dataset
	if err := s.bindGroup(*d.Options.CSV.GroupBy); err != nil {
		return err
	}
	listSize := numberSize * d.Rows()
	if err := d.Memory.Charge("the groups of csv.group_by", 2*listSize); err != nil {
		return err
	}
	groupOf, count, err := s.numberGroups(ctx)
	if err != nil {
		return err
	}
	if err := d.Memory.Charge("the groups of csv.group_by", numberSize*(count+2)); err != nil {
		return err
	}
	s.assembly.Groups = gatherRows(groupOf, count)
	d.Memory.Refund(listSize)
	return nil
}

func (s *csvSchema) bindGroup(key spec.Key) error {
	keys := []spec.Key{key}
	if err := s.checkGuess(keys); err != nil {
		return err
	}
	p, err := s.bind(keys, nil)
	if err != nil {
		e := *fault.From(err)
		e.Detail = "csv.group_by: " + e.Detail
		return e.WithHint("set csv.group_by to a column's name, or its number from 0")
	}
	s.groupCells = make([]int, len(s.orders))
	for i := range s.files {
		if f := &s.files[i]; f.Table != nil {
			if s.groupCells[f.order] = p.bound[f.order][0]; s.groupCells[f.order] < 0 || s.groupCells[f.order] >= f.Width {
				return fault.New(fault.BadData, "missing_key", "csv.group_by: this file has no %s", key).
					WithHint(`group by a column that every file has, or leave this file out of "files"`).At(fault.Place{File: f.path, Line: f.HeaderLine})
			}
		}
	}
	return nil
}

// numberGroups numbers the groups as they first appear and returns each row's.
func (s *csvSchema) numberGroups(ctx context.Context) (groupOf []int64, count int64, err error) {
	d := s.dataset
	groupOf = make([]int64, d.Rows())
	known, reserved := map[xxh3.Uint128]int64{}, int64(0)
	defer func() { d.Memory.Refund(reserved) }()
	var splitter csvtext.Splitter
	err = d.EachRow(ctx, func(number int64, r rowfile.Row) error {
		f := &s.files[r.File]
		var value []byte
		// A bad row stays with its group if it can, so that no record is served without it.
		if cells, err := splitter.Split(f.Table, r.Data, r.Offset); err == nil {
			value = cells[s.groupCells[f.order]]
		} else {
			value, _ = f.Locate(r.Data, s.groupCells[f.order])
		}
		key := xxh3.Hash128(value)
		group, ok := known[key]
		if !ok || len(value) == 0 {
			if count%groupStep == 0 {
				if err := d.Memory.Charge("the groups of csv.group_by", groupStep*groupBytes); err != nil {
					return err
				}
				reserved += groupStep * groupBytes
			}
			group, known[key] = count, count
			count++
		}
		groupOf[number] = group
		return nil
	})
	return groupOf, count, err
}

// gatherRows sorts rows by group, keeping their order within each.
func gatherRows(groupOf []int64, count int64) *rowfile.Groups {
	// starts[g+1] begins as group g's start, and is its end once the rows are placed.
	starts, rows := make([]int64, count+2), make([]int64, len(groupOf))
	for _, group := range groupOf {
		starts[group+2]++
	}
	for i := 2; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	for number, group := range groupOf {
		rows[starts[group+1]] = int64(number)
		starts[group+1]++
	}
	return &rowfile.Groups{Starts: starts[:count+1], Rows: rows}
}

// parseGroup gives each key one cell per row. It is empty where a row's file lacks the column.
func (p *csvParser) parseGroup(rows []rowfile.Row, values []record.Value) error {
	reading := p.files[rows[0].File].cells
	for k := range values {
		values[k].Kind, values[k].Bytes = record.Missing, values[k].Bytes[:0]
	}
	for i := range rows {
		r := &rows[i]
		f := &p.files[r.File]
		cells, err := p.splitter.Split(f.Table, r.Data, r.Offset)
		if err != nil {
			return p.inRow(err, r)
		}
		if by := p.groupCells[f.order]; len(cells[by]) == 0 {
			return p.inRow(fault.Content("missing_value", "expected a value of csv.group_by, found an empty cell").
				WithHint("fill in the cell on every row of a group").At(fault.Place{Column: int64(by + 1)}), r)
		}
		if f.cells != reading {
			reading = p.mixedCells
		}
		for k, cell := range p.bound[f.order] {
			v := &values[k]
			var text []byte
			if uint(cell) < uint(len(cells)) {
				v.Kind, text = record.Text, cells[cell]
			}
			v.Notation, v.Bytes = reading, append(v.Bytes, text)
		}
	}
	return nil
}
