package npy

import (
	"fmt"
	"strings"
	"testing"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
)

func saved(descr, fortranOrder, shape, data string) []byte {
	dictionary := fmt.Sprintf("{'descr': %s, 'fortran_order': %s, 'shape': %s, }", descr, fortranOrder, shape)
	return fmt.Appendf(nil, "%s\x01\x00\x76\x00%-117s\n%s", magic, dictionary, data)
}

var arrays = map[string][]byte{
	"uint8 [2, 3] 1 2 3 4 5 6": saved("'|u1'", "False", "(2, 3)", "\x01\x02\x03\x04\x05\x06"),
	"int8 [2, 3] 1 2 3 4 5 -1": saved("'|i1'", "True", "(2L, 3L)", "\x01\x04\x02\x05\x03\xff"),
	"int32 [2] 65535 1":        saved("'<u2'", "False", "(2,)", "\xff\xff\x01\x00"),
	"int16 [1] -2":             saved("'>i2'", "False", "(1,)", "\xff\xfe"),
	"int64 [1] 258":            saved("'>u4'", "False", "(1,)", "\x00\x00\x01\x02"),
	"float32 [] 1.5":           saved("'<f4'", "False", "()", "\x00\x00\xc0\x3f"),
	"float64 [0, 4]":           saved("'<f8'", "True", "(0, 4)", ""),

	"bool [] 1": []byte(magic + "\x02\x00\x30\x00\x00\x00{'shape':(),'fortran_order':False,'descr':'|b1'}\x01"),
}

func TestArrays(t *testing.T) {
	for want, content := range arrays {
		array, err := Parse(content, limit.Defaults().Record)
		if err != nil {
			t.Fatalf("%s: %v", want, err)
		}
		got := fmt.Sprint(array.DType, " ", array.Shape)
		for i := range array.Len() {
			got += " " + array.Show(i)
		}
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, content := range map[string][]byte{
		"no whole header":       saved("'|u1'", "False", "()", "")[:50],
		"takes 2 bytes":         saved("'|u1'", "False", "(2,)", "\x01"),
		"cannot be read":        saved("'|u1'", "False", "(-1,)", ""),
		`type "U3"`:             saved("'<U3'", "False", "(0,)", ""),
		"are not plain numbers": saved("[('a', '<i4')]", "False", "(0,)", ""),
		"uint64 above":          saved("'<u8'", "False", "()", strings.Repeat("\xff", 8)),
	} {
		_, err := Parse(content, limit.Defaults().Record)
		if err == nil || !strings.Contains(err.Error(), want) || !fault.From(err).Skippable {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if _, err := Parse(arrays["int32 [2] 65535 1"], limit.Limit{Max: 7}); err == nil {
		t.Error("an array was widened past the limit")
	}
}

func FuzzParse(f *testing.F) {
	for _, content := range arrays {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		array, err := Parse(content, limit.Defaults().Record)
		if err == nil && array.Len() != array.Shape.Elements() {
			t.Fatalf("%d elements for the shape %v", array.Len(), array.Shape)
		}
	})
}
