package feature

import (
	"encoding/json"
	"slices"

	"batchwell/pipeline/batch"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

// literal is a value written in the spec, held in the widest relative of its feature's dtype.
type literal struct {
	tensor.Tensor
	// single is true for one element, which fills any shape.
	single bool
}

// parser reads the elements of a literal.
type parser func(elements []any) (literal, error)

// compileLiterals is for the kinds that stack sources, whose stored values are of the given dtype.
func (f *feature) compileLiterals(stored tensor.DType, parseDefault, parseAppended parser) error {
	if err := f.compileDefaults(parseDefault); err != nil {
		return err
	}
	return f.compileSequence(stored, parseAppended)
}

func (f *feature) parseServed(elements []any) (literal, error) {
	return parseElements(elements, f.DType)
}

// parseStored takes a number for the text that spells it.
func parseStored(elements []any, dtype tensor.DType) (literal, error) {
	spelt := slices.Clone(elements)
	for i, element := range elements {
		if number, is := element.(json.Number); is && dtype.IsText() {
			spelt[i] = number.String()
		}
	}
	return parseElements(spelt, dtype)
}

func (f *feature) compileDefaults(parse parser) error {
	f.defaults = make([]literal, len(f.From))
	if f.Default == nil {
		return nil
	}
	written := []any{f.Default}
	if list, ok := f.Default.([]any); ok && len(f.From) > 1 && len(list) == len(f.From) {
		written = list
	}
	for source := range f.From {
		if source >= len(written) {
			f.defaults[source] = f.defaults[0]
			continue
		}
		value, err := parse(flatten(nil, written[source]))
		_, isList := written[source].([]any)
		value.single = !isList
		if err == nil && isList {
			value.Shape, err = reshape(nil, f.Shape, value.Len())
		}
		if err != nil {
			return unusableDefault(fault.From(err))
		}
		f.defaults[source] = value
	}
	return nil
}

func unusableDefault(cause *fault.Error) error {
	hint := "give one value of the feature's dtype, one for each stacked source, or a list that fits the shape"
	if cause.Code == "unknown_value" {
		hint = cause.Hint
	}
	return invalid("the default is unusable: %s", cause.Detail).WithHint("%s", hint)
}

func (f *feature) compilePad() error {
	if f.PadSide == spec.PadLeft {
		f.layout.PadSide = batch.PadLeft
	}
	if f.Pad == nil {
		return nil
	}
	value, err := parseElements([]any{f.Pad}, f.DType)
	if err != nil {
		return invalid("the pad value is unusable: %s", fault.From(err).Detail).
			WithHint(`give "pad" one value that %v can hold, or change the dtype`, f.DType)
	}
	if f.DType.IsText() {
		f.layout.Pad = value.Text[0]
		return nil
	}
	pad := make([]byte, f.DType.Size())
	f.DType.Put(pad, &value.Tensor, 0)
	if slices.Max(pad) != 0 {
		f.layout.Pad = pad
	}
	return nil
}

func flatten(dst []any, value any) []any {
	list, ok := value.([]any)
	if !ok {
		return append(dst, value)
	}
	for _, element := range list {
		dst = flatten(dst, element)
	}
	return dst
}

// parseElements reads JSON values that dtype can hold.
func parseElements(elements []any, dtype tensor.DType) (literal, error) {
	value := literal{Tensor: tensor.Tensor{DType: widest(dtype)}}
	value.Data = make([]byte, len(elements)*value.DType.Size())
	for i, element := range elements {
		if written, ok := element.(string); ok && dtype.IsText() {
			value.Text = append(value.Text, []byte(written))
			continue
		}
		if dtype.IsText() || !putNumber(value.Data[i*widestSize:], dtype, element) {
			written, _ := json.Marshal(element)
			return value, invalid("%.80s is not a value of dtype %v", written, dtype)
		}
		putNumber(value.Data[i*widestSize:], value.DType, element)
	}
	return value, nil
}

// widestSize is the bytes in a number of a widest dtype.
const widestSize = 8

func widest(dtype tensor.DType) tensor.DType {
	switch {
	case dtype.IsInteger():
		return tensor.Int64
	case dtype.IsFloat():
		return tensor.Float64
	}
	return tensor.Bytes
}

// putNumber lets a float round even a large integer: a stand-in such as -999999999 is no id.
func putNumber(dst []byte, dtype tensor.DType, element any) bool {
	switch element := element.(type) {
	case bool:
		return dtype.PutInt(dst, zeroOrOne(element))
	case string:
		special, ok := tensor.ParseNonFinite(element)
		return ok && dtype.PutFloat(dst, special)
	case json.Number:
		if whole, err := element.Int64(); err == nil && dtype.PutInt(dst, whole) {
			return true
		}
		number, err := element.Float64()
		return err == nil && dtype.PutFloat(dst, number)
	}
	return false
}

func zeroOrOne(flag bool) int64 {
	if flag {
		return 1
	}
	return 0
}
