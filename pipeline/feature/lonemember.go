package feature

import (
	"fmt"
	"slices"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/record"
)

// nameLoneMember adds to the error for a tar's sample of one member, such as a README.md. That stays a record:
// leaving it out unasked would renumber the later ones, and so move splits and cursors.
func (x *Extractor) nameLoneMember(problem *fault.Error) *fault.Error {
	entries, _ := x.Reader.Entries(x.loaded) // The error stands without them.
	members := slices.DeleteFunc(entries, func(e record.Entry) bool { return e.Depth > 0 })
	if len(members) != 2 || members[0].Key.Name != "__key__" || members[0].Value.Kind != record.Text {
		return problem
	}
	sample := string(members[0].Value.Bytes[0])
	named := problem.WithHint(`if that is a side file, leave it out with "where": %q. Otherwise %s`,
		fmt.Sprintf("__key__ != %s", fault.Quote(sample)), problem.Hint)
	named.Detail += ", from its only member " + fault.Quote(sample+"."+members[1].Key.Name)
	return named
}
