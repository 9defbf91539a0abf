package where

import (
	"reflect"
	"slices"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"batchwell/pipeline/feature"
	"batchwell/pipeline/tensor"
)

// valueOf gives a reading as a CEL value.
func (s *source) valueOf(r *feature.Reading) ref.Val {
	if len(r.Items) == 0 {
		return s.array(r, 0, r.Shape)
	}
	var items []ref.Val
	first := 0
	for shape := range slices.Chunk(r.Items, len(r.Shape)-1) {
		items = append(items, s.array(r, first, shape))
		first += tensor.Shape(shape).Elements()
	}
	return types.NewRefValList(types.DefaultTypeAdapter, items)
}

// array gives the elements from first on, in a shape.
func (s *source) array(r *feature.Reading, first int, shape tensor.Shape) ref.Val {
	if len(shape) == 0 {
		return s.element(r, first)
	}
	stride := shape[1:].Elements()
	return &list{size: shape[0], item: func(i int) ref.Val { return s.array(r, first+i*stride, shape[1:]) }}
}

// list makes its items only when they are asked for, so size(ids) and ids[0] cost little however long it is.
type list struct {
	size int
	item func(i int) ref.Val
	made traits.Lister
}

func (l *list) whole() traits.Lister {
	if l.made == nil {
		items := make([]ref.Val, l.size)
		for i := range items {
			items[i] = l.item(i)
		}
		l.made = types.NewRefValList(types.DefaultTypeAdapter, items)
	}
	return l.made
}

func (l *list) Size() ref.Val { return types.Int(l.size) }

func (l *list) Get(index ref.Val) ref.Val {
	i, isInt := index.(types.Int)
	if !isInt || i < 0 || int(i) >= l.size {
		return types.NewErr("index %v is outside a list of %d", index, l.size)
	}
	return l.item(int(i))
}

// Contains fails for a missing item only if no other is the one sought.
func (l *list) Contains(sought ref.Val) ref.Val {
	var result ref.Val = types.False
	for i := range l.size {
		item := l.item(i)
		if types.IsError(item) {
			result = item
		} else if sought.Equal(item) == types.True {
			return types.True
		}
	}
	return result
}

func (l *list) Type() ref.Type                   { return types.ListType }
func (l *list) Value() any                       { return l.whole().Value() }
func (l *list) Iterator() traits.Iterator        { return l.whole().Iterator() }
func (l *list) Add(other ref.Val) ref.Val        { return l.whole().Add(other) }
func (l *list) Equal(other ref.Val) ref.Val      { return l.whole().Equal(other) }
func (l *list) ConvertToType(t ref.Type) ref.Val { return l.whole().ConvertToType(t) }

func (l *list) ConvertToNative(t reflect.Type) (any, error) { return l.whole().ConvertToNative(t) }
