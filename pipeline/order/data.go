package order

import (
	"encoding/binary"
	"fmt"
)

// Remainder says what becomes of an epoch's last, smaller step.
type Remainder uint8

// The ways.
const (
	Keep Remainder = iota
	Drop
	Pad
)

// Data is what the order needs to know of a dataset.
type Data struct {
	// Records counts the records before any split.
	Records int64
	// Subset is the split, or nil for all records.
	Subset    *Subset
	BatchSize int
	Remainder Remainder
	// Lengths has one length for each of Records if batches are bucketed, and is nil if not.
	Lengths []uint32

	// Fingerprint covers the files' names, sizes and ends, and how they are split.
	Fingerprint [16]byte
	// Checksum covers as much of the files' content as indexing saw.
	Checksum [16]byte
	// Vocabularies covers the id of every class, and is 0 if there are none.
	Vocabularies int64
	// Misread is the upgrade step if a version 1 cursor points into another reading of the files.
	Misread string
}

// Len counts an epoch's records.
func (d Data) Len() int64 { return d.unshuffled().Len() }

func (d Data) unshuffled() Order {
	if d.Subset != nil {
		return d.Subset
	}
	return fileOrder(d.Records)
}

// Digest is the same on two servers only if a cursor of one resumes on the other.
func (d Data) Digest() string {
	return fmt.Sprintf("%016x", derive(0, d.files(), d.content(), d.Vocabularies))
}

func (d Data) files() int64 {
	key := derive(fold(d.Fingerprint), d.Records)
	if d.Subset != nil {
		key = derive(key, int64(d.Subset.digest))
	}
	return int64(key)
}

func (d Data) content() int64 { return int64(fold(d.Checksum)) }

func fold(digest [16]byte) uint64 {
	return derive(binary.LittleEndian.Uint64(digest[:]), int64(binary.LittleEndian.Uint64(digest[8:])))
}
