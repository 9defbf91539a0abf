package spec

import (
	"bytes"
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
	text, err := textOf(body)
	if err != nil || !json.Valid(text) {
		return fault.Place{}
	}
	root := node{raw: bytes.TrimLeft(text, jsonSpace)}
	root.valueAt = len(text) - len(root.raw)
	root.at = root.valueAt

	found := root.find(*problem)
	isOfSpec := problem.Code == "invalid_spec" || problem.Code == "unknown_key"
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
		if found := from.keyOf(&problem).naming(&problem); found.at != from.at {
			return found
		}
	}
	return scope
}

// keyOf gives the key that a problem is about, or n.
func (n node) keyOf(problem *fault.Error) node {
	isOfFiles := problem.Kind == fault.NotFound || problem.Kind == fault.Forbidden || problem.Code == "bad_pattern"
	found := n.follow(problem.Detail)
	switch {
	case found.at != n.at:
		return found
	case problem.Feature != "":
		if feature := n.follow("features." + problem.Feature); feature.name == problem.Feature {
			return feature.follow(problem.Detail)
		}
	case isOfFiles:
		return n.follow("files")
	}
	return n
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

// naming goes to the last key or string in n that is the problem's file, or the first text that it quotes.
func (n node) naming(problem *fault.Error) node {
	literal, _ := strconv.QuotedPrefix(problem.Detail[max(strings.IndexByte(problem.Detail, '"'), 0):])
	quoted, _ := strconv.Unquote(literal)
	found := n
	for child := range n.children() {
		var value string
		_ = json.Unmarshal(child.raw, &value) // Other types leave it empty.
		if quoted != "" && child.name == quoted || value != "" && (value == quoted || value == problem.File) {
			found = child
		}
	}
	return found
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
