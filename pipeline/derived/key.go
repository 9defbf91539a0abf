package derived

import (
	"crypto/sha256"
	"encoding/binary"

	"batchwell/pipeline/state"
)

// Key names a stored thing by all that decides its bytes.
type Key state.Name

// NewKey hashes the kind of thing, the version of its encoding and meaning, and what it is made from.
func NewKey(kind string, version int, parts ...string) Key {
	text := binary.AppendVarint(make([]byte, 0, 256), int64(version))
	text = appendPart(text, kind)
	for _, part := range parts {
		text = appendPart(text, part)
	}
	sum := sha256.Sum256(text)
	return Key(sum[:len(Key{})])
}

func appendPart(text []byte, part string) []byte {
	text = binary.AppendUvarint(text, uint64(len(part)))
	return append(text, part...)
}

func (k Key) String() string { return state.Name(k).String() }
