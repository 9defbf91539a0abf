package infer

import (
	"bytes"
	"encoding/gob"
	"encoding/json"

	"batchwell/pipeline/derived"
	"batchwell/pipeline/record"
)

// storedVersion changes with what a pass counts, and with the types that hold it.
const storedVersion = 5

// stored gives what pass finds in this version of the data, and runs it only if the state folder lacks that.
// The result may depend on nothing else than the limits and on given.
func stored[T any](in Input, kind string, given any, pass func() (*T, error)) (*T, error) {
	settings, err := json.Marshal([]any{given, in.Limits.Features.Max, in.Limits.Record.Max})
	if err != nil {
		return nil, err
	}
	version := record.VersionOf(in.Data)
	key := derived.NewKey(kind, storedVersion, string(version[:]), string(settings))
	found := new(T)
	saved, ok := in.Derived.Load(key)
	if ok && gob.NewDecoder(bytes.NewReader(saved)).Decode(found) == nil {
		return found, nil
	}
	found, err = pass()
	if err != nil {
		return nil, err
	}
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(found); err != nil {
		return nil, err
	}
	in.Derived.Save(key, encoded.Bytes())
	return found, nil
}
