package where

import (
	"cmp"
	"fmt"
	"strings"

	"cel.dev/cel-go/cel"

	"batchwell/pipeline/feature"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/spec"
)

const (
	// version must rise when a filter would keep other records under the same key.
	version = 1
	// maxChoices bounds the sources of classes whose two readings are tried in every combination.
	maxChoices = 4
)

// operatorNames turns the checker's names of operators into what users write.
var operatorNames = strings.NewReplacer(
	"found no matching overload for", "there is no",
	"'_", "'", "_'", "'", "'@", "'",
)

// Filter is an expression, checked against the types of its sources. It is immutable.
type Filter struct {
	expression *Expression
	sources    []*source
	program    cel.Program
	budget     limit.Limit
}

// Compile takes the feature that inspect proposes for each of Keys. It can be called once.
func (e *Expression) Compile(proposed []*spec.Feature, env feature.Environment) (*Filter, error) {
	f := &Filter{expression: e, budget: env.Limits.WhereCost}
	for i, key := range e.Keys {
		s, err := newSource(key, proposed[i], env)
		if err != nil {
			return nil, err
		}
		if s.celType() == cel.DoubleType {
			floatLiterals(e.mentions[i].operands)
		}
		f.sources = append(f.sources, s)
	}
	typed, checked, err := f.checkEachReading()
	if err != nil {
		return nil, err
	}
	if err := f.checkClassNames(); err != nil {
		return nil, err
	}
	options, err := f.boundCost(typed, checked)
	if err != nil {
		return nil, err
	}
	f.program, err = typed.Program(checked, append(options, cel.EvalOptions(cel.OptOptimize))...)
	if err != nil {
		return nil, e.invalid(0, "cannot be worked out", err.Error()).WithHint("correct that constant")
	}
	return f, nil
}

// checkEachReading takes classes as ids, or else as names if the expression needs that.
func (f *Filter) checkEachReading() (*cel.Env, *cel.Ast, error) {
	var classes []*source
	for _, s := range f.sources {
		if s.names != nil && len(classes) < maxChoices {
			classes = append(classes, s)
		}
	}
	var first error
	for choice := range 1 << len(classes) {
		for i, s := range classes {
			s.byName = choice>>i&1 == 1
		}
		typed, checked, err := f.check()
		if err == nil {
			return typed, checked, nil
		}
		first = cmp.Or(first, err)
	}
	return nil, nil, first
}

func (f *Filter) check() (*cel.Env, *cel.Ast, error) {
	e := f.expression
	var declarations []cel.EnvOption
	for name, v := range e.variables {
		t := cel.BoolType
		if v.test == "" {
			t = f.sources[v.source].celType()
		}
		declarations = append(declarations, cel.Variable(name, t))
	}
	env, err := language()
	if err == nil {
		env, err = env.Extend(declarations...)
	}
	if err != nil {
		return nil, nil, err
	}
	checked, issues := env.Check(e.tree)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		return nil, nil, e.invalidAt(first.Location, "does not fit its types", operatorNames.Replace(first.Message)).
			WithHint("%scompare like with like, or convert with int(), double(), string() or timestamp()", f.types())
	}
	if result := checked.OutputType(); !result.IsExactType(cel.BoolType) {
		return nil, nil, e.invalid(0, "is no condition", fmt.Sprintf("it gives %v, not true or false", result)).
			WithHint("%scompare it with a value, as in label == 1", f.types())
	}
	return env, checked, nil
}

// types begins a hint.
func (f *Filter) types() (text string) {
	const shown = 8
	for _, s := range f.sources[:min(len(f.sources), shown)] {
		text += fmt.Sprintf("%v is %v; ", s.key, s.celType())
	}
	return text
}

// Key is equal for filters that keep the same records.
func (f *Filter) Key() string {
	var key strings.Builder
	fmt.Fprintf(&key, "where v%d cost=%d %q", version, f.budget.Max, f.expression.text)
	for _, s := range f.sources {
		fmt.Fprintf(&key, " %v %s", s.celType(), s.probe.Key())
	}
	return key.String()
}
