package feature

import (
	"context"
	"maps"
	"slices"
	"strings"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

// fields is one record.
type fields map[string]record.Value

// memorySource has as much of a record.Source as features use. Record n is always loaded at index n.
type memorySource struct {
	record.Source
	schema  record.Schema
	records []fields
	// changed is what Verify returns.
	changed error
}

func (s *memorySource) Schema() record.Schema { return s.schema }

func (s *memorySource) Origin(number int64) (record.Digest, int64) { return record.Digest{}, number }

func (s *memorySource) Verify(context.Context, int64) error { return s.changed }

func (s *memorySource) NewReader(keys []spec.Key, _ []bool) (record.Reader, error) {
	return memoryReader{s, keys}, nil
}

type memoryReader struct {
	*memorySource
	keys []spec.Key
}

func (r memoryReader) Load(context.Context, []int64, memory.Allocator) error { return nil }

func (r memoryReader) Parse(i int) (values []record.Value, _ error) {
	for _, key := range r.keys {
		values = append(values, r.records[i][key.Name])
	}
	return values, nil
}

func (r memoryReader) Entries(i int) (entries []record.Entry, _ error) {
	for _, name := range slices.Sorted(maps.Keys(r.records[i])) {
		entries = append(entries, record.Entry{Key: spec.Named(name), Value: r.records[i][name]})
	}
	return entries, nil
}

func (r memoryReader) Place(i int) fault.Place { return fault.Place{Record: new(int64(i))} }

func (r memoryReader) PlaceOf(i, _, element int) fault.Place {
	return fault.Place{Record: new(int64(i)), Line: int64(element + 1)}
}

func typed(records ...fields) *memorySource { return &memorySource{records: records} }

// column is a table with a record for each of these cells, under the key "v".
func column(cells ...string) *memorySource {
	table := &memorySource{schema: record.Schema{Table: true}}
	for _, cell := range cells {
		table.records = append(table.records, fields{"v": cellsOf(cell)})
	}
	return table
}

func groups(records ...fields) *memorySource {
	return &memorySource{schema: record.Schema{Table: true, GroupBy: new(spec.Named("id"))}, records: records}
}

func stringsOf(elements ...string) record.Value {
	v := record.Value{Kind: record.Bytes}
	for _, element := range elements {
		v.Bytes = append(v.Bytes, []byte(element))
	}
	return v
}

func cellsOf(cells ...string) record.Value {
	v := stringsOf(cells...)
	v.Kind = record.Text
	v.Notation = record.Plain
	return v
}

// rowsOf gives a group's cells, written with commas between them.
func rowsOf(cells string) record.Value { return cellsOf(strings.Split(cells, ",")...) }

func intsOf(elements ...int64) record.Value {
	return record.Value{Kind: record.Numbers, DType: tensor.Int64, Data: tensor.BytesOf(elements)}
}

func floatsOf(elements ...float32) record.Value {
	return record.Value{Kind: record.Numbers, DType: tensor.Float32, Data: tensor.BytesOf(elements)}
}

func nestedAs(v record.Value, offsets ...[]int) record.Value {
	v.Offsets = offsets
	return v
}

func withNull(v record.Value, null int) record.Value {
	v.Valid = slices.Repeat([]bool{true}, v.Len())
	v.Valid[null] = false
	return v
}
