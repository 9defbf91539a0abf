package where

import (
	"slices"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"

	"batchwell/pipeline/fault"
)

// checkClassNames refuses a name that is compared with a source of classes and is none of them.
// The comparison would have one answer for every record.
func (f *Filter) checkClassNames() error {
	tree := ast.NavigateAST(f.expression.tree.NativeRep())
	for _, call := range ast.MatchDescendants(tree, isComparison) {
		sides := call.Children()
		for i, side := range sides {
			s := f.classesOf(side)
			if s == nil {
				continue
			}
			if err := f.checkNames(s, sides[1-i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func isComparison(node ast.NavigableExpr) bool {
	name := node.AsCall().FunctionName()
	return name == operators.Equals || name == operators.NotEquals || name == operators.In
}

// classesOf gives the source of classes that a node is, or is an item of. It is nil for any other node.
func (f *Filter) classesOf(node ast.NavigableExpr) *source {
	if node.AsCall().FunctionName() == operators.Index {
		return f.classesOf(node.Children()[0])
	}
	if node.Kind() != ast.IdentKind {
		return nil
	}
	used, isSource := f.expression.variables[node.AsIdent()]
	if isSource && f.sources[used.source].names != nil {
		return f.sources[used.source]
	}
	if list := loopedOver(node); list != nil {
		return f.classesOf(list)
	}
	return nil
}

// loopedOver gives the list whose items a loop's variable takes, or nil if the name is no such variable.
func loopedOver(name ast.NavigableExpr) ast.NavigableExpr {
	for node := name; ; {
		parent, found := node.Parent()
		if !found {
			return nil
		}
		isInLoop := parent.Kind() == ast.ComprehensionKind && parent.Children()[0].ID() != node.ID()
		if isInLoop && parent.AsComprehension().IterVar() == name.AsIdent() {
			return parent.Children()[0]
		}
		node = parent
	}
}

func (f *Filter) checkNames(s *source, compared ast.Expr) error {
	for _, literal := range literalsIn(compared) {
		name, isText := literal.AsLiteral().(types.String)
		_, known := slices.BinarySearch(s.classes, string(name))
		if isText && !known {
			why := s.key.String() + " has no class " + fault.Quote(string(name))
			return f.expression.invalid(literal.ID(), "names an unknown class", why).
				WithHint("%s", fault.DidYouMean(string(name), s.classes, "use one of "+fault.List(s.classes)))
		}
	}
	return nil
}

// literalsIn gives a node that is a literal, or the literals among a list's items or a map's keys.
func literalsIn(node ast.Expr) (literals []ast.Expr) {
	if node.Kind() == ast.LiteralKind {
		return []ast.Expr{node}
	}
	for _, item := range node.AsList().Elements() {
		literals = append(literals, literalsIn(item)...)
	}
	for _, entry := range node.AsMap().Entries() {
		literals = append(literals, literalsIn(entry.AsMapEntry().Key())...)
	}
	return literals
}
