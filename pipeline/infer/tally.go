package infer

import (
	"bytes"
	"slices"

	"batchwell/imaging"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

// reading is a key, and how a feature takes its values.
type reading struct {
	Key      spec.Key
	Optional bool
	// Splits is true if each text is a list, with this Separator if any.
	Splits    bool
	Separator string
}

// tally sums up the values under one key. Merging gives the same result however the records were divided.
type tally struct {
	Reading reading
	Traits  traits
	// Present counts the records with a value, and Blank those of them whose cells all lack a number.
	Present, Blank int64
	// Empty counts those of Blank whose cells hold nothing at all.
	Empty int64
	// Position orders the keys: by the first record that has this one, and by its place there.
	Position [2]int64
	Sampled  slots
	// Unreadable has the records in which this document, or this path into one, cannot be read.
	Unreadable flaws
	// Rows is equal in two tallies whose lists are as long in every record, and have their gaps in the same rows.
	Rows uint64
	// Counts has each record's number of elements, and Axes the sizes of the values that have axes.
	Counts span[int]
	Axes   []span[int]

	// Plain has the stored numbers and the cells that are one plain number, and Marked all other elements.
	Plain, Marked elements
	Lists         cellLists
	Names         nameSample
	Tails         tails

	// Strings counts the elements that may hold an image or a tensor, and Sizes has their lengths.
	Strings    int64
	Sizes      span[int]
	ImageCount int64
	NotImages  flaws
	Images     Images
	Audio      flaws
	// Serialized has TensorFlow's tensors, and Arrays those of numpy.save.
	Serialized, Arrays tensors
}

func (t *tally) merge(other *tally) {
	t.Traits |= other.Traits
	t.Present += other.Present
	t.Blank += other.Blank
	t.Empty += other.Empty
	t.placeAt(other.Position)
	t.Tails.merge(other.Tails)
	t.Sampled.merge(other.Sampled)
	t.Unreadable.merge(other.Unreadable)
	t.Rows += other.Rows
	t.Counts.merge(other.Counts)
	t.mergeAxes(other.Axes)
	t.Plain.merge(&other.Plain)
	t.Marked.merge(&other.Marked)
	t.Lists.merge(&other.Lists)
	t.Names.merge(&other.Names)
	t.Strings += other.Strings
	t.Sizes.merge(other.Sizes)
	t.ImageCount += other.ImageCount
	t.NotImages.merge(other.NotImages)
	t.Images.merge(&other.Images)
	t.Audio.merge(other.Audio)
	t.Serialized.merge(other.Serialized)
	t.Arrays.merge(other.Arrays)
}

// placeAt keeps the earliest position. Places count from 1, so the zero value is none.
func (t *tally) placeAt(position [2]int64) {
	if position[1] > 0 && (t.Position[1] == 0 || slices.Compare(position[:], t.Position[:]) < 0) {
		t.Position = position
	}
}

// whole sums up the elements as they stand, unsplit.
func (t *tally) whole() *elements {
	var all elements
	all.merge(&t.Plain)
	all.merge(&t.Marked)
	return &all
}

func (t *tally) add(v *record.Value, at *position) error {
	// Reading may run out of memory, and the record is then visited again: so it comes before any counting.
	if v.Kind == record.File {
		t.Traits |= storedFile
		if err := at.sampleFile(v.File, &t.Images, &t.NotImages); err != nil {
			return err
		}
	}
	if !t.addSizes(v, at) {
		return nil
	}
	switch v.Kind {
	case record.Numbers:
		t.Plain.addStored(v, at)
		t.Tails.add(v, at.slot)
	case record.Text:
		t.Traits |= storedText
		t.addCells(v, at)
	case record.Bytes:
		t.Marked.Traits |= storedBytes
		for i, value := range v.Bytes {
			if !isNull(v, i) {
				t.Marked.addString(value)
				t.addEncoded(value, i, at)
			}
		}
	}
	if at.namesFiles && at.slot != notSampled {
		t.Names.add(t.Reading.Key, at.slot, v)
	}
	t.Marked.Traits.mark(null, len(v.Valid) > 0)
	return nil
}

func (t *tally) addCells(v *record.Value, at *position) {
	var first []byte
	blanks := 0
	for i, cell := range v.Bytes {
		if isNull(v, i) {
			continue
		}
		if t.addCell(cell, v.Notation, at, i) {
			blanks++
		}
		if !at.table {
			t.addEncoded(cell, i, at)
		}
		if at.grouped && len(cell) > 0 {
			t.Rows += mix(at.number, int64(i))
			t.Traits.mark(rowsDisagree, first != nil && !bytes.Equal(cell, first))
			first = cell
		}
	}
	if blanks > 0 && blanks == len(v.Bytes) {
		t.Blank++
		t.Empty += int64(oneIf(at.table && v.Size() == 0))
	}
}

// addCell reports whether the cell lacks a number.
func (t *tally) addCell(cell []byte, notation record.Notation, at *position, index int) (blank bool) {
	if t.Reading.Splits {
		for i, item := range at.split(cell, notation, t.Reading.Separator, tensor.Int64) {
			t.Marked.addCell(item, notation, at, i)
		}
		return false
	}
	mayBeList := at.table && !at.grouped && holdsSpaceOrComma(cell)
	if !mayBeList && t.Plain.addNumber(cell, notation, at, index) {
		return false
	}
	t.Marked.addCell(cell, notation, at, index)
	if notation.MissingNumber(cell) {
		return true
	}
	if at.table && !at.grouped {
		t.Lists.add(cell, notation, at)
	}
	return false
}

// holdsSpaceOrComma is quicker than bytes.ContainsAny on a short cell.
func holdsSpaceOrComma(cell []byte) bool {
	for _, b := range cell {
		if b == ' ' || b == ',' {
			return true
		}
	}
	return false
}

// addEncoded looks for an image, a tensor or audio in the index-th string of a record.
func (t *tally) addEncoded(value []byte, index int, at *position) {
	t.Strings++
	t.Sizes.add(len(value))
	if !imaging.IsImage(value) {
		t.addTensor(value, at.in.Limits.Record)
		t.addIfAudio(value, at)
		at.blame(&t.NotImages, func() error { return notAnImage(value) })
		return
	}
	t.ImageCount++
	if index == 0 && at.slot != notSampled {
		t.Images.add(value, at.slot)
	}
}
