// Package jsonvalue finds record values in JSON text by their paths.
package jsonvalue

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"batchwell/pipeline/limit"
)

const (
	// nodeSize is about what each element takes once parsed.
	nodeSize = 64
	// The memory for more elements than this is not kept for the next text.
	keptNodes = 1 << 14
)

// Document is one text, meant for reuse by one goroutine. The zero value is ready.
type Document struct {
	root []byte
	size int64
	// top has the members of the root, and inner those of the object last entered.
	top, inner []member
	// level and next are the nodes at one depth of lists, and at the one below.
	level, next []node
}

type member struct{ key, value []byte }

// node is a place on a path. value is nil for null, or if there is nothing there.
type node struct {
	value []byte
	rest  string
}

// Parse checks a text and takes it. Values may point into it.
func (d *Document) Parse(text []byte, limits *limit.Set) error {
	text = Trim(text)
	if err := Check(text, limits.Nesting); err != nil {
		return err
	}
	return d.Take(text, limits.Record)
}

// Take is Parse for a text that has passed Check. bound is for its size once parsed.
func (d *Document) Take(text []byte, bound limit.Limit) error {
	if d.size > keptNodes*nodeSize {
		*d = Document{}
	}
	d.size = int64(len(text)) * nodeSize
	if d.size > min(bound.Max, keptNodes*nodeSize) {
		marks := bytes.Count(text, []byte(",")) + bytes.Count(text, []byte("[")) + bytes.Count(text, []byte("{"))
		d.size = int64(marks*nodeSize + len(text))
	}
	if d.size > bound.Max {
		bound.What = "the size of a record's JSON once parsed"
		return bound.Exceeded()
	}
	d.root = text
	d.top = d.top[:0]
	if isObject(text) {
		d.top = appendMembers(d.top, text)
	}
	return nil
}

func appendMembers(members []member, object []byte) []member {
	key, rest := next(object[1:])
	for ; key != nil; key, rest = next(rest) {
		var value []byte
		value, rest = next(rest)
		members = append(members, member{unquote(nil, key), value})
	}
	return members
}

// unquote uses room only for a string with escapes. A lone surrogate becomes U+FFFD.
func unquote(room, quoted []byte) []byte {
	if !hasEscapes(quoted) {
		return quoted[1 : len(quoted)-1]
	}
	text, _ := jsontext.AppendUnquote(room[:0], quoted) // Its only error is for such a surrogate.
	return text
}

func hasEscapes(quoted []byte) bool { return bytes.IndexByte(quoted, '\\') >= 0 }

// descend follows a node's path through objects, as far as its end or a list.
func (d *Document) descend(n node) node {
	for n.rest != "" && isObject(n.value) {
		members := d.top
		if len(n.value) < len(d.root) {
			d.inner = appendMembers(d.inner[:0], n.value)
			members = d.inner
		}
		n = child(members, n.rest)
	}
	if isNull(n.value) || n.rest != "" && !isList(n.value) {
		return node{}
	}
	return n
}

// child takes the longest key that the path starts with. Of keys that repeat the last counts, as in Python.
func child(members []member, path string) (best node) {
	longest := -1
	for _, m := range slices.Backward(members) {
		if len(m.key) <= longest || len(m.key) > len(path) || path[:len(m.key)] != string(m.key) {
			continue
		}
		if len(m.key) == len(path) {
			return node{value: m.value}
		}
		rest, goesOn := strings.CutPrefix(path[len(m.key):], ".")
		if goesOn && (isList(m.value) || isObject(m.value)) {
			best = node{m.value, rest}
			longest = len(m.key)
		}
	}
	return best
}

func isList(value []byte) bool   { return len(value) > 0 && value[0] == '[' }
func isObject(value []byte) bool { return len(value) > 0 && value[0] == '{' }
func isNull(value []byte) bool   { return len(value) == 0 || value[0] == 'n' }
