package spec

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"math"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
)

// Parse reads a spec strictly, validates it and fills in the defaults that
// need no data.
func Parse(body []byte, limits limit.Set) (*Spec, error) {
	if err := limits.Body.Check(int64(len(body))); err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.UTF8Validator), body)
	if err != nil {
		return nil, invalid("the spec", "is not UTF-8 text").WithHint("save it as UTF-8")
	}
	var document json.RawMessage
	if err := json.Unmarshal(text, &document); err != nil {
		return nil, syntaxFault(text, err)
	}
	var s Spec
	if err := (decoder{limits}).decode(document, &s); err != nil {
		return nil, err
	}
	if err := s.Complete(limits); err != nil {
		return nil, err
	}
	return &s, nil
}

// ID is the same for specs that differ only in layout, key order or in
// spelling out a default. Users store it, so what it hashes must not change:
// a new key has to be left out when it has its default.
func (s *Spec) ID() string {
	sum := sha256.Sum256(s.Canonical())
	return hex.EncodeToString(sum[:12])
}

// Clone returns a deep copy.
func (s *Spec) Clone() *Spec {
	var clone Spec
	unlimited := limit.Limit{Max: math.MaxInt64}
	reader := decoder{limit.Set{Features: unlimited, Transforms: unlimited}}
	if err := reader.decode(s.Canonical(), &clone); err != nil {
		panic(err)
	}
	return &clone
}

// Canonical is the spec as compact JSON with its keys in a fixed order.
func (s *Spec) Canonical() []byte {
	text, err := json.Marshal(s)
	if err != nil {
		panic(err) // Every field came from JSON.
	}
	return text
}

func syntaxFault(text []byte, err error) error {
	if len(bytes.TrimSpace(text)) == 0 {
		return invalid("the spec", "is empty").WithHint(`send JSON such as {"files": "train.csv"}`)
	}
	problem := invalid("the spec", "is not valid JSON: %v", err).
		WithHint("JSON takes double quotes, true, false and null, and no comments or trailing commas; " +
			"write a backslash as \\\\; curl reads a file with -d @spec.json")
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		before := text[:max(syntax.Offset-1, 0)]
		problem.Line = int64(bytes.Count(before, []byte{'\n'}) + 1)
		problem.Column = int64(len(bytes.Runes(before[bytes.LastIndexByte(before, '\n')+1:])) + 1)
	}
	return problem
}

// invalid reports that the part of the spec at path is wrong.
func invalid(path, format string, args ...any) *fault.Error {
	return fault.New(fault.Invalid, "invalid_spec", "%s "+format, append([]any{path}, args...)...)
}
