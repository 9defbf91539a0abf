package source

import (
	"unsafe"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/record"
	"batchwell/pipeline/source/csvtext"
	"batchwell/pipeline/spec"
)

// setPlainText makes v one piece of text that is not from a CSV.
func setPlainText(v *record.Value, text []byte) {
	v.Kind, v.Notation, v.Bytes = record.Text, csvtext.Plain, append(v.Bytes[:0], text)
}

// readOnlyBytes views text without copying it.
func readOnlyBytes(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

// unknownKey is the error for a key that no record can have. what names the
// holder of the known keys, as in "the table".
func unknownKey(key spec.Key, known []string, what string) *fault.Error {
	err := fault.New(fault.BadData, "missing_key", "%s has no %s; it has %s", what, key, fault.List(known))
	if key.ByNumber || len(known) == 0 {
		return err.WithHint(`change "from" to one of those`)
	}
	return err.WithHint(`did you mean %s? Change "from", or remove the feature`, fault.Quote(fault.Nearest(key.Name, known)))
}

// namesOf refuses column numbers for a format whose values have only names.
func namesOf(keys []spec.Key, format string) ([]string, error) {
	names := make([]string, len(keys))
	for i, key := range keys {
		if names[i] = key.Name; key.ByNumber {
			return nil, fault.New(fault.BadData, "missing_key", "the spec asks for %s, but the values in %s files have names, not numbers", key, format).
				WithHint(`give "from" as a string; inspect lists the names`)
		}
	}
	return names, nil
}
