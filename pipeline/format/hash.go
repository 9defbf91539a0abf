package format

import (
	"crypto/sha256"
	"encoding/binary"
	"hash"

	"batchwell/pipeline/record"
)

// Hasher hashes a list of values so that no two lists give the same input.
// Stored cursors hold fingerprints made with it, so it must not change.
type Hasher struct {
	state hash.Hash
	line  []byte
}

// NewHasher starts an empty list.
func NewHasher() *Hasher { return &Hasher{state: sha256.New()} }

// Add appends a pair to the list.
func (h *Hasher) Add(text string, number int64) *Hasher {
	h.line = binary.AppendVarint(h.line[:0], int64(len(text)))
	h.line = binary.AppendVarint(append(h.line, text...), number)
	h.state.Write(h.line)
	return h
}

// Sum is the list's digest.
func (h *Hasher) Sum() record.Digest { return record.Digest(h.state.Sum(nil)) }
