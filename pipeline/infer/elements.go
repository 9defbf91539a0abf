package infer

import (
	"bytes"
	"math"
	"unicode/utf8"

	"batchwell/pipeline/record"
	"batchwell/pipeline/tensor"
)

// Strings are raw bytes if more than one byte in controlShare is a control character.
const controlShare = 50

// elements sums up numbers, strings or cells, however they nest.
type elements struct {
	Traits  traits
	Ints    span[int64]
	Floats  span[float64]
	Moments moments
	// Sample has a few of the finite numbers of each sampled record, by their place in it.
	Sample [][]float64
	// Numbers counts the cells that are numbers.
	Numbers    int64
	NotNumbers flaws
	Others     otherCells
	// Bytes counts those of all strings, and Controls the ones that text would not hold.
	Bytes, Controls int64
}

func (e *elements) merge(other *elements) {
	e.Traits |= other.Traits
	e.Ints.merge(other.Ints)
	e.Floats.merge(other.Floats)
	e.Moments.merge(other.Moments)
	for place, values := range other.Sample {
		e.sample(place, values...)
	}
	e.Numbers += other.Numbers
	e.Others.merge(other.Others)
	e.NotNumbers.merge(other.NotNumbers)
	e.Bytes += other.Bytes
	e.Controls += other.Controls
}

func (e *elements) addStored(v *record.Value, at *position) {
	numbers := v.Tensor()
	stored := traitOf(v.DType)
	for i := range v.Len() {
		if isNull(v, i) {
			continue
		}
		e.Traits |= stored
		if v.DType.IsInteger() {
			whole := numbers.Int(i)
			e.addInt(whole)
			e.Traits.mark(hugeInts, isHuge(whole))
		} else {
			e.addFloat(numbers.Float(i), at, i)
		}
	}
}

func isNull(v *record.Value, element int) bool { return len(v.Valid) > 0 && !v.Valid[element] }

func traitOf(dtype tensor.DType) traits {
	switch {
	case dtype == tensor.Bool:
		return flags
	case dtype.IsInteger():
		return storedInts
	case dtype == tensor.Float64:
		return storedFloat64
	}
	return storedFloat32
}

func (e *elements) addInt(value int64) {
	e.Ints.add(value)
	e.Moments.add(float64(value))
}

func (e *elements) addFloat(value float64, at *position, index int) {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return
	}
	e.Floats.add(value)
	e.Moments.add(value)
	if at.samples(index) {
		e.sample(index, value)
	}
}

func (e *elements) sample(place int, values ...float64) {
	for len(e.Sample) <= place {
		e.Sample = append(e.Sample, nil)
	}
	e.Sample[place] = append(e.Sample[place], values...)
}

func (e *elements) addString(text []byte) {
	e.Traits.mark(emptyText, len(text) == 0)
	if e.Traits.has(notUTF8) {
		return
	}
	e.Traits.mark(notUTF8, !utf8.Valid(text))
	e.Bytes += int64(len(text))
	for _, b := range text {
		if b < ' ' && (b < '\t' || b > '\r') && b != '\x1b' {
			e.Controls++
		}
	}
}

// addNumber adds a cell if it is a number, the index-th of its record.
func (e *elements) addNumber(cell []byte, notation record.Notation, at *position, index int) bool {
	whole, ok := notation.Int(cell)
	if ok {
		e.Numbers++
		e.addInt(whole)
		e.Traits.mark(fractions, !e.Traits.has(fractions) && bytes.ContainsAny(cell, ".,"))
		e.Traits.mark(identifiers, isZeroPadded(cell))
		e.Traits.mark(hugeInts, isHuge(whole) && record.IsInteger(cell))
		return true
	}
	number, ok := notation.Float(cell)
	if ok {
		e.Numbers++
		e.addFloat(number, at, index)
		e.Traits |= fractions
		e.Traits.mark(identifiers, record.IsInteger(cell))
	}
	return ok
}

// addOther adds a cell that is no number.
func (e *elements) addOther(cell []byte, notation record.Notation, at *position) {
	e.addString(cell)
	e.Traits.mark(null, notation.MissingString(cell))
	_, isFlag := notation.Bool(cell)
	switch {
	case notation.MissingNumber(cell):
		e.Traits.mark(writtenMissing, len(cell) > 0)
	case isFlag:
		e.Traits |= flags
	default:
		e.Others.add(cell)
		at.blame(&e.NotNumbers, func() error { return notation.WhyNotIn(at.table, cell) })
	}
}

func (e *elements) addCell(cell []byte, notation record.Notation, at *position, index int) {
	if !e.addNumber(cell, notation, at, index) {
		e.addOther(cell, notation, at)
	}
}

func isZeroPadded(cell []byte) bool { return len(cell) > 1 && cell[0] == '0' && record.IsInteger(cell) }

// dtype is the plain type that holds every element.
func (e *elements) dtype() tensor.DType {
	hasNumbers := e.Numbers > 0 || e.Traits.has(storedNumbers)
	switch {
	case e.Traits.has(notUTF8), e.Controls*controlShare > e.Bytes:
		return tensor.Bytes
	case e.Traits.has(storedBytes | identifiers), e.NotNumbers.Count > 0:
		return tensor.String
	case e.Traits.has(flags) && !hasNumbers:
		return tensor.Bool
	case !hasNumbers, e.Traits.has(flags) && e.Numbers > 0:
		return tensor.String
	case !e.Traits.has(storedFloat32 | storedFloat64 | fractions):
		return tensor.Int64
	case e.Traits.has(hugeInts) && e.Numbers > 0:
		return tensor.String
	case e.needsFloat64():
		return tensor.Float64
	}
	return tensor.Float32
}

func (e *elements) numberRange() span[float64] {
	all := e.Floats
	all.merge(span[float64]{float64(e.Ints.Least), float64(e.Ints.Most), e.Ints.Seen})
	return all
}
