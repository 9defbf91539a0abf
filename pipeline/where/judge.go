package where

import (
	"context"
	"errors"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/interpreter"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/feature"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/picture"
	"batchwell/pipeline/record"
)

// Judge applies a filter to the records of one source. It belongs to one goroutine.
type Judge struct {
	filter  *Filter
	probers []*feature.Prober

	// The record at hand. values has the sources that have been read.
	ctx    context.Context
	loaded int
	number int64
	values []ref.Val
	// failure is an error that is not the record's fault, which || and && must not pass over.
	failure error
}

// Bind makes a judge, whose temporary values come from images.Buffers.
func (f *Filter) Bind(data record.Source, images *picture.Loader) (*Judge, error) {
	j := &Judge{filter: f, values: make([]ref.Val, len(f.sources))}
	for _, s := range f.sources {
		prober, err := s.probe.Bind(data, images)
		if err != nil {
			return nil, err
		}
		j.probers = append(j.probers, prober)
	}
	return j, nil
}

// Load is as a record.Reader's.
func (j *Judge) Load(ctx context.Context, records []int64, alloc memory.Allocator) error {
	for _, prober := range j.probers {
		if err := prober.Reader.Load(ctx, records, alloc); err != nil {
			return err
		}
	}
	return nil
}

// Keeps judges the loaded record at index loaded, which has this number.
// The error is skippable if the record's content gives no answer.
func (j *Judge) Keeps(ctx context.Context, loaded int, number int64) (bool, error) {
	j.ctx = ctx
	j.loaded = loaded
	j.number = number
	j.failure = nil
	result, _, err := j.filter.program.Eval((*variables)(j))
	clear(j.values)
	switch {
	case j.failure != nil:
		return false, j.failure
	case err != nil:
		return false, j.explain(err)
	}
	return result == types.True, nil
}

func (j *Judge) explain(err error) error {
	if _, ok := errors.AsType[interpreter.EvalCancelledError](err); ok {
		return j.filter.tooCostly().At(fault.Place{Record: new(j.number)})
	}
	if problem, ok := errors.AsType[*fault.Error](err); ok {
		return problem
	}
	return fault.Content("where_failed", "where has no answer for the record: %s", fault.Quote(err.Error())).
		WithHint(`guard that step, as in size(ids) > 0 && ids[0] == 1, or set "on_error": "skip"`)
}

// variables gives CEL the sources of the record at hand, each read when it is first needed.
type variables Judge

func (v *variables) Parent() interpreter.Activation { return nil }

func (v *variables) ResolveName(name string) (any, bool) {
	used, ok := v.filter.expression.variables[name]
	if !ok {
		return nil, false
	}
	if used.test == "" && v.values[used.source] != nil {
		return v.values[used.source], true
	}
	prober := v.probers[used.source]
	if err := prober.Parse(v.ctx, v.loaded, v.number); err != nil {
		return v.fail(err), true
	}
	s := v.filter.sources[used.source]
	if used.test != "" {
		return v.test(s, prober, used.test == lacksFunction), true
	}
	v.values[used.source] = v.read(s, prober)
	return v.values[used.source], true
}

func (v *variables) test(s *source, prober *feature.Prober, ifLacking bool) ref.Val {
	lacks := prober.Lacks(0)
	if !lacks && s.isOneClass() {
		reading, err := prober.Read(0)
		if err != nil {
			return v.fail(err)
		}
		lacks = reading.IsGap(0)
	}
	return types.Bool(lacks == ifLacking)
}

func (v *variables) read(s *source, prober *feature.Prober) ref.Val {
	if prober.Lacks(0) {
		if empty := s.empty(); empty != nil && prober.IsEmptyCell(0) {
			return empty
		}
		return types.WrapErr(s.missing)
	}
	reading, err := prober.Read(0)
	if err != nil {
		return v.fail(err)
	}
	return s.valueOf(reading)
}

func (v *variables) fail(err error) ref.Val {
	if !fault.From(err).Skippable {
		v.failure = err
	}
	return types.WrapErr(err)
}
