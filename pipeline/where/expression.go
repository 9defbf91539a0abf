// Package where chooses records by a CEL expression over their sources.
//
// Parse finds the sources that an expression names. Once their types are known, Compile checks
// it, and each goroutine binds the Filter to the records.
package where

import (
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/spec"
)

// The tests for a missing value, under names that no expression can spell.
const (
	hasFunction   = "@has"
	lacksFunction = "@lacks"
)

// language is standard CEL, except that has() takes any value and that 1 < 1.5 needs no conversion.
var language = sync.OnceValues(func() (*cel.Env, error) {
	has := func(helper cel.MacroExprFactory, _ ast.Expr, args []ast.Expr) (ast.Expr, *cel.Error) {
		return helper.NewCall(hasFunction, args[0]), nil
	}
	return cel.NewEnv(
		cel.Macros(cel.GlobalMacro("has", 1, has)),
		presenceTest(hasFunction, true),
		presenceTest(lacksFunction, false),
		cel.CrossTypeNumericComparisons(true),
		cel.ExtendedValidations(),
	)
})

func presenceTest(name string, ifPresent bool) cel.EnvOption {
	test := func(value ref.Val) ref.Val {
		problem, failed := value.(*types.Err)
		if failed && fault.From(problem).Code != missingCode {
			return problem
		}
		return types.Bool(failed != ifPresent)
	}
	return cel.Function(name,
		cel.Overload(name, []*cel.Type{cel.DynType}, cel.BoolType, cel.OverloadIsNonStrict(), cel.UnaryBinding(test)))
}

// Expression is a parsed "where", in which each use of a source is a variable.
type Expression struct {
	// Keys lists the sources, in the order of their first use.
	Keys []spec.Key

	text string
	tree *cel.Ast
	// mentions has what the tree says of each of Keys.
	mentions  []*mention
	variables map[string]variable
	// firstLoop is the id of the first macro that goes over a list, or 0.
	firstLoop int64
}

// Parse checks the syntax of an expression.
func Parse(text string) (*Expression, error) {
	env, err := language()
	if err != nil {
		return nil, err
	}
	e := &Expression{text: text, variables: map[string]variable{}}
	tree, issues := env.Parse(text)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		return nil, e.invalidAt(first.Location, "does not parse", first.Message).
			WithHint(`write CEL, such as label in [1, 2] && name != "cat": it has ==, &&, || and !, ` +
				`and record["a/b"] reaches any name`)
	}
	e.tree = tree
	e.rewrite(tree.NativeRep().Expr(), nil)
	return e, nil
}

// Unknown is the error for one of Keys that the records do not have.
func (e *Expression) Unknown(key int, known []string) error {
	name := e.Keys[key]
	const remedy = `use one of those; record["a/b"] reaches any name, and text needs quotes`
	problem := e.invalid(e.mentions[key].first, "names an unknown source",
		"no record has a usable value for "+name.String()+"; the sources are "+fault.List(known))
	// CEL reads image/width as a division.
	for _, meant := range known {
		rest, begins := strings.CutPrefix(meant, name.Name)
		if begins && strings.IndexAny(rest, "/- ") == 0 && strings.Contains(e.text, meant) {
			return problem.WithHint("write that name as %s", spell(spec.Named(meant)))
		}
	}
	return problem.WithHint("%s", fault.DidYouMean(name.Name, known, remedy))
}

func (e *Expression) invalid(node int64, what, why string) *fault.Error {
	return e.invalidAt(e.tree.NativeRep().SourceInfo().GetStartLocation(node), what, why)
}

// invalidAt counts lines and columns from 1.
func (e *Expression) invalidAt(at common.Location, what, why string) *fault.Error {
	line := max(at.Line(), 1)
	column := max(at.Column(), 0)
	lines := strings.Split(e.text, "\n")
	characters := []rune(lines[min(line, len(lines))-1])
	before := "its end"
	if column < len(characters) {
		before = fault.Quote(string(characters[column:]))
	}
	const detail = "where %s at position %d, before %s: %.1000s"
	return fault.New(fault.Invalid, "invalid_where", detail, what, column+1, before, why).
		At(fault.Place{Line: int64(line), Column: int64(column + 1)})
}
