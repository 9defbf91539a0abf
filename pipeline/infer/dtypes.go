package infer

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

// DTypes gives each feature of s that lacks a dtype the one that holds all its values.
func DTypes(ctx context.Context, in Input, s *spec.Spec) error {
	schema := in.Data.Schema()
	fields := fieldsOf(schema)
	var names []string
	var readings []reading
	for _, name := range s.Names() {
		f := s.Features[name]
		if f.DType != 0 {
			continue
		}
		declared := declaredFor(schema, f.From[0])
		if declared != nil && len(f.From) == 1 {
			adopt(f, declared)
			continue
		}
		classes := fields[f.From[0]].Classes
		if classes != nil {
			f.DType = tensor.Int64
			f.Vocabulary = &spec.Vocabulary{List: classes}
			continue
		}
		names = append(names, name)
		readings = append(readings, readingsOf(f, schema)...)
	}
	if names == nil {
		return nil
	}
	found, err := surveyOf(ctx, in, readings)
	if err != nil {
		return err
	}
	tallies := found.Tallies
	for _, name := range names {
		f := s.Features[name]
		problem := settle(f, tallies[:len(f.From)], fields)
		if problem != nil {
			return problem.At(fault.Place{Feature: name})
		}
		tallies = tallies[len(f.From):]
	}
	return nil
}

func readingsOf(f *spec.Feature, schema record.Schema) (readings []reading) {
	axesOfCell := len(f.Shape)
	if schema.GroupBy != nil {
		axesOfCell--
	}
	for _, key := range f.From {
		splits := f.Separator != "" || axesOfCell > 0 && schema.Table
		readings = append(readings,
			reading{Key: key, Optional: f.Default != nil, Splits: splits, Separator: f.Separator})
	}
	return readings
}

// settle completes a feature that says nothing of its type, from a tally for each of its sources.
func settle(f *spec.Feature, sources []*tally, fields map[spec.Key]record.Field) *fault.Error {
	var all tally
	for _, t := range sources {
		all.merge(t)
	}
	switch {
	case f.Serialized:
		f.DType = cmp.Or(all.Serialized.DType, tensor.Float32)
	case all.Traits.has(storedFile):
		f.Image = &spec.Image{}
	case all.Present == 0 && f.Default != nil:
		f.DType = dtypeOfLiteral(f.Default)
	case all.Present == 0:
		f.DType = dtypeOfLiteral(f.Pad)
	default:
		f.DType = all.dtype(fields[f.From[0]])
	}
	hasFloats := slices.ContainsFunc(sources, func(t *tally) bool { return t.whole().dtype().IsFloat() })
	if !hasFloats {
		return nil
	}
	// Each column's own variation counts, however widely the columns differ.
	for _, t := range sources {
		values := t.whole()
		if values.dtype() == tensor.Int64 && values.Traits.has(hugeInts) {
			const detail = "%v holds integers that no float keeps apart, and is stacked with fractions"
			return fault.New(fault.BadData, "bad_cast", detail, t.Reading.Key).
				WithHint(`take it out of "from", and make it a feature of its own`)
		}
		if f.DType == tensor.Float32 && values.needsFloat64() {
			f.DType = tensor.Float64
		}
	}
	return nil
}

func dtypeOfLiteral(value any) tensor.DType {
	switch value := value.(type) {
	case []any:
		if len(value) > 0 {
			return dtypeOfLiteral(value[0])
		}
	case string:
		return tensor.String
	case bool:
		return tensor.Bool
	case json.Number:
		_, err := value.Int64()
		if err == nil {
			return tensor.Int64
		}
	}
	return tensor.Float32
}
