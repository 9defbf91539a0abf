package spec

import (
	"encoding/json"
	"errors"
	"iter"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"batchwell/pipeline/fault"
)

// Vocabulary maps values to ids. It has a List, or IDs, or a Collection.
type Vocabulary struct {
	// List gives each value its position.
	List []string
	// Integers is true if List holds integers, written in decimal.
	Integers bool
	IDs      map[string]int64
	Collection
}

// Collection names the records whose values are sorted and numbered.
type Collection struct {
	Population
	// MinCount leaves out rarer values, and MaxSize all but the most frequent.
	MinCount *int64 `json:"min_count,omitempty"`
	MaxSize  *int64 `json:"max_size,omitempty"`
}

// All yields each listed value with its id.
func (v *Vocabulary) All() iter.Seq2[string, int64] {
	if v.IDs != nil {
		return maps.All(v.IDs)
	}
	return func(yield func(string, int64) bool) {
		for id, value := range v.List {
			if !yield(value, int64(id)) {
				return
			}
		}
	}
}

// UnmarshalJSON implements json.Unmarshaler. An object whose only key is
// "files" is still a map of ids if that key's value is a number.
func (v *Vocabulary) UnmarshalJSON(data []byte) error {
	var list []string
	if json.Unmarshal(data, &list) == nil {
		v.List = list
		return nil
	}
	var integers []int64
	if json.Unmarshal(data, &integers) == nil {
		v.Integers = true
		for _, integer := range integers {
			v.List = append(v.List, strconv.FormatInt(integer, 10))
		}
		return nil
	}
	var ids map[string]int64
	if json.Unmarshal(data, &ids) == nil {
		v.IDs = ids
		return nil
	}
	var object map[string]json.RawMessage
	if json.Unmarshal(data, &object) != nil || object["files"] == nil {
		return errors.New(`expected a list of strings or of integers, a map from strings to ids, or {"files": ...}`)
	}
	return decoder{}.object("vocabulary", data, reflect.ValueOf(&v.Collection).Elem())
}

// MarshalJSON implements json.Marshaler.
func (v Vocabulary) MarshalJSON() ([]byte, error) {
	switch {
	case v.Files != nil:
		return json.Marshal(v.Collection)
	case v.IDs != nil:
		return json.Marshal(v.IDs)
	case v.Integers:
		numbers := make([]json.Number, len(v.List))
		for i, decimal := range v.List {
			numbers[i] = json.Number(decimal)
		}
		return json.Marshal(numbers)
	}
	return json.Marshal(v.List)
}

func (c *checker) hash(path string, f *Feature) {
	if f.Hash == nil {
		return
	}
	path += ".hash"
	c.require(*f.Hash >= 1, path, "must be at least 1", "give the number of buckets")
	c.require(!f.DType.IsText(), path, "gives ids, so the dtype must be numeric", `set "dtype" to "int64"`)
}

func (c *checker) vocabulary(path string, f *Feature) {
	v := f.Vocabulary
	if v == nil {
		c.require(f.Unknown == nil, path+".unknown", `needs "vocabulary"`,
			`add a "vocabulary", or use "default" for missing values`)
		return
	}
	path += ".vocabulary"
	c.require(!f.DType.IsText(), path, "gives ids, so the dtype must be numeric", `set "dtype" to "int64"`)
	if v.Files != nil {
		c.population(path, &v.Population)
		c.require(!f.Serialized, path+".files", "cannot be collected from serialized tensors",
			"list the values instead")
		c.require(v.MinCount == nil || *v.MinCount >= 1, path+".min_count", "must be at least 1",
			"give the fewest times that a value must occur")
		c.require(v.MaxSize == nil || *v.MaxSize >= 1, path+".max_size", "must be at least 1",
			"give the number of values to keep")
		return
	}
	c.require(len(v.List)+len(v.IDs) > 0, path, "is empty", `list the values, or give {"files": ...} to collect them`)
	c.fail(c.limits.Vocabulary.Check(int64(len(v.List) + len(v.IDs))))
	sorted := slices.Sorted(slices.Values(v.List))
	for i := 1; i < len(sorted) && c.err == nil; i++ {
		if sorted[i] == sorted[i-1] {
			c.fail(invalid(path, "lists %s twice", fault.Quote(sorted[i])).
				WithHint("list each value once; a map can give several values one id"))
		}
	}
}
