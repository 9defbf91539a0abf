package spec

import (
	"bytes"
	"cmp"
	"encoding/json"
	"iter"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"batchwell/pipeline/fault"
)

// partPrefix matches what InPart puts before a detail.
var partPrefix = regexp.MustCompile(`^mix\[\d+]: `)

// A node is a value in a spec's text.
type node struct {
	// name is the value's key, or its index as "[2]".
	name string
	// at is the offset of the key, or of the value if it has none, and valueAt that of the value.
	at, valueAt int
	raw         json.RawMessage
}

// Locate gives the line and column of what a problem is about in a spec's body, or no place if that is not known.
// It goes to the problem's feature, along the path with which the detail begins, and on to a key or string
// that the problem names.
func Locate(problem *fault.Error, body []byte) fault.Place {
	isOfSpec := problem.Code == "invalid_spec" || problem.Code == "unknown_key"
	if isOfSpec && problem.File == "" && problem.Line > 0 {
		return fault.Place{Line: problem.Line, Column: problem.Column}
	}
	text, err := textOf(body)
	if err != nil || !json.Valid(text) {
		return fault.Place{}
	}
	root := node{raw: bytes.TrimLeft(text, jsonSpace)}
	root.valueAt = len(text) - len(root.raw)
	root.at = root.valueAt

	found := root.find(*problem)
	if found.at == root.at && !isOfSpec {
		return fault.Place{}
	}
	return placeAt(text, found.at)
}

// find looks for a problem of a mix's part in the part, and then in the keys that it takes from the spec.
func (n node) find(problem fault.Error) node {
	scope := n
	if prefix := partPrefix.FindString(problem.Detail); prefix != "" {
		scope = n.follow(prefix)
		problem.Detail = problem.Detail[len(prefix):]
	}
	for _, from := range []node{scope, n} {
		if found := from.keyOf(&problem); found.at != from.at {
			return found
		}
	}
	return scope
}

// keyOf gives the key that a problem is about, or n.
func (n node) keyOf(problem *fault.Error) node {
	quoted := firstQuoted(problem.Detail)
	found := n.follow(problem.Detail)
	feature := n.follow("features." + problem.Feature)
	switch {
	case found.at != n.at:
		return found.naming(quoted)
	case problem.Feature != "" && feature.name == problem.Feature:
		return feature.follow(problem.Detail).naming(quoted)
	case problem.Kind == fault.NotFound || problem.Kind == fault.Forbidden || problem.Code == "bad_pattern":
		return n.follow("files").naming(cmp.Or(problem.File, quoted))
	case problem.Code == "missing_key":
		return n.reading(quoted)
	case problem.Kind == fault.Invalid:
		return n.naming(quoted)
	}
	return n
}

// reading goes to the first feature that reads a source, or else to a key such as split_by that does.
func (n node) reading(source string) node {
	if features := n.follow("features"); features.at != n.at {
		for feature := range features.children() {
			from := feature.follow("from")
			if from.at == feature.at && feature.name == source {
				return feature
			}
			if from.at != feature.at && (from.text() == source || from.naming(source).at != from.at) {
				return from
			}
		}
	}
	return n.naming(source)
}

// follow goes as far as it can along the path with which a text begins. Keys may hold dots, so the longest wins.
func (n node) follow(text string) node {
	var next *node
	for child := range n.children() {
		rest, ok := strings.CutPrefix(text, child.name)
		endsThere := rest == "" || strings.ContainsRune(".[: ", rune(rest[0]))
		if ok && endsThere && (next == nil || len(child.name) > len(next.name)) {
			next = &child
		}
	}
	if next == nil {
		return n
	}
	return next.follow(strings.TrimPrefix(text[len(next.name):], "."))
}

// naming goes to the last child that has a name as its key or its value.
func (n node) naming(name string) node {
	found := n
	for child := range n.children() {
		if name != "" && (child.name == name || child.text() == name) {
			found = child
		}
	}
	return found
}

// text is empty unless the value is a string.
func (n node) text() (value string) {
	_ = json.Unmarshal(n.raw, &value)
	return value
}

func firstQuoted(detail string) string {
	literal, _ := strconv.QuotedPrefix(detail[max(strings.IndexByte(detail, '"'), 0):])
	quoted, _ := strconv.Unquote(literal)
	return quoted
}

func (n node) children() iter.Seq[node] {
	return func(yield func(node) bool) {
		if n.raw[0] != '{' && n.raw[0] != '[' {
			return
		}
		stream := json.NewDecoder(bytes.NewReader(n.raw))
		_, _ = stream.Token() // The text is valid.
		for i := 0; stream.More(); i++ {
			rest := bytes.TrimLeft(n.raw[stream.InputOffset():], jsonSpace+",")
			child := node{name: "[" + strconv.Itoa(i) + "]", at: n.valueAt + len(n.raw) - len(rest)}
			if n.raw[0] == '{' {
				key, _ := stream.Token()
				child.name, _ = key.(string)
			}
			_ = stream.Decode(&child.raw)
			child.valueAt = n.valueAt + int(stream.InputOffset()) - len(child.raw)
			if !yield(child) {
				return
			}
		}
	}
}

// placeAt counts lines and characters from 1.
func placeAt(text []byte, offset int) fault.Place {
	before := text[:offset]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return fault.Place{Line: int64(bytes.Count(before, []byte{'\n'}) + 1), Column: int64(utf8.RuneCount(line) + 1)}
}
