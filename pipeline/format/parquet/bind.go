package parquet

import (
	"strings"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format"
	"batchwell/pipeline/spec"
)

// binding is what a key reads in each schema.
type binding struct {
	routes map[*schema]route
}

// route is what a key reads in one schema.
type route struct {
	leaf *leaf
	// helper is an image's path, or the keys of a map whose values leaf has.
	helper *leaf
	// entry is the map's key that is asked for.
	entry string
}

// routeTo finds a column by its path, or one entry of a map of strings.
func (s *schema) routeTo(name string) route {
	if l := s.byName[name]; l != nil {
		if l.name != name {
			return route{leaf: l, helper: l.path}
		}
		return route{leaf: l}
	}
	for _, keys := range s.leaves {
		if keys.mapped == nil || keys.meaning != texts || len(keys.mapped.lists) != 1 {
			continue
		}
		prefix := keys.name[:strings.LastIndexByte(keys.name, '.')+1]
		if entry, ok := strings.CutPrefix(name, prefix); ok && entry != "" {
			return route{leaf: keys.mapped, helper: keys, entry: entry}
		}
	}
	return route{}
}

// absentError is for a key that no file has.
type absentError struct{ error }

func (e absentError) Unwrap() error { return e.error }

func (s *source) bind(key spec.Key) (*binding, error) {
	if _, err := format.NamesOf([]spec.Key{key}, "Parquet"); err != nil {
		return nil, err
	}
	bound := &binding{routes: map[*schema]route{}}
	var model *shard
	var modelLeaf *leaf
	for _, f := range s.models {
		found := f.schema.routeTo(key.Name)
		bound.routes[f.schema] = found
		if found.leaf != nil && (model == nil || modelLeaf.meaning == nulls) {
			model = f
			modelLeaf = found.leaf
		}
	}
	if model == nil {
		return bound, absentError{s.unknownKey(key)}
	}
	for _, f := range s.models {
		if err := agree(key.Name, f, model, bound.routes[f.schema].leaf, modelLeaf); err != nil {
			return nil, err
		}
	}
	return bound, nil
}

func (s *source) unknownKey(key spec.Key) error {
	var names, inside []string
	for _, field := range s.fields {
		names = append(names, field.Key.Name)
		if strings.HasPrefix(field.Key.Name, key.Name+".") {
			inside = append(inside, field.Key.Name)
		}
	}
	if len(inside) > 0 {
		return fault.New(fault.BadData, "missing_key", "the column %v is a struct or a map, which holds %s",
			key, fault.List(inside)).WithHint(`name one of those, as in "from": %s`, fault.Quote(inside[0]))
	}
	return format.UnknownKey(key, names, "the table")
}

// columnsIn gives the key's column in a section, and its helper if that is needed. Either may be nil.
func (b *binding) columnsIn(in *section) (columns [2]*column) {
	found := b.routes[in.shard.schema]
	if found.leaf == nil {
		return columns
	}
	columns[0] = &in.columns[found.leaf.index]
	lacksBytes := columns[0].hasNulls || found.leaf.meaning == nulls
	if found.helper != nil && (found.entry != "" || lacksBytes) {
		columns[1] = &in.columns[found.helper.index]
	}
	return columns
}
