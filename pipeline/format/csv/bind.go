package csv

import (
	"fmt"
	"slices"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/spec"
)

// binding has, for each of a schema's orders, each key's position in a row, or -1.
type binding [][]int

// bind finds the keys' cells. The files and the csv options alone say which row is the
// header: keys that suggest another reading are refused, and never change the records.
func (s *schema) bind(keys []spec.Key, optional []bool) (binding, error) {
	if s.model == nil {
		return nil, nil
	}
	if s.guessed && len(keys) > 0 && !slices.ContainsFunc(keys, s.isInHeader) {
		return nil, s.unconfirmedHeader(keys)
	}
	bound := make(binding, len(s.orders))
	for k, key := range keys {
		column, err := s.column(key)
		if err != nil {
			return nil, err
		}
		isOptional := optional != nil && optional[k]
		if column < 0 && (!isOptional || s.model.firstRowHolds(key)) {
			return nil, s.unknownColumn(key)
		}
		for i, order := range s.orders {
			bound[i] = append(bound[i], s.cellOf(order, column, key.ByNumber))
		}
	}
	return bound, nil
}

// isInHeader reports whether whoever wrote the key has taken the first row as names.
func (s *schema) isInHeader(key spec.Key) bool {
	return s.names.has(key) || key.ByNumber && key.Column < len(s.keys) && s.keys[key.Column] == key
}

// column returns the dataset's column for a key, or -1 if there is none.
func (s *schema) column(key spec.Key) (int, error) {
	if key.ByNumber {
		if key.Column >= max(len(s.names.list), s.model.Width) {
			return -1, nil
		}
		return key.Column, nil
	}
	found := s.names.find(key.Name)
	switch len(found) {
	case 0:
		return -1, nil
	case 1:
		return found[0], nil
	}
	return 0, fault.New(fault.BadData, "duplicate_column", "columns %d and %d are both named %s",
		found[0], found[1], key).
		WithHint(`give the column's number in place of its name, or rename the columns with csv.columns`).
		At(s.model.headerPlace())
}

// cellOf returns a column's position in rows of this order, or -1. A column
// given by number or renamed is found by position where its name is not.
func (s *schema) cellOf(order columnOrder, column int, byNumber bool) int {
	if column < 0 || column < len(order) && order[column] == column {
		return column
	}
	cell := slices.Index(order, column)
	positional := byNumber || column < len(s.options.Columns)
	if cell < 0 && positional && (column >= len(order) || order[column] >= s.model.Columns) {
		return column
	}
	return cell
}

// unconfirmedHeader keeps a record from being lost as a header.
func (s *schema) unconfirmedHeader(keys []spec.Key) *fault.Error {
	for _, key := range keys {
		if err := s.model.namedElsewhere(key); err != nil {
			return err
		}
	}
	return fault.New(fault.BadData, "header_unclear",
		"the table's first row may be a header or a record, and the spec names none of its cells: %s",
		fault.List(s.model.Header)).
		WithHint("set csv.header to true or false").At(s.model.headerPlace())
}

func (s *schema) unknownColumn(key spec.Key) *fault.Error {
	model := s.model
	hasOwnNames := s.options.Columns == nil
	err := model.namedElsewhere(key)
	switch {
	case key.ByNumber:
		err = fault.New(fault.BadData, "missing_key", "the table has no %s: its columns are numbered from 0 to %d",
			key, len(s.names.list)-1).
			WithHint("use one of those numbers; if the table has more columns, set csv.delimiter")
	case model.firstRowHolds(key):
		err = fault.New(fault.BadData, "header_unclear",
			"the table's first row holds %s, but looks more like a record than a header", key).
			WithHint("set csv.header to true if it is the header")
	case err != nil && hasOwnNames:
		return err
	case model.Header == nil && hasOwnNames:
		err = fault.New(fault.BadData, "missing_key",
			"the table has no column %s: it was read as %d columns with no header", key, model.Columns).
			WithHint("use column numbers from 0, or name the columns with csv.columns; if there is a header, " +
				"set csv.header to true, and csv.skip_rows to the number of lines above it")
	default:
		err = format.UnknownKey(key, s.names.list, "the table")
		if model.Header != nil {
			err.Hint += fmt.Sprintf("; if line %d is not the header, set csv.skip_rows or csv.header", model.HeaderLine)
		}
	}
	return err.At(model.headerPlace())
}

func (t *table) firstRowHolds(key spec.Key) bool { return newColumnNames(t.FirstRow).has(key) }

// namedElsewhere is the error for a key that another of the file's first rows holds, or nil.
func (t *table) namedElsewhere(key spec.Key) *fault.Error {
	for _, row := range t.OtherHeaders {
		if row.Line != t.HeaderLine && newColumnNames(row.Names).has(key) {
			return fault.New(fault.BadData, "header_unclear",
				"the table has no column %s, but line %d holds that name: %s", key, row.Line, fault.List(row.Names)).
				WithHint("if that line is the header, set csv.skip_rows to %d", row.Line-1).
				At(fault.Place{File: t.path(), Line: row.Line})
		}
	}
	return nil
}
