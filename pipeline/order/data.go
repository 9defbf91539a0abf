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
	Subset *Subset
	// Mix, if it is set, stands in place of Subset and Lengths.
	Mix *Mix
	// BatchSize counts records, or with a Grouping rows, or is 1 for a Budget.
	BatchSize int
	Remainder Remainder
	// Lengths has one length for each of Records if batches are bucketed or grouped, and is nil if not.
	Lengths  []uint32
	Grouping *Grouping
	// listed is the records that a request names.
	listed List

	// Fingerprint covers the files' names, sizes and ends, and how they are split.
	Fingerprint [16]byte
	// Checksum covers as much of the files' content as indexing saw.
	Checksum [16]byte
	// Vocabularies covers the id of every class and the statistics that standardize found. It is 0 if there are none.
	Vocabularies int64
	// Misread is the upgrade step if a version 1 cursor points into another reading of the files.
	Misread string
}

// Len counts an epoch's records.
func (d Data) Len() int64 {
	if d.Mix != nil {
		return d.Mix.EpochSize
	}
	return d.Unshuffled().Len(0)
}

// Unshuffled is the records of the split, in file order.
func (d Data) Unshuffled() Order {
	switch {
	case d.listed != nil:
		return d.listed
	case d.Subset != nil:
		return d.Subset
	}
	return fileOrder(d.Records)
}

// only is the data with these records in place of its split, mix and buckets.
func (d Data) only(records List) Data {
	d.listed = records
	if d.Mix != nil {
		d.Lengths = d.Mix.Parts[0].Lengths
		d.Mix = nil
	}
	if d.Remainder == Drop {
		d.Remainder = Keep
	}
	if g := d.Grouping; g != nil {
		d.Grouping = &Grouping{Rule: g.Rule, Width: g.Width, Multiple: g.Multiple}
	} else {
		d.Lengths = nil
	}
	return d
}

func (d Data) lengths() lengthTable {
	if d.Mix == nil {
		return lengthTable{d.Lengths}
	}
	var table lengthTable
	for _, part := range d.Mix.Parts {
		table = append(table, part.Lengths)
	}
	return table
}

func (d Data) bucketed() bool {
	return d.Grouping == nil && (d.Lengths != nil || d.Mix != nil && d.Mix.Parts[0].Lengths != nil)
}

func (d Data) budgeted() bool { return d.Grouping != nil && d.Grouping.Rule == Budget }

// varies is true if epochs have different numbers of positions.
func (d Data) varies() bool { return d.Mix != nil && d.Grouping != nil }

// order composes a stream's order.
func (d Data) order(shuffle shuffling, buckets bucketing) Order {
	records := d.Unshuffled()
	switch {
	case d.listed != nil:
		shuffle = shuffling{}
	case d.Mix != nil:
		records = newMixed(d.Mix, shuffle)
	default:
		records = shuffle.of(records)
	}
	if buckets.group > 0 {
		return &bucketed{inner: records, lengths: d.lengths(), layout: buckets, shuffle: shuffle}
	}
	if d.Grouping == nil {
		return records
	}
	cut := windows{grouping: d.Grouping, inner: records, lengths: d.lengths(), shuffle: shuffle, moving: d.Mix != nil}
	if d.Grouping.Rule == Concat {
		return &concatenated{windows: cut}
	}
	return &grouped{windows: cut}
}

// selection identifies all that arranges the records, beside the shuffle. Stored cursors hold it.
func (d Data) selection() (digest int64) {
	if d.listed != nil {
		digest = int64(derive(0, d.listed...))
	}
	if d.bucketed() {
		digest = d.lengths().sample()
	}
	if d.Mix != nil {
		digest = int64(derive(uint64(digest), d.Mix.digest()))
	}
	if d.Grouping != nil {
		digest = int64(derive(uint64(digest), d.Grouping.digestOf(d.lengths())))
	}
	return digest
}

// Digest is the same on two servers only if a cursor of one resumes on the other.
func (d Data) Digest() string {
	return fmt.Sprintf("%016x", derive(0, d.files(), d.content(), d.Vocabularies))
}

// Include makes the data's cursors depend on a part's.
func (d *Data) Include(part Data) {
	binary.LittleEndian.PutUint64(d.Fingerprint[:], derive(fold(d.Fingerprint), part.files()))
	binary.LittleEndian.PutUint64(d.Checksum[:], derive(fold(d.Checksum), part.content()))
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
