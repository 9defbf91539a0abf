package infer

import (
	"testing"

	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

// declaring is a source with another schema.
type declaring struct {
	record.Source
	schema record.Schema
}

func (d declaring) Schema() record.Schema { return d.schema }

func TestDeclaredFeaturesNeedNoPass(t *testing.T) {
	w := newWorld(t)
	w.text("t.csv", "a,b\n1,2\n3,4\n")
	small := &spec.Feature{DType: tensor.Int8, Shape: tensor.Shape{1}}
	for want, declare := range map[string]func(*record.Schema){
		"{a:{dtype:int8,shape:[1]}}": func(s *record.Schema) { s.Features = map[string]*spec.Feature{"a": small} },
		"{a:{dtype:int8,shape:[1]},b:{dtype:int8,shape:[1]}}": func(s *record.Schema) {
			s.Fields = []record.Field{{Key: spec.Named("a"), Feature: small}, {Key: spec.Named("b"), Feature: small}}
		},
	} {
		in, s := w.input(`{"files": "t.csv", "features": {"a": {}}}`)
		schema := in.Data.Schema()
		declare(&schema)
		in.Data = declaring{in.Data, schema}
		report, err := Run(t.Context(), in, s)
		w.Must(err)
		w.Must(DTypes(t.Context(), in, s))
		if got := brief(report.Spec.Features); got != want || w.passed.Load() {
			t.Errorf("got %s, want %s; a pass: %v", got, want, w.passed.Load())
		}
		if got := brief(s.Features); got != "{a:{from:a,dtype:int8,shape:[1]}}" {
			t.Errorf("a feature without a dtype became %s", got)
		}
	}
}

func TestSourcesHaveTheTypesOfTheProposal(t *testing.T) {
	w := newWorld(t)
	w.text("t.csv", "n,ids,flag\n1,1|2,true\n,3|4|5,\n")
	in, _ := w.input(`{"files": "t.csv"}`)
	got, err := Sources(t.Context(), in,
		[]spec.Key{spec.Named("ids"), spec.Named("none"), spec.Named("n"), spec.Named("flag")})
	w.Must(err)
	if want := "[{dtype:int64,shape:[-1],separator:|},null,{dtype:int64},{dtype:bool}]"; brief(got) != want {
		t.Errorf("got %s, want %s", brief(got), want)
	}
}

func TestADeclaredDefaultIsNoSignOfMissingValues(t *testing.T) {
	w := newWorld(t)
	w.text("t.csv", "a\n1\n3\n")
	in, s := w.input(`{"files": "t.csv"}`)
	schema := in.Data.Schema()
	schema.Features = map[string]*spec.Feature{"a": {DType: tensor.String, Default: "none"}}
	in.Data = declaring{in.Data, schema}
	report, err := Run(t.Context(), in, s)
	w.Must(err)
	if len(report.Warnings) > 0 {
		t.Errorf("got %q", report.Warnings)
	}
}
