package jsonvalue

import (
	"bytes"
	"slices"
)

// MaxPaths bounds the nested paths that are worth listing: a document with more has data for keys.
const MaxPaths = 256

// Path names some values of a document.
type Path struct {
	// Name is its keys, joined by dots. Depth counts them.
	Name  string
	Depth int
}

// Paths lists, in the text's order, the paths that end in something other than objects, but no more than most
// of those with several keys. An object with just the leaf keys is not entered.
func (d *Document) Paths(most int, leafKeys []string) []Path {
	list := pathList{room: most, leafKeys: leafKeys, seen: map[string]bool{}}
	list.visit(d.root, Path{})
	return list.paths
}

type pathList struct {
	paths    []Path
	seen     map[string]bool
	room     int
	leafKeys []string
}

func (l *pathList) visit(value []byte, path Path) {
	switch {
	case l.room == 0 && path.Depth > 1:
	case isObject(value) && (path.Depth == 0 || !hasOnly(value, l.leafKeys)):
		for _, m := range appendMembers(nil, value) {
			l.visit(m.value, path.child(m.key))
		}
	case isList(value) && bytes.IndexByte(value, '{') >= 0:
		for item, rest := next(value[1:]); item != nil; item, rest = next(rest) {
			l.visit(item, path)
		}
	case path.Depth > 0 && !l.seen[path.Name]:
		l.seen[path.Name] = true
		l.paths = append(l.paths, path)
		if path.Depth > 1 {
			l.room--
		}
	}
}

func (p Path) child(key []byte) Path {
	if p.Depth == 0 {
		return Path{string(key), 1}
	}
	return Path{p.Name + "." + string(key), p.Depth + 1}
}

// FoundOnly reports whether the last Lookup, if it gave Bytes, found no value but objects with just these keys.
func (d *Document) FoundOnly(keys []string) bool {
	return !slices.ContainsFunc(d.level, func(n node) bool { return n.value != nil && !hasOnly(n.value, keys) })
}

func hasOnly(value []byte, keys []string) bool {
	if len(keys) == 0 || !isObject(value) {
		return false
	}
	members := appendMembers(nil, value)
	return len(members) == len(keys) && !slices.ContainsFunc(keys, func(key string) bool {
		return child(members, key).value == nil
	})
}
