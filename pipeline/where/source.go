package where

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/feature"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

const (
	missingCode = "missing_value"
	// noClass is the id that stands for no label.
	noClass = types.Int(-1)
)

// source is one of an expression's keys, with its type.
type source struct {
	key   spec.Key
	probe *feature.Probe
	dtype tensor.DType
	shape tensor.Shape
	// names has each class's name by its id. It is nil for other values.
	names map[int64]string
	// classes has the same names, sorted.
	classes []string
	// byName is true if the expression takes classes by name, and not by id.
	byName bool
	// missing is the error for a record without a value.
	missing *fault.Error
}

// newSource takes the feature that inspect proposes for a key. An image is its name, or its encoded bytes.
func newSource(key spec.Key, proposed *spec.Feature, env feature.Environment) (s *source, err error) {
	f := *proposed
	f.From = spec.OneOrMore[spec.Key]{key}
	switch {
	case f.Dir() != nil:
		f.DType = tensor.String
	case f.Kind() == spec.KindImage, f.Kind() == spec.KindMask:
		f.DType = tensor.Bytes
	}
	s = &source{key: key, dtype: f.DType, shape: f.Shape}
	s.missing = fault.Content(missingCode, "where needs %v, and the record has no value for it", key).
		WithHint(`test for it first, as in has(%s) && ..., or set "on_error": "skip"`, spell(key))
	if f.Vocabulary != nil {
		s.names = map[int64]string{}
		for name, id := range f.Vocabulary.All() {
			s.names[id] = name
		}
		s.classes = slices.Sorted(maps.Values(s.names))
	}
	s.probe, err = feature.NewProbe(&f, env)
	return s, err
}

func (s *source) celType() *cel.Type {
	var t *cel.Type
	switch {
	case s.dtype == tensor.String, s.byName:
		t = cel.StringType
	case s.dtype == tensor.Bytes:
		t = cel.BytesType
	case s.dtype == tensor.Bool:
		t = cel.BoolType
	case s.dtype.IsFloat():
		t = cel.DoubleType
	default:
		t = cel.IntType
	}
	for range s.shape {
		t = cel.ListType(t)
	}
	return t
}

func (s *source) isOneClass() bool { return s.names != nil && len(s.shape) == 0 }

// empty is the value of an empty cell, or nil if the type has no such value.
func (s *source) empty() ref.Val {
	switch {
	case s.shape.Varies():
		return types.NewRefValList(types.DefaultTypeAdapter, nil)
	case s.dtype == tensor.String && len(s.shape) == 0:
		return types.String("")
	}
	return nil
}

// Name shows a key in a list of sources.
func Name(key spec.Key) string {
	if key.ByNumber {
		return spell(key)
	}
	return key.Name
}

func spell(key spec.Key) string {
	if key.ByNumber {
		return recordName + "[" + strconv.Itoa(key.Column) + "]"
	}
	return recordName + "[" + key.String() + "]"
}

// element gives one element of a reading.
func (s *source) element(r *feature.Reading, i int) ref.Val {
	switch {
	case !r.IsGap(i):
	case s.isOneClass() && !s.byName:
		return noClass
	case len(s.shape) == 0:
		return types.WrapErr(s.missing)
	default:
		return types.WrapErr(fault.Content(missingCode, "where needs element %d of %v, which is missing", i, s.key).
			WithHint(`test for it first, as in %s.exists(x, has(x) && ...), or set "on_error": "skip"`, spell(s.key)))
	}
	switch {
	case s.dtype == tensor.String:
		return types.String(r.Text[i])
	case s.dtype == tensor.Bytes:
		return types.Bytes(r.Text[i])
	case s.byName:
		return types.String(s.names[r.Int(i)])
	case s.dtype == tensor.Bool:
		return types.Bool(r.Float(i) != 0)
	case !s.dtype.IsFloat():
		return types.Int(r.Int(i))
	case r.DType == tensor.Float32:
		return types.Double(asWritten(r.Float(i)))
	}
	return types.Double(r.Float(i))
}

// asWritten gives the shortest decimal that rounds to a float32, so that a stored 0.1 is not above 0.1.
func asWritten(stored float64) float64 {
	if stored == math.Trunc(stored) {
		return stored
	}
	var room [32]byte
	written, _ := strconv.ParseFloat(string(strconv.AppendFloat(room[:0], stored, 'g', -1, 32)), 64)
	return written
}
