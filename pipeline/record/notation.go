package record

import "batchwell/pipeline/fault"

// Notation says how a Value's Text writes numbers and missing values.
type Notation interface {
	Int(text []byte) (int64, bool)
	Float(text []byte) (float64, bool)
	Bool(text []byte) (value, ok bool)
	MissingNumber(text []byte) bool
	MissingString(text []byte) bool
	// WhyNot explains why text is no number.
	WhyNot(text []byte) *fault.Error
}
