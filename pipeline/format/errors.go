package format

import (
	"errors"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/storage"
)

// ReplaceFile is the remedy for a damaged file.
const ReplaceFile = `copy or write the file again, or leave it out of "files"`

// InFile names the file in a fault, and passes other errors as they are.
func InFile(err error, info storage.Info) error { return At(err, fault.Place{File: info.Path}) }

// At places a fault, and passes other errors as they are.
func At(err error, place fault.Place) error {
	if e, ok := errors.AsType[*fault.Error](err); ok {
		return e.At(place)
	}
	return err
}

// MixedFormats is the error for two files that cannot be in one dataset.
func MixedFormats(file, is, other, otherIs string) *fault.Error {
	return fault.New(fault.BadData, "mixed_formats", "the files are of different formats: %s is %s, and %s is %s",
		fault.Quote(file), is, fault.Quote(other), otherIs).
		WithHint(`narrow "files" to the files of one format`).At(fault.Place{File: file})
}

// CheckRecords refuses a number that a source of count records does not have.
func CheckRecords(records []int64, count int64) error {
	for _, n := range records {
		if uint64(n) >= uint64(count) {
			return fault.New(fault.NotFound, "no_such_record", "there is no record %d: the dataset has %d", n, count).
				WithHint("records are numbered from 0")
		}
	}
	return nil
}

// UnknownKey is the error for a key that no record can have. what names the
// holder of the known keys, as in "the table".
func UnknownKey(key spec.Key, known []string, what string) *fault.Error {
	const remedy = `change "from" to one of those, or remove the feature`
	err := fault.New(fault.BadData, "missing_key", "%s has no %s; it has %s", what, key, fault.List(known))
	if key.ByNumber {
		return err.WithHint(remedy)
	}
	return err.WithHint("%s", fault.DidYouMean(key.Name, known, remedy))
}

// NamesOf refuses column numbers for a format whose values have only names.
func NamesOf(keys []spec.Key, format string) ([]string, error) {
	names := make([]string, len(keys))
	for i, key := range keys {
		if key.ByNumber {
			return nil, fault.New(fault.BadData, "missing_key",
				"the spec asks for %s, but the values in %s files have names, not numbers", key, format).
				WithHint(`give "from" as a string; inspect lists the names`)
		}
		names[i] = key.Name
	}
	return names, nil
}
