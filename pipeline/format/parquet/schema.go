package parquet

import (
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/deprecated"
	meta "github.com/parquet-go/parquet-go/format"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
)

// maxLevel is the highest definition level that a byte holds.
const maxLevel = 255

// schema is a file's columns. Files that have the same share one.
type schema struct {
	leaves []*leaf
	// byName has each path's leaf, and each image's bytes.
	byName map[string]*leaf
	// names is the keys that are offered, in the file's order.
	names []string
	// longest is the length of the longest name.
	longest int
}

// leaf is a column of values.
type leaf struct {
	elementType
	index int
	// name is the path from the row, without the levels that only wrap a list's elements. steps counts its parts.
	name  string
	steps int
	// lists has, for each list on the path, the definition level at which it has an item.
	lists []uint8
	// defined is the definition level of a value that is not null.
	defined uint8

	// classes are the names of a ClassLabel.
	classes []string
	// path is set for the bytes of an image, and names its file where they are null.
	path *leaf
	// mapped is set for the keys of a map, and holds their values.
	mapped *leaf
}

func (l *leaf) String() string { return "the column " + fault.Quote(l.name) }

// role is what a node's parent makes of it.
type role uint8

const (
	// named is a struct's field.
	named role = iota
	// wrapper is the repeated node of a list or a map.
	wrapper
	// element is the only child of a list's wrapper.
	element
)

// schemaWalk turns the footer's tree, which is stored depth first, into leaves.
type schemaWalk struct {
	rest    []meta.SchemaElement
	nesting limit.Limit
	// charge is told the size of each path.
	charge func(int64) error
	leaves []*leaf
}

func (w *schemaWalk) children(parent *meta.SchemaElement, path leaf, childRole role, depth int) error {
	for range parent.NumChildren.V {
		if len(w.rest) == 0 {
			return damage("its schema ends early")
		}
		node := &w.rest[0]
		w.rest = w.rest[1:]
		if err := w.visit(parent, node, path, childRole, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (w *schemaWalk) visit(parent, node *meta.SchemaElement, path leaf, as role, depth int) error {
	if err := w.nesting.Check(int64(depth)); err != nil {
		return err
	}
	if err := w.charge(int64(structSize + len(path.name) + len(node.Name))); err != nil {
		return err
	}
	repeated := node.RepetitionType.V == meta.Repeated
	if as == wrapper && !repeated {
		as = named
	}
	if as == named {
		path.name = joinPath(path.name, node.Name)
		path.steps++
	}
	if node.RepetitionType.V != meta.Required {
		path.defined++
	}
	if repeated {
		path.lists = append(slices.Clip(path.lists), path.defined)
	}
	if !node.Type.Valid || node.NumChildren.V > 0 {
		return w.group(parent, node, path, as, depth)
	}
	path.index = len(w.leaves)
	w.leaves = append(w.leaves, &path)
	var err error
	path.elementType, err = typeOf(node)
	return err
}

func (w *schemaWalk) group(parent, node *meta.SchemaElement, path leaf, as role, depth int) error {
	childRole := named
	switch {
	case as == wrapper && isMap(parent):
		first := len(w.leaves)
		err := w.children(node, path, named, depth)
		if pair := w.leaves[first:]; len(pair) == 2 && pair[1].steps == path.steps+1 {
			pair[0].mapped = pair[1]
		}
		return err
	case node.NumChildren.V == 1 && (isList(node) || isMap(node)):
		childRole = wrapper
	case as == wrapper && wrapsElement(parent, node):
		childRole = element
	}
	return w.children(node, path, childRole, depth)
}

func joinPath(parent, name string) string {
	if parent == "" {
		return strings.Clone(name)
	}
	return parent + "." + name
}

func isList(node *meta.SchemaElement) bool {
	_, stated := node.LogicalType.Value.(*meta.ListType)
	return stated || converted(node, deprecated.List)
}

func isMap(node *meta.SchemaElement) bool {
	_, stated := node.LogicalType.Value.(*meta.MapType)
	return stated || converted(node, deprecated.Map) || converted(node, deprecated.MapKeyValue)
}

func converted(node *meta.SchemaElement, to deprecated.ConvertedType) bool {
	return node.ConvertedType.Valid && node.ConvertedType.V == to
}

// wrapsElement is false if the repeated node is itself the element: "Backward-compatibility rules" in LogicalTypes.md.
func wrapsElement(list, repeated *meta.SchemaElement) bool {
	return repeated.NumChildren.V == 1 && repeated.Name != "array" && repeated.Name != list.Name+"_tuple"
}

// newSchema names the leaves. Of two with one path, that whose own name has the dots wins.
func newSchema(leaves []*leaf) *schema {
	s := &schema{leaves: leaves, byName: map[string]*leaf{}}
	for _, l := range leaves {
		s.longest = max(s.longest, len(l.name))
		other := s.byName[l.name]
		if other == nil {
			s.names = append(s.names, l.name)
		}
		if other == nil || l.steps < other.steps {
			s.byName[l.name] = l
		}
	}
	return s
}
