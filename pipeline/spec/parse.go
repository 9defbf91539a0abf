package spec

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"math"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
)

// Parse reads a spec strictly, validates it and fills in the defaults that
// need no data. Its errors have the line and column at fault.
func Parse(body []byte, limits limit.Set) (*Spec, error) {
	if err := limits.Body.Check(int64(len(body))); err != nil {
		return nil, err
	}
	text, err := textOf(body)
	if err != nil {
		return nil, invalid("the spec", "is not UTF-8 text").WithHint("save it as UTF-8").At(placeAt(text, len(text)))
	}
	var document json.RawMessage
	if err := json.Unmarshal(text, &document); err != nil {
		return nil, syntaxFault(text, err)
	}
	var s Spec
	err = decoder{limits}.decode(document, &s)
	if err == nil {
		err = s.Complete(limits)
	}
	if err != nil {
		problem := fault.From(err)
		return nil, problem.At(Locate(problem, text))
	}
	return &s, nil
}

// textOf gives a body as UTF-8, or as much as precedes the error.
func textOf(body []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.UTF8Validator), body)
	return text, err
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

// invalid reports that the part of the spec at path is wrong. Locate relies on the path coming first.
func invalid(path, format string, args ...any) *fault.Error {
	return fault.New(fault.Invalid, "invalid_spec", "%s "+format, append([]any{path}, args...)...)
}
