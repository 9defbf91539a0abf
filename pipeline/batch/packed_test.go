package batch

import (
	"slices"
	"testing"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

var packedRules = spec.Batch{Mode: spec.ModePacked, By: "by", Length: new(4)}

// packedRows lets the second record run on into the next row, and leaves the last row empty.
var packedRows = [][]Piece{{{0, 0, 1}, {1, 0, 3}}, {{1, 3, 4}, {2, 0, 2}}, {}}

// packedWith fills three slots with the lists [1], [2, 3, 4, 5] and [6, 7], and with another feature's values.
func packedWith(t *testing.T, other *Layout, values ...written) *Builder {
	t.Helper()
	by := bytesShaped(-1)
	by.Name = "by"
	by.Pad = []byte{9}
	builder := NewBuilder([]*Layout{by, other}, packedRules)
	arena := memory.NewBudget(1 << 20).NewArena()
	if err := builder.Start(3, arena, arena); err != nil {
		t.Fatal(err)
	}
	if err := builder.LayOut(packedRows); err != nil {
		t.Fatal(err)
	}
	for column, records := range [][]written{{list(1), list(2, 3, 4, 5), list(6, 7)}, values} {
		for slot, record := range records {
			if err := record.writeTo(&builder.Columns[column], slot); err != nil {
				t.Fatal(err)
			}
		}
	}
	return builder
}

func finishRows(builder *Builder, parts []int64) (*Batch, error) {
	var batch Batch
	return &batch, builder.FinishPacked(&batch, packedRows, []int64{10, 11, 12}, parts)
}

func expectSame[T comparable](t *testing.T, what string, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s is %v, expected %v", what, got, want)
	}
}

func TestPackedRowsSayWhatTheyHold(t *testing.T) {
	batch, err := finishRows(packedWith(t, bytesShaped()), []int64{1, 0, 1})
	if err != nil {
		t.Fatal(err)
	}
	expectSame(t, "the data", batch.Features[0].Data, 1, 2, 3, 4, 5, 6, 7, 9, 9, 9, 9, 9)
	expectSame(t, "the shape of records", batch.RecordsShape(), 3, 2)
	expectSame(t, "records", batch.Records, 10, 11, 11, 12, -1, -1)
	expectSame(t, "parts", batch.Parts, 1, 0, 0, 1, -1, -1)
	expectSame(t, "segments", batch.Packed.Segments, 1, 3, 1, 2, 0, 0)
	expectSame(t, "the count and the records served", []int{batch.Count(), batch.Served()}, 3, 3)
}

func TestOtherFeaturesOfPackedRows(t *testing.T) {
	pairs := func(data ...byte) written { return written{shape: tensor.Shape{len(data) / 2, 2}, data: data} }
	pinned := bytesShaped(-1)
	pinned.PadTo = tensor.Shape{2}
	for name, test := range map[string]struct {
		layout        *Layout
		values        []written
		shape, served tensor.Shape
		data          []byte
		lengths       []int64
	}{
		"a list as long is packed": {
			bytesShaped(-1, 2), []written{pairs(1, 1), pairs(2, 2, 3, 3, 4, 4, 5, 5), pairs(6, 6, 7, 7)},
			tensor.Shape{3, 4, 2}, tensor.Shape{4, 2},
			slices.Concat([]byte{1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7}, make([]byte, 10)), nil,
		},
		"a scalar goes with each piece": {
			bytesShaped(), []written{list(1), list(2), list(3)},
			tensor.Shape{3, 2}, tensor.Shape{-1}, []byte{1, 2, 2, 3, 0, 0}, nil,
		},
		"so does a list with pad_to": {
			pinned, []written{list(1, 1), list(2), list()},
			tensor.Shape{3, 2, 2}, tensor.Shape{-1, -1},
			[]byte{1, 1, 2, 0, 2, 0, 0, 0, 0, 0, 0, 0}, []int64{2, 1, 1, 0, 0, 0},
		},
	} {
		t.Run(name, func(t *testing.T) {
			batch, err := finishRows(packedWith(t, test.layout, test.values...), nil)
			if err != nil || batch.Parts != nil {
				t.Fatal(err, batch.Parts)
			}
			got := batch.Features[1]
			expectSame(t, "the shape", got.Shape, test.shape...)
			expectSame(t, "the output's shape", test.layout.Served(packedRules).Shape, test.served...)
			expectSame(t, "the data", got.Data, test.data...)
			if test.lengths != nil {
				expectSame(t, "the lengths", tensor.View[int64](got.Lengths.Data), test.lengths...)
				expectSame(t, "the lengths' shape", got.Lengths.Shape, 3, 2)
			}
		})
	}
}

func TestAListOfAnotherLengthIsNotPacked(t *testing.T) {
	builder := packedWith(t, bytesShaped(-1), list(1), list(1), list(1, 2))
	if err := builder.CheckPacks(0); err != nil {
		t.Error(err)
	}
	if bad := fault.From(builder.CheckPacks(1)); !bad.Skippable || bad.Feature != "v" {
		t.Errorf("the record alone gives %v", bad)
	}
	_, err := finishRows(builder, nil)
	if bad := fault.From(err); bad.Code != "shape_mismatch" || bad.Feature != "v" || *bad.Record != 11 {
		t.Errorf("the batch gives %v", bad)
	}
}

func TestPaddingOnTheLeft(t *testing.T) {
	left := bytesShaped(-1)
	left.PadSide = PadLeft
	left.PadTo = tensor.Shape{3}
	left.Truncate = true
	got, err := build(left, spec.Batch{}, list(1), list(), list(2, 3, 4, 5))
	if err != nil {
		t.Fatal(err)
	}
	expectSame(t, "lists", got.Data, 0, 0, 1, 0, 0, 0, 2, 3, 4)

	nested := bytesShaped(-1, -1)
	nested.PadSide = PadLeft
	nested.Listed = true
	got, err = build(nested, spec.Batch{},
		written{shape: tensor.Shape{2, 2}, items: []int{2, 1}, data: []byte{1, 2, 3}},
		written{shape: tensor.Shape{1, 1}, items: []int{1}, data: []byte{4}})
	if err != nil {
		t.Fatal(err)
	}
	expectSame(t, "lists of lists", got.Data, 1, 2, 0, 3, 0, 0, 0, 4)
}
