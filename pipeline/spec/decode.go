package spec

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
)

// maxLiteral bounds a default or pad value, which takes many times its text's size to hold.
const maxLiteral = 1 << 20

// decoder fills a Spec from valid JSON. Unlike encoding/json alone it refuses
// repeated keys and keys in another case, and its errors give the path.
type decoder struct{ limits limit.Set }

func (d decoder) decode(document json.RawMessage, s *Spec) error {
	return d.value("", document, reflect.ValueOf(s).Elem())
}

func (d decoder) value(path string, raw json.RawMessage, into reflect.Value) error {
	if string(raw) == "null" {
		return nil
	}
	if into.Kind() == reflect.Pointer {
		into.Set(reflect.New(into.Type().Elem()))
		into = into.Elem()
	}
	switch target := into.Addr().Interface().(type) {
	case json.Unmarshaler:
	case *map[string]*Feature:
		return d.features(path, raw, target)
	case *[]Part:
		return d.parts(path, raw, target)
	case *[]Transform:
		return d.transforms(path, raw, target)
	case *any:
		if len(raw) > maxLiteral {
			return invalid(path, "is longer than 1 MiB").WithHint("give one value; it fills the whole shape")
		}
	default:
		if into.Kind() == reflect.Struct {
			return d.object(path, raw, into)
		}
	}
	if holdsNull(raw) {
		return nullFault(path)
	}
	if err := decodeValue(raw, into.Addr().Interface()); err != nil {
		return valueFault(path, raw, into.Type(), err)
	}
	return nil
}

func (d decoder) object(path string, raw json.RawMessage, into reflect.Value) error {
	fields := fieldsOf(into)
	return members(path, raw, func(key string, value json.RawMessage) error {
		field, known := fields[key]
		if !known {
			return unknownKey(path, key, slices.Sorted(maps.Keys(fields)))
		}
		return d.value(strings.TrimPrefix(path+"."+key, "."), value, field)
	})
}

func (d decoder) features(path string, raw json.RawMessage, into *map[string]*Feature) error {
	*into = map[string]*Feature{}
	return members(path, raw, func(name string, value json.RawMessage) error {
		if int64(len(*into)) == d.limits.Features.Max {
			return d.limits.Features.Exceeded()
		}
		feature := new(Feature)
		(*into)[name] = feature
		if err := d.object(path+"."+name, value, reflect.ValueOf(feature).Elem()); err != nil {
			return fault.From(err).At(fault.Place{Feature: name})
		}
		return nil
	})
}

func (d decoder) parts(path string, raw json.RawMessage, into *[]Part) error {
	if raw[0] != '[' {
		return invalid(path, "must be a list of parts, not %s", quoteJSON(raw)).
			WithHint(`write it as [{"files": ..., "weight": ...}, ...]`)
	}
	*into = []Part{}
	return elements(raw, func(list *json.Decoder) error {
		var value json.RawMessage
		if err := list.Decode(&value); err != nil || len(*into) > maxParts {
			return err
		}
		var part Part
		err := d.object(fmt.Sprintf("%s[%d]", path, len(*into)), value, reflect.ValueOf(&part).Elem())
		*into = append(*into, part)
		return err
	})
}

func members(path string, raw json.RawMessage, visit func(key string, value json.RawMessage) error) error {
	path = cmp.Or(path, "the spec")
	if raw[0] != '{' {
		return invalid(path, "must be an object, not %s", quoteJSON(raw)).
			WithHint(`write it as {"key": value, ...}, or {} for the defaults`)
	}
	seen := map[string]bool{}
	return elements(raw, func(object *json.Decoder) error {
		token, err := object.Token()
		if err != nil {
			return err
		}
		key := token.(string)
		if seen[key] {
			return invalid(path, "has the key %s twice", fault.Quote(key)).WithHint("remove or rename one of them")
		}
		seen[key] = true
		var value json.RawMessage
		if err := object.Decode(&value); err != nil {
			return err
		}
		return visit(key, value)
	})
}

// elements calls next until it has consumed all of a list or an object.
func elements(raw json.RawMessage, next func(*json.Decoder) error) error {
	stream := json.NewDecoder(bytes.NewReader(raw))
	_, err := stream.Token()
	for err == nil && stream.More() {
		err = next(stream)
	}
	return err
}

// decodeValue keeps numbers as text, so that 64-bit integers stay exact.
func decodeValue(raw []byte, into any) error {
	stream := json.NewDecoder(bytes.NewReader(raw))
	stream.UseNumber()
	return stream.Decode(into)
}

// holdsNull finds what encoding/json would read as 0 or "" in a list or a map.
func holdsNull(raw json.RawMessage) bool {
	if !bytes.Contains(raw, []byte("null")) {
		return false
	}
	stream := json.NewDecoder(bytes.NewReader(raw))
	stream.UseNumber()
	for {
		token, err := stream.Token()
		if token == nil {
			return err == nil
		}
	}
}

// fieldsOf has each field of a struct under its JSON key.
func fieldsOf(object reflect.Value) map[string]reflect.Value {
	fields := map[string]reflect.Value{}
	for _, field := range reflect.VisibleFields(object.Type()) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name != "" && name != "-" {
			fields[name] = object.FieldByIndex(field.Index)
		}
	}
	return fields
}
