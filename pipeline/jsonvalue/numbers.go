package jsonvalue

import (
	"encoding/binary"
	"math"
	"strconv"

	"batchwell/pipeline/record"
	"batchwell/pipeline/tensor"
)

// maxExact is the largest integer up to which all are exact as float64.
const maxExact = 1 << 53

// setNumbers is false if the type does not hold them all.
func setNumbers(v *record.Value, level []node, dtype tensor.DType) bool {
	parse := parseFloat
	if dtype == tensor.Int64 {
		parse = parseInteger
	}
	v.DType = dtype
	v.Data = v.Data[:0]
	for _, n := range level {
		var encoded uint64
		if n.value != nil {
			var exact bool
			encoded, exact = parse(n.value)
			if !exact {
				return false
			}
		}
		v.Data = binary.LittleEndian.AppendUint64(v.Data, encoded)
	}
	return true
}

func parseInteger(text []byte) (encoded uint64, exact bool) {
	if !record.IsInteger(text) {
		return 0, false
	}
	integer, exact := record.Plain.Int(text)
	return uint64(integer), exact
}

// parseFloat takes a number past the largest as infinite, as Python does.
func parseFloat(text []byte) (encoded uint64, exact bool) {
	float, ok := record.Plain.Float(text)
	if !ok {
		float, _ = strconv.ParseFloat(string(text), 64)
	}
	mayBeRounded := math.Abs(float) >= maxExact && record.IsInteger(text)
	return math.Float64bits(float), !mayBeRounded
}
