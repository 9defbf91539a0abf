package record

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"batchwell/pipeline/tensor"
)

var everyKind = []Value{
	{Kind: Missing},
	{Kind: Numbers, DType: tensor.Int16, Data: []byte{1, 0, 2, 0, 3, 0}, Offsets: [][]int{{0, 3}, {0, 1, 1, 3}}},
	{Kind: Numbers, DType: tensor.Uint8, Data: []byte{1, 2, 3, 4}, Shape: tensor.Shape{2, 2}},
	{Kind: Numbers, DType: tensor.Float32},
	{Kind: Bytes, Bytes: [][]byte{[]byte("a"), nil, {0xff}}, Valid: []bool{true, false, true}},
	{Kind: Text, Bytes: [][]byte{[]byte("x")}, Verbatim: [][]byte{[]byte("  x")}, Notation: Plain},
	{Kind: Text, Bytes: [][]byte{[]byte("1,5")}, Notation: NewNotation(Comma, []string{"gone"})},
	{Kind: Text, Bytes: [][]byte{[]byte("NA")}, Notation: NewNotation(Point, []string{})},
}

// describeValues writes all that a reader of the values can see.
func describeValues(values []Value) (all []string) {
	for _, v := range values {
		text := fmt.Sprintf("%d %v %x %q %q %v %v %v",
			v.Kind, v.DType, v.Data, v.Bytes, v.Verbatim, v.Offsets, v.Shape, v.Valid)
		if v.Kind == Text {
			decimal, missing := v.Notation.Settings()
			text += fmt.Sprint(decimal, missing, missing == nil)
		}
		all = append(all, text)
	}
	return all
}

func TestARowReadsBackIntoValuesThatHeldOthers(t *testing.T) {
	reversed := slices.Clone(everyKind)
	slices.Reverse(reversed)
	var got []Value
	for _, want := range [][]Value{everyKind, reversed, nil} {
		var err error
		got, err = ParseRow(got, AppendRow(nil, want))
		if err != nil || !slices.Equal(describeValues(got), describeValues(want)) {
			t.Errorf("%v\n got %v\nwant %v", err, describeValues(got), describeValues(want))
		}
	}
}

// Rows are stored, so other bytes need another version.
func TestARowsBytesArePinned(t *testing.T) {
	const want = "0103" + "00" + "01040601000200030002020003040001010300" + "00" + "010204010203040002020200"
	if got := fmt.Sprintf("%x", AppendRow(nil, everyKind[:3])); got != want {
		t.Errorf("got %s", got)
	}
}

func TestBadRowsAreRefused(t *testing.T) {
	whole := AppendRow(nil, everyKind)
	bad := [][]byte{
		slices.Concat(whole, []byte{0}),
		slices.Concat([]byte{rowVersion + 1}, whole[1:]),
		AppendRow(nil, []Value{{Kind: Bytes, Offsets: [][]int{{0, 1}}}}),
		AppendRow(nil, []Value{{Kind: Bytes, Shape: tensor.Shape{2}}}),
		AppendRow(nil, []Value{{Kind: Bytes, Valid: []bool{true}}}),
		AppendRow(nil, []Value{{Kind: Numbers, DType: tensor.String}}),
		AppendRow(nil, []Value{{Kind: Numbers, DType: tensor.Int32, Data: []byte{1}}}),
	}
	for length := range whole {
		bad = append(bad, whole[:length])
	}
	for _, row := range bad {
		if _, err := ParseRow(nil, row); !errors.Is(err, ErrBadRow) {
			t.Errorf("%x: got %v", row, err)
		}
	}
}

func FuzzRow(f *testing.F) {
	for i := range everyKind {
		f.Add(AppendRow(nil, everyKind[i:]))
	}
	f.Fuzz(func(t *testing.T, row []byte) {
		values, err := ParseRow(nil, row)
		if err != nil {
			return
		}
		again, err := ParseRow(nil, AppendRow(nil, values))
		if err != nil || !slices.Equal(describeValues(again), describeValues(values)) {
			t.Fatalf("%x does not read back: %v", row, err)
		}
	})
}
