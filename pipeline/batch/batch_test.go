package batch

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
	"batchwell/testdata/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

// written is one record's value.
type written struct {
	shape tensor.Shape
	items []int
	data  []byte
	text  []string
	keep  []bool
	// skipped leaves the record's slot out of the batch.
	skipped bool
}

func bytesShaped(shape ...int) *Layout {
	return &Layout{Name: "v", Output: Output{DType: tensor.Uint8, Shape: shape}}
}

func list(data ...byte) written { return written{shape: tensor.Shape{len(data)}, data: data} }

func build(layout *Layout, rules spec.Batch, records ...written) (Feature, error) {
	arena := memory.NewBudget(1 << 20).NewArena()
	builder := NewBuilder([]*Layout{layout}, rules)
	if err := builder.Start(len(records), arena, arena); err != nil {
		return Feature{}, err
	}
	var batch Batch
	var slots []int
	for slot, record := range records {
		if record.skipped {
			continue
		}
		if err := record.writeTo(&builder.Columns[0], slot); err != nil {
			return Feature{}, err
		}
		slots = append(slots, slot)
		batch.Records = append(batch.Records, int64(slot))
	}
	err := builder.Finish(&batch, slots)
	return batch.Features[0], err
}

func (w written) writeTo(column *Column, slot int) error {
	dst, err := column.Reserve(slot, w.shape, w.items)
	if err != nil {
		return err
	}
	copy(dst, w.data)
	for i, text := range w.text {
		if _, err := column.StoreText(slot, [][]byte{[]byte(text)}, dst[i*ViewSize:], ViewSize); err != nil {
			return err
		}
	}
	if w.keep != nil {
		column.Keep(slot, w.keep)
	}
	return nil
}

func expect(t *testing.T, layout *Layout, rules spec.Batch, want string, records ...written) {
	t.Helper()
	feature, err := build(layout, rules, records...)
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprintf("%v %d", feature.Shape, feature.Data)
	if feature.DType.IsText() {
		texts := make([][]byte, feature.Shape.Elements())
		for i := range texts {
			texts[i] = feature.TextAt(i)
		}
		got = fmt.Sprintf("%v %q", feature.Shape, texts)
	}
	for _, lengths := range []*tensor.Tensor{feature.Lengths, feature.ItemLengths} {
		if lengths != nil {
			got += fmt.Sprint(" ", tensor.View[int64](lengths.Data))
		}
	}
	if got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

var (
	padded = spec.Batch{Mode: spec.ModePadded}
	ragged = spec.Batch{Mode: spec.ModeRagged}
	fixed  = spec.Batch{Mode: spec.ModeFixed}
)

func TestSkippedRecordsLeaveNoGap(t *testing.T) {
	skipped := written{skipped: true}
	expect(t, bytesShaped(2), padded, "[2, 2] [1 2 3 4]", skipped, list(1, 2), skipped, list(3, 4))
	expect(t, bytesShaped(-1), padded, "[2, 2] [1 0 3 4] [1 2]", list(1), skipped, list(3, 4))
	expect(t, bytesShaped(-1), padded, "[0, 0] [] []", skipped)
}

func TestPadding(t *testing.T) {
	layout := bytesShaped(-1)
	layout.Pad = []byte{9}
	expect(t, layout, padded, "[3, 2] [1 9 2 3 9 9] [1 2 0]", list(1), list(2, 3), list())
	expect(t, layout, spec.Batch{PadMultiple: new(4)}, "[1, 4] [1 9 9 9] [1]", list(1))

	layout.PadTo = tensor.Shape{2}
	if _, err := build(layout, padded, list(1, 2, 3)); err == nil || fault.From(err).Code != "too_long" {
		t.Errorf("got %v", err)
	}
	layout.Truncate = true
	expect(t, layout, fixed, "[2, 2] [1 2 4 9] [2 1]", list(1, 2, 3), list(4))
	expect(t, layout, ragged, "[3] [1 2 4] [2 1]", list(1, 2, 3), list(4))
}

func TestText(t *testing.T) {
	layout := &Layout{Output: Output{DType: tensor.String, Shape: tensor.Shape{-1}}, Pad: []byte("_")}
	one := written{shape: tensor.Shape{1}, text: []string{"a"}}
	two := written{shape: tensor.Shape{2}, text: []string{"b", ""}}
	expect(t, layout, padded, `[2, 2] ["a" "_" "b" ""] [1 2]`, one, two)
	expect(t, layout, ragged, `[3] ["a" "b" ""] [1 2]`, one, two)
}

func TestListsOfListsKeepTheMarkedItems(t *testing.T) {
	layout := bytesShaped(-1, -1)
	layout.Listed = true
	lists := written{shape: tensor.Shape{3, 3}, items: []int{1, 3, 2}, data: []byte{1, 2, 3, 4, 5, 6}}
	expect(t, layout, padded, "[1, 3, 3] [1 0 0 2 3 4 5 6 0] [3 3] [1 3 2]", lists)
	lists.keep = []bool{true, false, true}
	expect(t, layout, padded, "[1, 2, 2] [1 0 5 6] [2 2] [1 2]", lists)
	expect(t, layout, ragged, "[3] [1 5 6] [2 2] [1 2]", lists)
}

func TestFixedModeNamesTheRecordThatDiffers(t *testing.T) {
	_, err := build(bytesShaped(-1), fixed, list(1), list(2), list(3, 4))
	if err == nil || !strings.Contains(err.Error(), `record 2, feature "v": fixed batches need one shape`) {
		t.Errorf("got %v", err)
	}
}

func TestRaggedPlanesAreNotCalledPixels(t *testing.T) {
	image := written{shape: tensor.Shape{3, 1, 2}, data: []byte{1, 2, 11, 12, 21, 22}}
	expect(t, bytesShaped(3, -1, -1), ragged, "[6] [1 2 11 12 21 22] [1 2]", image)
	image.shape = tensor.Shape{1, 2, 3}
	expect(t, bytesShaped(-1, -1, 3), ragged, "[2, 3] [1 2 11 12 21 22] [1 2]", image)
}

func TestPaddedAndRaggedBatchesHoldTheSameValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		layout := bytesShaped(-1, rapid.SampledFrom([]int{-1, 2}).Draw(t, "axis"), -1)
		records := make([]written, rapid.IntRange(1, 4).Draw(t, "records"))
		var want []byte
		for i := range records {
			shape := slices.Clone(layout.Shape)
			for _, axis := range shape.VaryingAxes() {
				shape[axis] = rapid.IntRange(0, 3).Draw(t, "size")
			}
			data := rapid.SliceOfN(rapid.ByteMin(1), shape.Elements(), shape.Elements()).Draw(t, "data")
			records[i] = written{shape: shape, data: data}
			want = append(want, data...)
		}
		for _, rules := range []spec.Batch{padded, ragged} {
			feature, err := build(layout, rules, records...)
			if err != nil || feature.Shape.Elements() != len(feature.Data) {
				t.Fatalf("%s: %d bytes for the shape %v (%v)", rules.Mode, len(feature.Data), feature.Shape, err)
			}
			got := slices.DeleteFunc(feature.Data, func(element byte) bool { return element == 0 })
			if !slices.Equal(got, want) {
				t.Fatalf("%s: got %v, want %v", rules.Mode, got, want)
			}
		}
	})
}
