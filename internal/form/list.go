// Package form has the shorthands that a spec's JSON allows.
package form

import "encoding/json"

// OneOrMore is a list that may be written as its only element.
type OneOrMore[T any] []T

// UnmarshalJSON implements json.Unmarshaler.
func (l *OneOrMore[T]) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '[', 'n':
		return json.Unmarshal(data, (*[]T)(l))
	default:
		*l = make([]T, 1)
		return json.Unmarshal(data, &(*l)[0])
	}
}

// MarshalJSON implements json.Marshaler.
func (l OneOrMore[T]) MarshalJSON() ([]byte, error) {
	if len(l) == 1 {
		return json.Marshal(l[0])
	}
	return json.Marshal([]T(l))
}

// Repeated extends the list to n elements with its last. An empty list stays nil.
func (l OneOrMore[T]) Repeated(n int) (list []T) {
	for i := 0; i < n && len(l) > 0; i++ {
		list = append(list, l[min(i, len(l)-1)])
	}
	return list
}
