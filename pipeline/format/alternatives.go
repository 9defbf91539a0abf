package format

import (
	"slices"
	"strings"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
)

// NewReader reads a key such as jpg;png as the first of these that a record has, unless it has that very key.
func (o *opened) NewReader(keys []spec.Key, optional []bool) (record.Reader, error) {
	r := &firstOfReader{starts: []int{0}, chosen: make([]int, len(keys)), values: make([]record.Value, len(keys))}
	var bound []spec.Key
	var mayLack []bool
	for i, key := range keys {
		alternatives := alternativesOf(key, o.Schema())
		for _, alternative := range alternatives {
			bound = append(bound, alternative)
			mayLack = append(mayLack, len(alternatives) > 1 || optional != nil && optional[i])
		}
		r.chosen[i] = r.starts[i]
		r.starts = append(r.starts, len(bound))
	}
	inner, err := o.Source.NewReader(bound, mayLack)
	if err != nil || len(bound) == len(keys) {
		return inner, err
	}
	r.Reader = inner
	return r, nil
}

// alternativesOf gives only the key itself if the schema has none of its parts, so that it is refused as a whole.
func alternativesOf(key spec.Key, schema record.Schema) []spec.Key {
	keys := []spec.Key{key}
	if !strings.Contains(key.Name, ";") {
		return keys
	}
	for name := range strings.SplitSeq(key.Name, ";") {
		isField := func(f record.Field) bool { return strings.EqualFold(f.Key.Name, name) }
		if name != "" && (schema.Fields == nil || slices.ContainsFunc(schema.Fields, isField)) {
			keys = append(keys, spec.Named(name))
		}
	}
	return keys
}

// firstOfReader has bound, for key i, the alternatives from starts[i] to starts[i+1].
type firstOfReader struct {
	record.Reader
	starts []int
	// chosen has each key's alternative in the last Parse.
	chosen []int
	values []record.Value
}

func (r *firstOfReader) Parse(i int) ([]record.Value, error) {
	all, err := r.Reader.Parse(i)
	if err != nil {
		return nil, err
	}
	for key := range r.values {
		at := r.starts[key]
		for all[at].Kind == record.Missing && at+1 < r.starts[key+1] {
			at++
		}
		r.chosen[key] = at
		r.values[key] = all[at]
	}
	return r.values, nil
}

func (r *firstOfReader) PlaceOf(i, key, element int) fault.Place {
	if key >= 0 {
		key = r.chosen[key]
	}
	return r.Reader.PlaceOf(i, key, element)
}
