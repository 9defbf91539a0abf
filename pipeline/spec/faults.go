package spec

import (
	"bytes"
	"cmp"
	"encoding"
	"encoding/json"
	"errors"
	"reflect"
	"strings"

	"batchwell/pipeline/fault"
)

// misplaced says where keys belong that people often put elsewhere.
var misplaced = map[string]string{
	"shuffle":        "the query, as ?shuffle=true",
	"seed":           "the query, as ?seed=0",
	"epochs":         "the query, as ?epochs=1",
	"shard":          "the query, as ?shard=0",
	"shards":         "the query, as ?shards=1",
	"limit":          "the query, as ?limit=1",
	"batch_size":     `"batch": {"size": ...}`,
	"drop_remainder": `"batch": {"remainder": "drop"}`,
	"drop_last":      `"batch": {"remainder": "drop"}`,
	"transforms":     `a feature's "image"`,
	"channels":       `a feature's "image"`,
	"antialias":      `a feature's "image"`,
	"filter":         `a feature's "image"`,
	"resize":         `a feature's "image": {"transforms": [...]}`,
	"header":         `"csv"`,
	"delimiter":      `"csv"`,
	"quote":          `"csv"`,
	"group_by":       `"csv"`,
}

func unknownKey(path, key string, known []string) error {
	problem := fault.New(fault.Invalid, "unknown_key", "%s has the unknown key %s; its keys are %s",
		cmp.Or(path, "the spec"), fault.Quote(key), fault.List(known))
	if home, ok := misplaced[key]; ok {
		return problem.WithHint("%q belongs in %s", key, home)
	}
	return problem.WithHint("%s", fault.DidYouMean(key, known, "remove it, or use one of those"))
}

func nullFault(path string) error {
	problem := invalid(path, "holds null, where it needs a value")
	if strings.HasSuffix(path, ".shape") || strings.HasSuffix(path, ".pad_to") {
		return problem.WithHint("write -1 for a size that varies")
	}
	return problem.WithHint("write out each value; a mean or offset of 0 and a std of 1 change nothing")
}

func valueFault(path string, raw json.RawMessage, t reflect.Type, err error) error {
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return invalid(path+":", "%s", known.Detail).WithHint("%s", known.Hint)
	}
	if _, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return invalid(path, "must be %s, not %s", describe(t), quoteJSON(raw)).WithHint("change it to %s", describe(t))
	}
	return invalid(path+":", "%v, found %s", err, quoteJSON(raw)).WithHint("change it to one of these forms")
}

func describe(t reflect.Type) string {
	switch {
	case t.Kind() == reflect.String, reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return "a string"
	case t.Kind() == reflect.Bool:
		return "true or false"
	case t.Kind() == reflect.Float64:
		return "a number"
	case strings.HasPrefix(t.Name(), "OneOrMore"):
		return describe(t.Elem()) + " or a list of them"
	case t.Kind() == reflect.Slice:
		return "a list, each element " + describe(t.Elem())
	}
	return "a whole number"
}

// quoteJSON shows a value in a message: itself if it is short, and else its type.
func quoteJSON(raw json.RawMessage) string {
	const shown = 60
	if len(raw) <= shown && !bytes.ContainsRune(raw, '\n') {
		return string(raw)
	}
	return cmp.Or(map[byte]string{'{': "an object", '[': "this list", '"': "a string"}[raw[0]], "this number")
}
