package parquet

import (
	"context"
	"errors"
	"slices"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
)

// reader is a source's record.Reader.
type reader struct {
	loader
	keys   []boundKey
	values []record.Value
	// ctx is that of the last Load, for Entries.
	ctx context.Context
}

// boundKey has the cells of a key's column, and of its helper.
type boundKey struct {
	*binding
	own, helper cells
	// entry is as in route.
	entry string
	// mapKeys takes the keys of a map.
	mapKeys record.Value
}

// NewReader implements record.Source.
func (s *source) NewReader(keys []spec.Key, optional []bool) (record.Reader, error) {
	r := &reader{loader: loader{source: s}, keys: make([]boundKey, len(keys)), values: make([]record.Value, len(keys))}
	for i, key := range keys {
		bound, err := s.bind(key)
		_, absent := errors.AsType[absentError](err)
		if err != nil && (!absent || optional == nil || !optional[i]) {
			return nil, err
		}
		r.keys[i] = s.newBoundKey(bound)
	}
	return r, nil
}

func (s *source) newBoundKey(bound *binding) boundKey {
	key := boundKey{binding: bound}
	key.own.columns = make([]*column, len(s.sections))
	for i, section := range s.sections {
		columns := bound.columnsIn(section)
		key.own.columns[i] = columns[0]
		if columns[1] == nil {
			continue
		}
		if key.helper.columns == nil {
			key.helper.columns = make([]*column, len(s.sections))
		}
		key.helper.columns[i] = columns[1]
		key.entry = bound.routes[section.shard.schema].entry
	}
	return key
}

// Load implements record.Reader. It first makes any copy that the records need.
func (r *reader) Load(ctx context.Context, records []int64, alloc memory.Allocator) error {
	r.ctx = ctx
	if err := r.begin(ctx, records, alloc); err != nil {
		return err
	}
	for i := range r.keys {
		for _, wanted := range []*cells{&r.keys[i].own, &r.keys[i].helper} {
			if wanted.columns == nil {
				continue
			}
			if err := r.loadCells(ctx, wanted); err != nil {
				return err
			}
		}
	}
	return r.strings.fetch(ctx, r.source, alloc)
}

// Parse implements record.Reader.
func (r *reader) Parse(i int) ([]record.Value, error) {
	for k := range r.keys {
		if err := r.parseKey(&r.keys[k], i, &r.values[k]); err != nil {
			return nil, err
		}
	}
	return r.values, nil
}

func (r *reader) parseKey(key *boundKey, i int, v *record.Value) error {
	err := r.parseValue(&key.own, i, v)
	switch {
	case err != nil || key.helper.columns == nil:
		return err
	case key.entry == "" && v.Kind == record.Missing:
		return r.parseValue(&key.helper, i, v)
	case key.entry == "" || v.Kind == record.Missing:
		return nil
	}
	if err := r.parseValue(&key.helper, i, &key.mapKeys); err != nil {
		return err
	}
	at := -1
	// The last of equal keys wins.
	for n, name := range key.mapKeys.Bytes {
		if string(name) == key.entry {
			at = n
		}
	}
	keepElement(v, at)
	return nil
}

// keepElement cuts a list down to one of its elements, or to nothing if it has none at that place.
func keepElement(v *record.Value, at int) {
	switch {
	case at < 0 || at >= v.Len() || len(v.Valid) > 0 && !v.Valid[at]:
		v.Kind = record.Missing
	case v.Kind == record.Numbers:
		v.Data = v.Data[at*v.DType.Size():][:v.DType.Size()]
	default:
		v.Bytes = append(v.Bytes[:0], v.Bytes[at])
	}
	v.Offsets = v.Offsets[:0]
	v.Valid = v.Valid[:0]
}

// Entries implements record.Reader. It copies all columns of the record's section.
func (r *reader) Entries(i int) ([]record.Entry, error) {
	var entries []record.Entry
	for _, field := range r.source.fields {
		entry := record.Entry{Key: field.Key}
		one, err := r.source.NewReader([]spec.Key{field.Key}, nil)
		if err != nil {
			entry.Problem = err
			entries = append(entries, entry)
			continue
		}
		if err := one.Load(r.ctx, r.records[i:i+1], r.alloc); err != nil {
			return nil, err
		}
		values, err := one.Parse(0)
		if err != nil {
			return nil, err
		}
		entry.Value = values[0]
		entries = append(entries, entry)
	}
	return slices.Clip(entries), nil
}

// Place implements record.Reader.
func (r *reader) Place(i int) fault.Place {
	return fault.Place{File: r.source.sections[r.rows[i].section].shard.info.Path, Record: new(r.records[i])}
}

// PlaceOf implements record.Reader.
func (r *reader) PlaceOf(i, _, _ int) fault.Place { return r.Place(i) }
