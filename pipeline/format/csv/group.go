package csv

import (
	"context"

	"github.com/zeebo/xxh3"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format/csv/csvtext"
	"batchwell/pipeline/rowfile"
	"batchwell/pipeline/spec"
)

const (
	groupsUse = "the groups of csv.group_by"
	// Groups are charged in steps, at about what a map entry takes.
	groupStep  = 1 << 10
	groupBytes = 64
	numberSize = 8
)

// group makes one record of all rows with the same value of csv.group_by.
func (s *schema) group(ctx context.Context, d *rowfile.Dataset) (*rowfile.Groups, error) {
	by, err := s.bindGroup()
	if err != nil {
		return nil, err
	}
	listSize := numberSize * d.Rows()
	if err := d.Memory.Charge(groupsUse, 2*listSize); err != nil {
		return nil, err
	}
	defer d.Memory.Refund(listSize)
	groupOf, count, err := s.numberGroups(ctx, d, by)
	if err != nil {
		return nil, err
	}
	if err := d.Memory.Charge(groupsUse, numberSize*(count+2)); err != nil {
		return nil, err
	}
	return gatherRows(groupOf, count), nil
}

// bindGroup finds the column of csv.group_by, which every table must have.
func (s *schema) bindGroup() (binding, error) {
	key := *s.options.GroupBy
	by, err := s.bind([]spec.Key{key}, nil)
	if err != nil {
		refusal := *fault.From(err)
		if refusal.Code == "header_unclear" {
			return nil, err
		}
		refusal.Detail = "csv.group_by: " + refusal.Detail
		return nil, refusal.WithHint("set csv.group_by to a column's name, or its number from 0")
	}
	for _, t := range s.tables {
		if t.Table != nil && uint(by[t.order][0]) >= uint(t.Width) {
			return nil, fault.New(fault.BadData, "missing_key", "csv.group_by: this file has no %s", key).
				WithHint(`group by a column that every file has, or leave this file out of "files"`).At(t.headerPlace())
		}
	}
	return by, nil
}

// numberGroups numbers the groups as they first appear and returns each row's.
func (s *schema) numberGroups(ctx context.Context, d *rowfile.Dataset, by binding) ([]int64, int64, error) {
	scratch := d.Keep.NewAccount()
	defer scratch.Close()
	groupOf := make([]int64, d.Rows())
	known := map[xxh3.Uint128]int64{}
	var count int64
	var splitter csvtext.Splitter
	err := d.EachRow(ctx, func(number int64, row rowfile.Row) error {
		t := &s.tables[row.File]
		value := t.groupValue(&splitter, row, by[t.order][0])
		key := xxh3.Hash128(value)
		if group, ok := known[key]; ok && len(value) > 0 {
			groupOf[number] = group
			return nil
		}
		known[key] = count
		groupOf[number] = count
		count++
		if count%groupStep != 1 {
			return nil
		}
		return scratch.Charge(groupsUse, groupStep*groupBytes)
	})
	return groupOf, count, err
}

// groupValue keeps a bad row with its group if it can, so that no record is served without it.
func (t *table) groupValue(splitter *csvtext.Splitter, row rowfile.Row, cell int) []byte {
	cells, err := splitter.Split(t.Table, row.Data, row.Offset)
	if err != nil {
		value, _ := t.Locate(row.Data, cell)
		return value
	}
	return cells[cell]
}

// gatherRows sorts rows by group, keeping their order within each.
func gatherRows(groupOf []int64, count int64) *rowfile.Groups {
	// starts[g+1] begins as group g's start, and is its end once the rows are placed.
	starts := make([]int64, count+2)
	rows := make([]int64, len(groupOf))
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
