// Package tensor has the element types and shapes of what Batchwell serves.
package tensor

import (
	"cmp"
	"slices"

	"batchwell/pipeline/fault"
)

// DType is an element type. The zero value means that none was given.
type DType uint8

// The element types.
const (
	Bool DType = iota + 1
	Uint8
	Int8
	Int16
	Int32
	Int64
	Float16
	BFloat16
	Float32
	Float64
	String
	Bytes
)

var (
	names = []string{
		"", "bool", "uint8", "int8", "int16", "int32", "int64",
		"float16", "bfloat16", "float32", "float64", "string", "bytes",
	}
	sizes = [...]int{0, 1, 1, 1, 2, 4, 8, 2, 2, 4, 8, 0, 0}
)

// hints covers the names whose nearest dtype would mislead.
var hints = map[string]string{
	"float":  `did you mean "float32"?`,
	"double": `did you mean "float64"?`,
	"int":    `did you mean "int64"?`,
	"long":   `did you mean "int64"?`,
	"uint16": `serve such values as "int32"; as raw bytes, read "int16" and reinterpret it in the trainer`,
	"uint32": `serve such values as "int64"; as raw bytes, read "int32" and reinterpret it in the trainer`,
}

func (d DType) String() string { return names[d] }

// Size is the bytes in one element, or 0 for String and Bytes.
func (d DType) Size() int { return sizes[d] }

// IsInteger is true for the integer types and Bool.
func (d DType) IsInteger() bool { return d >= Bool && d <= Int64 }

// IsFloat is true for the floating-point types.
func (d DType) IsFloat() bool { return d >= Float16 && d <= Float64 }

// IsText is true for String and Bytes, whose elements differ in length.
func (d DType) IsText() bool { return d >= String }

// MarshalText implements encoding.TextMarshaler.
func (d DType) MarshalText() ([]byte, error) { return []byte(names[d]), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *DType) UnmarshalText(text []byte) error {
	index := slices.Index(names, string(text))
	if index >= 1 {
		*d = DType(index)
		return nil
	}
	known := names[1:]
	hint := cmp.Or(hints[string(text)], fault.DidYouMean(string(text), known, "use one of those"))
	return fault.New(fault.Invalid, "invalid_spec", "%s is not a dtype; the dtypes are %s",
		fault.Quote(text), fault.List(known)).WithHint("%s", hint)
}
