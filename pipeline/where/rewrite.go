package where

import (
	"slices"
	"strconv"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"

	"batchwell/pipeline/spec"
)

// recordName reaches the sources whose names are no identifiers.
const recordName = "record"

var nodes = ast.NewExprFactory()

// variable is a source's value, or whether the record has or lacks one.
type variable struct {
	source int
	// test is hasFunction or lacksFunction, or empty for the value.
	test string
}

// mention is what an expression says of one source.
type mention struct {
	// first is the id of the first node that names it.
	first int64
	// operands are what it is compared or combined with.
	operands []ast.Expr
}

// rewrite puts a variable in place of each use of a source. locals are the variables of the loops around node.
func (e *Expression) rewrite(node ast.Expr, locals []string) {
	if key, ok := keyOf(node, locals); ok {
		e.replace(node, key, "")
		return
	}
	switch node.Kind() {
	case ast.CallKind:
		e.rewriteCall(node, locals)
	case ast.ComprehensionKind:
		loop := node.AsComprehension()
		if e.firstLoop == 0 {
			e.firstLoop = node.ID()
		}
		e.rewrite(loop.IterRange(), locals)
		e.rewrite(loop.LoopStep(), append(slices.Clip(locals), loop.IterVar(), loop.AccuVar()))
	case ast.SelectKind:
		e.rewrite(node.AsSelect().Operand(), locals)
	case ast.ListKind:
		for _, element := range node.AsList().Elements() {
			e.rewrite(element, locals)
		}
	case ast.MapKind:
		for _, entry := range node.AsMap().Entries() {
			e.rewrite(entry.AsMapEntry().Key(), locals)
			e.rewrite(entry.AsMapEntry().Value(), locals)
		}
	}
}

func (e *Expression) rewriteCall(node ast.Expr, locals []string) {
	call := node.AsCall()
	args := call.Args()
	if test, tested := presenceTestOf(call, locals); tested != nil {
		if key, ok := keyOf(tested, locals); ok {
			e.replace(node, key, test)
			return
		}
		node.SetKindCase(nodes.NewCall(0, test, tested))
		e.rewrite(tested, locals)
		return
	}
	if call.IsMemberFunction() {
		e.rewrite(call.Target(), locals)
	}
	for i, arg := range args {
		e.rewrite(arg, locals)
		used, isSource := e.variables[arg.AsIdent()]
		if isSource && len(args) == 2 {
			mention := e.mentions[used.source]
			mention.operands = append(mention.operands, args[1-i])
		}
	}
}

// presenceTestOf recognises has(x), x == null, x != null and "x" in record.
func presenceTestOf(call ast.CallExpr, locals []string) (test string, tested ast.Expr) {
	args := call.Args()
	switch call.FunctionName() {
	case hasFunction:
		return hasFunction, args[0]
	case operators.In:
		if isRecord(args[1], locals) && args[0].Kind() == ast.LiteralKind {
			return hasFunction, nodes.NewCall(0, operators.Index, args[1], args[0])
		}
	case operators.Equals:
		return lacksFunction, comparedWithNull(args)
	case operators.NotEquals:
		return hasFunction, comparedWithNull(args)
	}
	return "", nil
}

func comparedWithNull(args []ast.Expr) ast.Expr {
	for i, arg := range args {
		if arg.AsLiteral() == types.NullValue {
			return args[1-i]
		}
	}
	return nil
}

func isRecord(node ast.Expr, locals []string) bool {
	return node.AsIdent() == recordName && !slices.Contains(locals, recordName)
}

// keyOf reads label, json.label, json["label"], record.label, record["a/b"] and record[3].
func keyOf(node ast.Expr, locals []string) (spec.Key, bool) {
	var parent ast.Expr
	var step string
	switch {
	case node.Kind() == ast.IdentKind:
		return spec.Named(node.AsIdent()), !slices.Contains(locals, node.AsIdent())
	case node.Kind() == ast.SelectKind:
		parent = node.AsSelect().Operand()
		step = node.AsSelect().FieldName()
	case node.AsCall().FunctionName() == operators.Index:
		parent = node.AsCall().Args()[0]
		index := node.AsCall().Args()[1].AsLiteral()
		if column, is := index.(types.Int); is {
			return spec.Numbered(int(column)), column >= 0 && isRecord(parent, locals)
		}
		name, is := index.(types.String)
		if !is {
			return spec.Key{}, false
		}
		step = string(name)
	default:
		return spec.Key{}, false
	}
	if isRecord(parent, locals) {
		return spec.Named(step), true
	}
	path, ok := keyOf(parent, locals)
	return spec.Named(path.Name + "." + step), ok && !path.ByNumber
}

func (e *Expression) replace(node ast.Expr, key spec.Key, test string) {
	source := slices.Index(e.Keys, key)
	if source < 0 {
		source = len(e.Keys)
		e.Keys = append(e.Keys, key)
		e.mentions = append(e.mentions, &mention{first: node.ID()})
	}
	name := test + "@" + strconv.Itoa(source)
	e.variables[name] = variable{source, test}
	node.SetKindCase(nodes.NewIdent(0, name))
}

// floatLiterals lets a source of floats meet 3 as it meets 3.0.
func floatLiterals(operands []ast.Expr) {
	for _, operand := range operands {
		if whole, is := operand.AsLiteral().(types.Int); is {
			operand.SetKindCase(nodes.NewLiteral(0, types.Double(whole)))
		}
		floatLiterals(operand.AsList().Elements())
	}
}
