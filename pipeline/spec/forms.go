package spec

import (
	"bytes"
	"encoding/json"
	"errors"
	"strconv"

	"batchwell/internal/form"
	"batchwell/pipeline/fault"
)

// OneOrMore is a list that may be written as its only element.
type OneOrMore[T any] = form.OneOrMore[T]

// Key names a value in a record: an Example key, a tar member's extension, a
// part of a folder's record, or a CSV column by name or by number.
type Key struct {
	Name string
	// Column counts from 0 and applies when ByNumber is set.
	Column   int
	ByNumber bool
}

// Named returns the key with this name.
func Named(name string) Key { return Key{Name: name} }

// Numbered returns the key of a CSV column, counted from 0.
func Numbered(column int) Key { return Key{Column: column, ByNumber: true} }

// String shows the key in a message.
func (k Key) String() string {
	if k.ByNumber {
		return "column " + strconv.Itoa(k.Column)
	}
	return fault.Quote(k.Name)
}

// UnmarshalJSON implements json.Unmarshaler.
func (k *Key) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &k.Name)
	}
	column, err := strconv.Atoi(string(data))
	if err != nil || column < 0 {
		return errors.New("expected a name, or a column number from 0")
	}
	*k = Numbered(column)
	return nil
}

// MarshalJSON implements json.Marshaler.
func (k Key) MarshalJSON() ([]byte, error) {
	if k.ByNumber {
		return json.Marshal(k.Column)
	}
	return json.Marshal(k.Name)
}

// Vocabulary maps strings to ids. Exactly one field is set.
type Vocabulary struct {
	// List gives each string its position.
	List []string
	IDs  map[string]int64
	// Files holds the values to sort and number.
	Files OneOrMore[string]
}

// UnmarshalJSON implements json.Unmarshaler. An object whose only key is
// "files" is still a map of ids if that key's value is a number.
func (v *Vocabulary) UnmarshalJSON(data []byte) error {
	var list []string
	if json.Unmarshal(data, &list) == nil {
		v.List = list
		return nil
	}
	var ids map[string]int64
	if json.Unmarshal(data, &ids) == nil {
		v.IDs = ids
		return nil
	}
	var from struct {
		Files OneOrMore[string] `json:"files"`
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if decoder.Decode(&from) != nil {
		return errors.New(`expected a list of strings, a map from strings to integers, or {"files": ...}`)
	}
	v.Files = from.Files
	return nil
}

// MarshalJSON implements json.Marshaler.
func (v Vocabulary) MarshalJSON() ([]byte, error) {
	switch {
	case v.Files != nil:
		return json.Marshal(map[string]any{"files": v.Files})
	case v.IDs != nil:
		return json.Marshal(v.IDs)
	}
	return json.Marshal(v.List)
}
