package spec

import (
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
