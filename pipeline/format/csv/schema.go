package csv

import (
	"fmt"
	"slices"
	"strings"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format/csv/csvtext"
	"batchwell/pipeline/record"
	"batchwell/pipeline/rowfile"
	"batchwell/pipeline/spec"
)

// schema is the columns of all of a dataset's files. They are numbered as in
// the model table, then as they first appear in the others.
type schema struct {
	options spec.CSV
	// tables has one for each file. That of an empty file has no csvtext.Table.
	tables []table
	// model is the first table with a header or else with rows, and nil if all are empty.
	model *table
	names *columnNames
	// keys names each column, or numbers it if it has no name of its own.
	keys []spec.Key
	// orders holds each distinct arrangement of columns.
	orders []columnOrder
	// guessed is true if nothing shows that the header is not a record.
	guessed  bool
	warnings []string
}

// table is one file of a schema.
type table struct {
	*csvtext.Table
	file     *rowfile.File
	notation record.Notation
	// order is a position in the schema's orders.
	order int
}

// columnOrder has the dataset's column for each cell of a row.
type columnOrder []int

func newSchema(d *rowfile.Dataset) (*schema, error) {
	s := &schema{options: d.Options.CSV, tables: make([]table, len(d.Files)), names: newColumnNames(nil)}
	for i, f := range d.Files {
		layout, ok := f.Parsed.(*csvtext.Table)
		if !ok || layout.Width == 0 {
			continue
		}
		s.tables[i] = table{Table: layout, file: f, notation: record.NewNotation(layout.Decimal, s.options.Missing)}
		if s.model == nil || s.model.Header == nil && layout.Header != nil && !layout.Guessed {
			s.model = &s.tables[i]
		}
	}
	if s.model == nil {
		return s, nil
	}
	if err := s.arrange(); err != nil {
		return nil, err
	}
	if err := s.rename(s.options.Columns); err != nil {
		return nil, err
	}
	s.makeKeys()
	return s, nil
}

func (t *table) path() string { return t.file.Info.Path }

func (t *table) headerPlace() fault.Place { return fault.Place{File: t.path(), Line: t.HeaderLine} }

// headerNames has "" for a column with no name.
func (t *table) headerNames() []string {
	names := make([]string, t.Columns)
	copy(names, t.Header)
	return names
}

// arrange matches each table's columns with the model's.
func (s *schema) arrange() error {
	s.names = newColumnNames(s.model.headerNames())
	s.guessed = s.model.Guessed
	known := map[string]int{}
	for i := range s.tables {
		t := &s.tables[i]
		if t.Table == nil {
			continue
		}
		names, err := s.namesIn(t)
		if err != nil {
			return err
		}
		if t.Header != nil && t != s.model {
			s.guessed = false
		}
		if t.Header == nil && s.model.Header != nil && len(s.warnings) == 0 {
			s.warn("%s has no header, so its columns are taken to be in the order of %s", t.path(), s.model.path())
		}
		signature := strings.Join(names, "\x00")
		if _, ok := known[signature]; !ok {
			known[signature] = len(s.orders)
			s.orders = append(s.orders, s.names.place(names))
		}
		t.order = known[signature]
	}
	return nil
}

// namesIn returns a table's column names, which are the model's if it has no header.
func (s *schema) namesIn(t *table) ([]string, error) {
	const unclear = "starts with %s, which may be a header or a record"
	names := t.headerNames()
	switch {
	case t.Guessed && t != s.model && !s.sharesNames(t.Header):
		return nil, s.unlikeModel(t, fmt.Sprintf(unclear, fault.List(t.Header)))
	case t.Header != nil:
		return names, nil
	case s.sharesNames(t.FirstRow):
		return nil, s.unlikeModel(t, fmt.Sprintf(unclear, fault.List(t.FirstRow)))
	case t.Columns > s.model.Width || s.model.Columns > t.Width:
		return nil, s.unlikeModel(t, fmt.Sprintf("has no header and %d columns", t.Columns))
	}
	return append(s.model.headerNames(), names[min(len(names), s.model.Columns):]...), nil
}

// sharesNames reports whether most of a row's cells are names in the model's header.
func (s *schema) sharesNames(row []string) bool {
	shared := 0
	for _, name := range row {
		found := s.names.find(name)
		if name != "" && len(found) > 0 && found[0] < s.model.Columns {
			shared++
		}
	}
	return 2*shared > min(len(row), s.model.Columns)
}

func (s *schema) unlikeModel(t *table, difference string) error {
	has := fmt.Sprintf("%d columns and no header", s.model.Columns)
	if s.model.Header != nil {
		has = "the header " + fault.List(s.model.Header)
	}
	return fault.New(fault.BadData, "tables_differ", "the file %s, but %s has %s",
		difference, fault.Quote(s.model.path()), has).
		WithHint(`set csv.header to true or false, or narrow "files" to the parts of one table`).
		At(fault.Place{File: t.path()})
}

// rename applies csv.columns.
func (s *schema) rename(stated []string) error {
	if stated == nil {
		return nil
	}
	model := s.model
	if len(stated) < model.Columns || len(stated) > model.Width {
		return fault.New(fault.BadData, "wrong_cell_count", "csv.columns has %d names, but the table has %d columns",
			len(stated), model.Columns).
			WithHint("name every column, in order; features then pick those they need").At(model.headerPlace())
	}
	for i, name := range stated {
		found := s.names.find(name)
		if name != "" && len(found) == 1 && found[0] != i && found[0] < model.Columns {
			return fault.New(fault.BadData, "tables_differ",
				"csv.columns has %s as column %d, but the header has it as column %d", fault.Quote(name), i, found[0]).
				WithHint("csv.columns renames the columns in order: follow the header's order, or remove csv.columns").
				At(model.headerPlace())
		}
	}
	unnamed := s.names.list[min(len(stated), len(s.names.list)):]
	s.names = newColumnNames(slices.Concat(stated, unnamed))
	return nil
}

func (s *schema) makeKeys() {
	warned := false
	for column, name := range s.names.list {
		if name != "" && len(s.names.find(name)) == 1 {
			s.keys = append(s.keys, spec.Named(name))
			continue
		}
		s.keys = append(s.keys, spec.Numbered(column))
		if name != "" && !warned {
			s.warn("several columns are named %s, so they go by their numbers", fault.Quote(name))
			warned = true
		}
	}
}

// misread gives the upgrade step of the first table that has one.
func (s *schema) misread() string {
	for _, t := range s.tables {
		if t.Table != nil && t.Misread != "" {
			return t.path() + ": " + t.Misread
		}
	}
	return ""
}

func (s *schema) warn(format string, args ...any) {
	s.warnings = append(s.warnings, fmt.Sprintf(format, args...))
}
