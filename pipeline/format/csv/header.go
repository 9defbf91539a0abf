package csv

import (
	"batchwell/pipeline/fault"
	"batchwell/pipeline/spec"
)

// namedElsewhere is the error for a key that another of the file's first rows holds, or nil.
func (f *csvFile) namedElsewhere(key spec.Key) *fault.Error {
	for _, row := range f.OtherHeaders {
		if row.Line != f.HeaderLine && holdsName(row.Names, key) {
			return fault.New(fault.BadData, "header_unclear", "the table has no column %s, but line %d holds that name: %s", key, row.Line, fault.List(row.Names)).
				WithHint("if that line is the header, set csv.skip_rows to %d", row.Line-1).At(fault.Place{File: f.path, Line: row.Line})
		}
	}
	return nil
}

func holdsName(row []string, key spec.Key) bool {
	return !key.ByNumber && len(newCSVNames(row).find(key.Name)) > 0
}
