package infer

import (
	"bytes"
	"maps"
	"math"
	"unicode/utf8"

	"batchwell/imaging"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/record"
	"batchwell/pipeline/spec"
)

// span is the least and the most of some values.
type span[T int | int64 | float64] struct {
	least, most T
	seen        bool
}

func (s *span[T]) add(value T) {
	if !s.seen {
		*s = span[T]{value, value, true}
	}
	s.least, s.most = min(s.least, value), max(s.most, value)
}

func (s *span[T]) merge(other span[T]) {
	if other.seen {
		s.add(other.least)
		s.add(other.most)
	}
}

// trait is something that at least one value shows.
type trait uint16

const (
	storedInts trait = 1 << iota
	storedFloats
	storedBytes
	storedText
	storedFile
	inSteps
	notInSteps
	rowsDisagree
	notUTF8
	emptyText
	// missingNumber is an empty cell or a marker such as NA, writtenMissing only the
	// latter, and markedMissing one of the spec's own markers.
	missingNumber
	writtenMissing
	markedMissing
	fractions
	flags
	// identifiers are digits that no number keeps whole: 007, or twenty of them.
	identifiers
)

// tally sums up the values under one key.
type tally struct {
	key    spec.Key
	format string
	traits trait
	// present counts the records with a value, and elements their strings or cells.
	present, elements int64
	// counts has each record's number of values, steps its number of steps, and stepCounts each step's values.
	counts, steps, stepCounts span[int]
	ints                      span[int64]
	numbers                   span[float64]
	sizes                     span[int]

	// formattedCells counts those among notNumbers that look like $1,200 or 1.234.
	numberCells, formattedCells int64
	// blank counts the records whose cells all mark a missing number.
	blank      int64
	notNumbers examples
	imageCount int64
	notImages  examples
	images     Images
	tensors    tensors
	// labels has a folder's classes, and names some cells by record, which may name image files.
	labels map[string]struct{}
	names  map[int64]string
	// dir is the folder of those files. whyText says why a likely one was not taken.
	dir     *string
	whyText string
}

func newTally(key spec.Key, data record.Source) *tally {
	t := &tally{key: key, format: data.Describe().Format, names: map[int64]string{}}
	if t.format == spec.FormatFolder && key.Name == "label" {
		t.labels = map[string]struct{}{}
	}
	return t
}

func (t *tally) has(traits trait) bool { return t.traits&traits != 0 }

func (t *tally) mark(traits trait, shown bool) {
	if shown {
		t.traits |= traits
	}
}

func (t *tally) merge(o *tally) {
	t.traits |= o.traits
	t.present, t.elements = t.present+o.present, t.elements+o.elements
	t.numberCells, t.imageCount = t.numberCells+o.numberCells, t.imageCount+o.imageCount
	t.formattedCells, t.blank = t.formattedCells+o.formattedCells, t.blank+o.blank
	t.counts.merge(o.counts)
	t.steps.merge(o.steps)
	t.stepCounts.merge(o.stepCounts)
	t.ints.merge(o.ints)
	t.numbers.merge(o.numbers)
	t.sizes.merge(o.sizes)
	t.notNumbers.merge(o.notNumbers)
	t.notImages.merge(o.notImages)
	t.images.merge(o.images)
	t.tensors.merge(o.tensors)
	if t.labels != nil {
		maps.Copy(t.labels, o.labels)
	}
	maps.Copy(t.names, o.names)
}

func (s *surveyor) add(t *tally, v *record.Value) error {
	t.addSizes(v)
	switch v.Kind {
	case record.Numbers:
		t.addNumbers(v)
	case record.File:
		t.traits |= storedFile
		return s.sampleFile(t, v.File)
	case record.Text:
		t.traits |= storedText
		s.addCells(t, v)
	case record.Bytes:
		t.traits |= storedBytes
	}
	if v.Kind == record.Bytes || v.Kind == record.Text {
		s.addBytes(t, v.Bytes)
	}
	return nil
}

func (t *tally) addSizes(v *record.Value) {
	if v.Kind == record.Missing || v.Len() == 0 && !v.Nested() {
		return
	}
	t.present++
	t.counts.add(v.Len())
	if !v.Nested() {
		t.traits |= notInSteps
		return
	}
	t.traits |= inSteps
	t.steps.add(len(v.AppendCounts(nil, 1)))
	for _, count := range v.AppendCounts(nil, 1) {
		t.stepCounts.add(count)
	}
}

func (t *tally) addNumbers(v *record.Value) {
	numbers := v.Tensor()
	if v.DType.IsInteger() {
		t.traits |= storedInts
		for i := range v.Len() {
			t.ints.add(numbers.Int(i))
		}
		return
	}
	t.traits |= storedFloats
	for i := range v.Len() {
		t.addFloat(numbers.Float(i))
	}
}

func (t *tally) addFloat(value float64) {
	if !math.IsNaN(value) && !math.IsInf(value, 0) {
		t.numbers.add(value)
	}
}

func (s *surveyor) addBytes(t *tally, values [][]byte) {
	for i, value := range values {
		t.elements++
		t.sizes.add(len(value))
		t.mark(emptyText, len(value) == 0)
		t.mark(notUTF8, !t.has(notUTF8) && !utf8.Valid(value))
		switch {
		case t.labels != nil:
			t.labels[string(value)] = struct{}{}
		case t.format == spec.FormatCSV:
			if i == 0 && len(value) > 0 && len(value) <= maxName && s.sampled() {
				t.names[s.record] = string(value)
			}
		case imaging.IsImage(value):
			if t.imageCount++; i == 0 && s.sampled() {
				t.images.add(value)
			}
		default:
			t.tensors.add(value, s.Limits.Record)
			t.notImages.add(s.record, func() *fault.Error { return notAnImage(value).At(s.reader.Place(s.loaded)) })
		}
	}
}

func (s *surveyor) addCells(t *tally, v *record.Value) {
	blanks := 0
	for _, cell := range v.Bytes {
		t.mark(rowsDisagree, !bytes.Equal(cell, v.Bytes[0]))
		t.mark(markedMissing, v.Notation.MissingString(cell))
		if whole, ok := v.Notation.Int(cell); ok {
			t.ints.add(whole)
			t.mark(fractions, bytes.ContainsAny(cell, ".,"))
			t.mark(identifiers, len(cell) > 1 && cell[0] == '0' && isDigits(cell))
		} else if number, ok := v.Notation.Float(cell); ok {
			t.addFloat(number)
			t.traits |= fractions
			t.mark(identifiers, isDigits(cell))
		} else if v.Notation.MissingNumber(cell) {
			blanks++
			t.traits |= missingNumber
			t.mark(writtenMissing, len(cell) > 0)
			continue
		} else if _, ok := v.Notation.Bool(cell); ok {
			t.traits |= flags
			continue
		} else {
			if unsigned := bytes.TrimLeft(cell, "+-$€£"); len(unsigned) > 0 && len(bytes.TrimLeft(unsigned, "0123456789.,'%€")) == 0 {
				t.formattedCells++
			}
			t.notNumbers.add(s.record, func() *fault.Error { return v.Notation.WhyNot(cell).At(s.reader.Place(s.loaded)) })
			continue
		}
		t.numberCells++
	}
	if blanks == len(v.Bytes) {
		t.blank++
	}
}

func isDigits(cell []byte) bool {
	return !bytes.ContainsFunc(cell, func(r rune) bool { return r < '0' || r > '9' })
}
