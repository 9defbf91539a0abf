// Package jsonvalue finds record values in JSON text by their paths.
package jsonvalue

import (
	"bytes"
	"strings"

	"github.com/valyala/fastjson"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
)

const (
	// nodeSize is about what each element takes once parsed.
	nodeSize = 128
	// The memory for more elements than this is not kept for the next text.
	keptNodes = 1 << 14
)

// Document is one parsed text, meant for reuse by one goroutine. The zero value is ready.
type Document struct {
	parser fastjson.Parser
	root   *fastjson.Value
	size   int64
	// level and next are the nodes at one depth of lists, and at the one below.
	level, next []node
	text        []byte
}

// node is a place on a path. value is nil for null, or if there is nothing there.
type node struct {
	value *fastjson.Value
	rest  string
}

// Parse replaces the document. bound is for its size once parsed. NaN, which Python writes, is a number.
func (d *Document) Parse(text []byte, bound limit.Limit) (err error) {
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
	d.root, err = d.parser.ParseBytes(bytes.TrimPrefix(text, []byte("\ufeff")))
	if err != nil {
		return fault.Content("bad_json", "expected JSON, and found %s", fault.Quote(text)).
			WithHint(`write it again as valid JSON, or set "on_error": "skip" to leave such records out`).WithCause(err)
	}
	return nil
}

// Paths lists, in the text's order, up to most of the paths that end in something other than objects.
// A null outside any list is left out.
func (d *Document) Paths(most int) []string {
	var paths []string
	seen := map[string]bool{"": true}
	var visit func(v *fastjson.Value, path string, inList bool)
	visit = func(v *fastjson.Value, path string, inList bool) {
		items := v.GetArray()
		switch {
		case len(paths) == most:
		case v.Type() == fastjson.TypeObject:
			v.GetObject().Visit(func(key []byte, child *fastjson.Value) {
				visit(child, path+"."+string(key), inList)
			})
		case len(items) > 0:
			for _, item := range items {
				visit(item, path, true)
			}
		case !seen[path] && (inList || v.Type() != fastjson.TypeNull):
			seen[path] = true
			paths = append(paths, path[1:])
		}
	}
	visit(d.root, "", false)
	return paths
}

// descend follows a node's path through objects, as far as its end or a list.
func descend(n node) node {
	for n.value != nil && n.rest != "" && n.value.Type() == fastjson.TypeObject {
		n = child(n)
	}
	if n.value == nil || n.value.Type() == fastjson.TypeNull || n.rest != "" && !isList(n.value) {
		return node{}
	}
	return n
}

// child takes the longest key that the path starts with. Of keys that repeat the last counts, as in Python.
func child(n node) (best node) {
	longest := 0
	n.value.GetObject().Visit(func(key []byte, value *fastjson.Value) {
		if len(key) < longest || len(key) > len(n.rest) || n.rest[:len(key)] != string(key) {
			return
		}
		rest, goesOn := strings.CutPrefix(n.rest[len(key):], ".")
		if goesOn && (isList(value) || value.Type() == fastjson.TypeObject) || !goesOn && rest == "" {
			best = node{value, rest}
			longest = len(key)
		}
	})
	return best
}

func isList(v *fastjson.Value) bool { return v != nil && v.Type() == fastjson.TypeArray }
