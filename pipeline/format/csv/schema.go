package csv

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/rowfile"
	"batchwell/pipeline/source/csvtext"
	"batchwell/pipeline/spec"
)

// csvSchema is the columns of all of a dataset's files. They are numbered as in
// the model file, then as they first appear in the others.
type csvSchema struct {
	dataset *rowfile.Dataset
	// assembly is filled in as the schema is made.
	assembly rowfile.Assembly
	files    []csvFile
	// model is the first file with a header or else with rows, and nil if all are empty.
	model *csvFile
	names *csvNames
	// orders holds each distinct arrangement of columns.
	orders []csvOrder
	// guessed is true if nothing shows that the header is not a record.
	guessed bool
	// mixedCells reads a group whose files differ in their decimal marks.
	mixedCells *csvtext.Cells
	// groupCells has, for each order, the position of the group_by cell.
	groupCells []int
}

type csvFile struct {
	*csvtext.Table
	path  string
	cells *csvtext.Cells
	order int
}

// csvOrder has the dataset's column for each cell of a row.
type csvOrder []int

func newCSVSchema(d *rowfile.Dataset) (*csvSchema, error) {
	s := &csvSchema{dataset: d, files: make([]csvFile, len(d.Files)), names: newCSVNames(nil)}
	cells := map[csvtext.Decimal]*csvtext.Cells{}
	s.mixedCells = csvtext.NewCells(csvtext.Either, d.Options.CSV.Missing)
	for i, f := range d.Files {
		table, ok := f.Parsed.(*csvtext.Table)
		if !ok || table.Width == 0 {
			continue
		}
		if cells[table.Decimal] == nil {
			cells[table.Decimal] = csvtext.NewCells(table.Decimal, d.Options.CSV.Missing)
		}
		s.files[i] = csvFile{Table: table, path: f.Info.Path, cells: cells[table.Decimal]}
		if s.model == nil || s.model.Header == nil && table.Header != nil && !table.Guessed {
			s.model = &s.files[i]
		}
	}
	if s.model == nil {
		return s, nil
	}
	if err := s.arrange(); err != nil {
		return nil, err
	}
	return s, s.rename(d.Options.CSV.Columns)
}

// columnNames has "" for a column with no name.
func (f *csvFile) columnNames() []string {
	names := make([]string, f.Columns)
	copy(names, f.Header)
	return names
}

// arrange matches each file's columns with the model's.
func (s *csvSchema) arrange() error {
	const unclear = "starts with %s, which may be a header or a record"
	s.names, s.guessed = newCSVNames(s.model.columnNames()), s.model.Guessed
	known, warned := map[string]int{}, false
	for i := range s.files {
		f := &s.files[i]
		if f.Table == nil {
			continue
		}
		names := f.columnNames()
		if f.Header == nil {
			if s.sharesNames(f.FirstRow) {
				return s.unlikeModel(f, unclear, fault.List(f.FirstRow))
			}
			if f.Columns > s.model.Width || s.model.Columns > f.Width {
				return s.unlikeModel(f, "has no header and %d columns", f.Columns)
			}
			if names = append(s.model.columnNames(), names[min(len(names), s.model.Columns):]...); s.model.Header != nil && !warned {
				s.warn("%s has no header, so its columns are taken to be in the order of %s", f.path, s.model.path)
				warned = true
			}
		} else if f != s.model {
			if f.Guessed && !s.sharesNames(f.Header) {
				return s.unlikeModel(f, unclear, fault.List(f.Header))
			}
			s.guessed = false
		}
		signature := strings.Join(names, "\x00")
		order, ok := known[signature]
		if !ok {
			order, known[signature] = len(s.orders), len(s.orders)
			s.orders = append(s.orders, s.names.place(names))
		}
		f.order = order
	}
	return nil
}

// sharesNames reports whether most of a row's cells are names in the model's header.
func (s *csvSchema) sharesNames(row []string) bool {
	shared := 0
	for _, name := range row {
		if found := s.names.find(name); name != "" && len(found) > 0 && found[0] < s.model.Columns {
			shared++
		}
	}
	return 2*shared > min(len(row), s.model.Columns)
}

func (s *csvSchema) unlikeModel(f *csvFile, format string, args ...any) error {
	has := fmt.Sprintf("%d columns and no header", s.model.Columns)
	if s.model.Header != nil {
		has = "the header " + fault.List(s.model.Header)
	}
	return fault.New(fault.BadData, "tables_differ", "the file %s, but %s has %s", fmt.Sprintf(format, args...), fault.Quote(s.model.path), has).
		WithHint(`set csv.header to true or false, or narrow "files" to the parts of one table`).At(fault.Place{File: f.path})
}

// rename applies csv.columns.
func (s *csvSchema) rename(stated []string) error {
	if stated == nil {
		return nil
	}
	at := fault.Place{File: s.model.path, Line: s.model.HeaderLine}
	if len(stated) < s.model.Columns || len(stated) > s.model.Width {
		return fault.New(fault.BadData, "wrong_cell_count", "csv.columns has %d names, but the table has %d columns", len(stated), s.model.Columns).
			WithHint("name every column, in order; features then pick those they need").At(at)
	}
	for i, name := range stated {
		if found := s.names.find(name); name != "" && len(found) == 1 && found[0] != i && found[0] < s.model.Columns {
			return fault.New(fault.BadData, "tables_differ", "csv.columns has %s as column %d, but the header has it as column %d", fault.Quote(name), i, found[0]).
				WithHint("csv.columns renames the columns in order: follow the header's order, or remove csv.columns").At(at)
		}
	}
	s.names = newCSVNames(slices.Concat(stated, s.names.list[min(len(stated), len(s.names.list)):]))
	return nil
}

// keys names each column, or numbers it if it has no name of its own.
func (s *csvSchema) keys() []spec.Key {
	keys, warned := make([]spec.Key, len(s.names.list)), false
	for column, name := range s.names.list {
		if keys[column] = spec.Named(name); name == "" || len(s.names.find(name)) > 1 {
			if keys[column] = spec.Numbered(column); name != "" && !warned {
				s.warn("several columns are named %s, so they go by their numbers", fault.Quote(name))
				warned = true
			}
		}
	}
	return keys
}

func (s *csvSchema) warn(format string, args ...any) {
	s.assembly.Warnings = append(s.assembly.Warnings, fmt.Sprintf(format, args...))
}

// column returns the dataset's column for a key, or -1 if there is none.
func (s *csvSchema) column(key spec.Key) (int, error) {
	if key.ByNumber {
		if key.Column >= len(s.names.list) && (s.model == nil || key.Column >= s.model.Width) {
			return -1, nil
		}
		return key.Column, nil
	}
	switch found := s.names.find(key.Name); len(found) {
	case 0:
		return -1, nil
	case 1:
		return found[0], nil
	default:
		return 0, fault.New(fault.BadData, "duplicate_column", "columns %d and %d are both named %s", found[0], found[1], key).
			WithHint(`give the column's number in place of its name, or rename the columns with csv.columns`).
			At(fault.Place{File: s.model.path, Line: s.model.HeaderLine})
	}
}

// cellOf returns a column's position in rows of this order, or -1. A column
// given by number or renamed is found by position where its name is not.
func (s *csvSchema) cellOf(order csvOrder, column int, byNumber bool) int {
	if column < 0 || column < len(order) && order[column] == column {
		return column
	}
	cell := slices.Index(order, column)
	positional := byNumber || column < len(s.dataset.Options.CSV.Columns)
	if cell < 0 && positional && (column >= len(order) || order[column] >= s.model.Columns) {
		return column
	}
	return cell
}

func (s *csvSchema) unknownColumn(key spec.Key) *fault.Error {
	m := s.model
	err := m.namedElsewhere(key)
	switch {
	case key.ByNumber:
		err = fault.New(fault.BadData, "missing_key", "the table has no %s: its columns are numbered from 0 to %d", key, len(s.names.list)-1).
			WithHint("use one of those numbers; if the table has more columns, set csv.delimiter")
	case holdsName(m.FirstRow, key):
		err = fault.New(fault.BadData, "header_unclear", "the table's first row holds %s, but looks more like a record than a header", key).
			WithHint("set csv.header to true if it is the header")
	case err != nil && s.dataset.Options.CSV.Columns == nil:
		return err
	case m.Header == nil && s.dataset.Options.CSV.Columns == nil:
		err = fault.New(fault.BadData, "missing_key", "the table has no column %s: it was read as %d columns with no header", key, m.Columns).
			WithHint("use column numbers from 0, or name the columns with csv.columns; if there is a header, set csv.header to true, " +
				"and csv.skip_rows to the number of lines above it")
	default:
		if err = format.UnknownKey(key, s.names.list, "the table"); m.Header != nil {
			err.Hint += "; if line " + strconv.FormatInt(m.HeaderLine, 10) + " is not the header, set csv.skip_rows or csv.header"
		}
	}
	return err.At(fault.Place{File: m.path, Line: m.HeaderLine})
}
