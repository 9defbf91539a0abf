package spec

import (
	"reflect"
	"testing"
)

// Part repeats keys of Spec, and OfPart copies each by name.
func TestEveryKeyOfAPartReachesItsSpec(t *testing.T) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Part]()) {
		if field.Name == "Weight" {
			continue
		}
		var part Part
		reflect.ValueOf(&part).Elem().FieldByIndex(field.Index).Set(notZero(field.Type))
		mix := Spec{Mix: []Part{part}}
		got := reflect.ValueOf(*mix.OfPart(0)).FieldByName(field.Name)
		if !got.IsValid() || got.IsZero() {
			t.Errorf("OfPart drops %s", field.Name)
		}
	}
}

func notZero(kind reflect.Type) reflect.Value {
	switch kind.Kind() {
	case reflect.Pointer:
		return reflect.New(kind.Elem())
	case reflect.Map:
		return reflect.MakeMap(kind)
	case reflect.Slice:
		return reflect.MakeSlice(kind, 1, 1)
	}
	return reflect.ValueOf("x").Convert(kind)
}
