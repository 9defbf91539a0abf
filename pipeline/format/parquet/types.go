package parquet

import (
	"cmp"
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	meta "github.com/parquet-go/parquet-go/format"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/tensor"
)

const (
	// maxFixedSize is the most that the library's decoders take.
	maxFixedSize = 1<<15 - 1
	// maxDigits is the precision of a 256-bit decimal, which takes maxDecimalSize bytes.
	maxDigits      = 76
	maxDecimalSize = 32
)

// meaning is what a column's values are. Files agree on a column if they agree on this, whatever its width.
type meaning string

const (
	nulls      meaning = "nulls"
	booleans   meaning = "booleans"
	integers   meaning = "integers"
	floats     meaning = "floats"
	decimals   meaning = "decimals"
	dates      meaning = "dates"
	times      meaning = "times of day"
	timestamps meaning = "timestamps"
	texts      meaning = "strings"
)

// elementType is how a column's values are stored, and what they are served as.
type elementType struct {
	physical meta.Type
	// width is the size of a value in a cell, or 0 if each states its own.
	width   int
	meaning meaning
	dtype   tensor.DType

	unsigned bool
	// scale is a decimal's digits after the point.
	scale int
	// unit is that of a time.
	unit time.Duration
}

var physicalTypes = map[meta.Type]elementType{
	meta.Boolean:           {width: 1, meaning: booleans, dtype: tensor.Bool},
	meta.Int32:             {width: 4, meaning: integers, dtype: tensor.Int32},
	meta.Int64:             {width: 8, meaning: integers, dtype: tensor.Int64},
	meta.Int96:             {width: 12, meaning: timestamps, dtype: tensor.Int64},
	meta.Float:             {width: 4, meaning: floats, dtype: tensor.Float32},
	meta.Double:            {width: 8, meaning: floats, dtype: tensor.Float64},
	meta.ByteArray:         {meaning: texts, dtype: tensor.Bytes},
	meta.FixedLenByteArray: {meaning: texts, dtype: tensor.Bytes},
}

// convertedTypes has the logical types for which older files have numbers.
var convertedTypes = map[deprecated.ConvertedType]meta.LogicalTypeValue{
	deprecated.Date:            &meta.DateType{},
	deprecated.TimeMillis:      &meta.TimeType{Unit: meta.TimeUnit{Value: &meta.MilliSeconds{}}},
	deprecated.TimeMicros:      &meta.TimeType{Unit: meta.TimeUnit{Value: &meta.MicroSeconds{}}},
	deprecated.TimestampMillis: &meta.TimestampType{Unit: meta.TimeUnit{Value: &meta.MilliSeconds{}}},
	deprecated.TimestampMicros: &meta.TimestampType{Unit: meta.TimeUnit{Value: &meta.MicroSeconds{}}},
	deprecated.Uint8:           &meta.IntType{BitWidth: 8},
	deprecated.Uint16:          &meta.IntType{BitWidth: 16},
	deprecated.Uint32:          &meta.IntType{BitWidth: 32},
	deprecated.Uint64:          &meta.IntType{BitWidth: 64},
	deprecated.Int8:            &meta.IntType{BitWidth: 8, IsSigned: true},
	deprecated.Int16:           &meta.IntType{BitWidth: 16, IsSigned: true},
}

// narrowTypes has the integer types that are served as less than they are stored.
var narrowTypes = map[meta.IntType]tensor.DType{
	{BitWidth: 8}:                  tensor.Uint8,
	{BitWidth: 8, IsSigned: true}:  tensor.Int8,
	{BitWidth: 16, IsSigned: true}: tensor.Int16,
}

func typeOf(node *meta.SchemaElement) (elementType, error) {
	t, known := physicalTypes[node.Type.V]
	t.physical = node.Type.V
	if t.physical == meta.FixedLenByteArray {
		t.width = int(node.TypeLength.V)
		known = t.width > 0 && t.width <= maxFixedSize
	}
	if !known || !t.annotate(logicalTypeOf(node)) {
		return t, unsupported("the column %s has a type or a size", fault.Quote(node.Name))
	}
	return t, nil
}

func logicalTypeOf(node *meta.SchemaElement) meta.LogicalTypeValue {
	if converted(node, deprecated.Decimal) {
		return &meta.DecimalType{Scale: node.Scale.V}
	}
	if !node.ConvertedType.Valid {
		return node.LogicalType.Value
	}
	return cmp.Or(node.LogicalType.Value, convertedTypes[node.ConvertedType.V])
}

// annotate is false if the logical type cannot be stored as t is.
func (t *elementType) annotate(logical meta.LogicalTypeValue) bool {
	stored := t.meaning
	switch logical := logical.(type) {
	case *meta.NullType:
		t.meaning = nulls
	case *meta.IntType:
		t.unsigned = !logical.IsSigned && int(logical.BitWidth) == 8*t.width
		t.dtype = cmp.Or(narrowTypes[*logical], t.dtype)
		if t.unsigned {
			t.dtype = tensor.Int64
		}
		return stored == integers
	case *meta.Float16Type:
		t.meaning = floats
		t.dtype = tensor.Float16
		return t.width == 2
	case *meta.DecimalType:
		t.meaning = decimals
		t.scale = int(logical.Scale)
		t.dtype = tensor.Float64
		if t.scale == 0 {
			t.dtype = tensor.Int64
		}
		return (stored == integers || stored == texts) && t.scale >= 0 && t.scale <= maxDigits
	case *meta.DateType:
		t.meaning = dates
		return stored == integers
	case *meta.TimeType:
		return t.measureTime(times, logical.Unit)
	case *meta.TimestampType:
		return t.measureTime(timestamps, logical.Unit)
	}
	return true
}

func (t *elementType) measureTime(as meaning, unit meta.TimeUnit) bool {
	if t.meaning != integers || unit.Value == nil {
		return false
	}
	t.meaning = as
	t.dtype = tensor.Int64
	t.unit = unit.Value.Duration()
	return true
}

func (t *elementType) holdsStrings() bool { return t.meaning == texts || t.meaning == nulls }

// servedAsStored is true if a cell's bytes are the elements.
func (t *elementType) servedAsStored() bool {
	inMicroseconds := t.unit == 0 || t.unit == time.Microsecond
	return t.width == t.dtype.Size() && t.meaning != decimals && !t.unsigned && inMicroseconds
}
