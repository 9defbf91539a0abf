package wire

import (
	"bytes"
	"errors"
	"testing"

	"pgregory.net/rapid"

	"batchwell/pipeline/batch"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
	"batchwell/testdata/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func encode(t rapid.TB, f Format, b *batch.Batch) []byte {
	parts, err := f.Batch(b, memory.Heap{})
	if err != nil {
		t.Fatal(err)
	}
	return bytes.Join(parts, nil)
}

// featureOf holds a tensor as a batch does.
func featureOf(name string, value tensor.Tensor) batch.Feature {
	if !value.DType.IsText() {
		return batch.Feature{Name: name, Tensor: value}
	}
	layout := &batch.Layout{Name: name, Output: batch.Output{DType: value.DType, Shape: value.Shape}}
	builder := batch.NewBuilder([]*batch.Layout{layout}, spec.Batch{})
	arena := &memory.Arena{Account: memory.NewBudget(1 << 30).NewAccount()}
	if err := builder.Start(1, arena, arena); err != nil {
		panic(err)
	}
	column := &builder.Columns[0]
	must(column.StoreText(0, value.Text, column.Slot(0), batch.ViewSize))
	var b batch.Batch
	if err := builder.Finish(&b, []int{0}); err != nil {
		panic(err)
	}
	b.Features[0].Shape = value.Shape
	return b.Features[0]
}

func batchOf(value tensor.Tensor) *batch.Batch {
	return &batch.Batch{Features: []batch.Feature{featureOf("x", value)}}
}

func vector[T tensor.Number](dtype tensor.DType, values ...T) tensor.Tensor {
	return tensor.Tensor{DType: dtype, Shape: tensor.Shape{len(values)}, Data: tensor.BytesOf(values)}
}

func sample() *batch.Batch {
	labels := batch.Feature{
		Name:        "labels",
		Tensor:      tensor.OfInt64([]int64{4, -1, 1, 2}, 2, 2),
		Lengths:     new(tensor.OfInt64([]int64{1, 2}, 2)),
		ItemLengths: new(tensor.OfInt64(nil, 0)),
	}
	bad := fault.Content("bad_image", "cut").WithHint("mend it").At(fault.Place{Record: new(int64(8))})
	return &batch.Batch{
		Epoch: 1, Index: 2, Cursor: "c", Records: []int64{7, 300},
		Features: []batch.Feature{labels}, Skipped: []*fault.Error{bad},
	}
}

var tensors = rapid.Custom(func(t *rapid.T) tensor.Tensor {
	value := tensor.Tensor{
		DType: rapid.SampledFrom([]tensor.DType{tensor.Uint8, tensor.Int8, tensor.Int16, tensor.Int32, tensor.Int64,
			tensor.Float32, tensor.Float64, tensor.String, tensor.Bytes}).Draw(t, "dtype"),
		Shape: rapid.SliceOfN(rapid.IntRange(0, 5), 1, 3).Draw(t, "shape"),
	}
	// Repeating what was drawn crosses the ends of runs and pieces without drawing much.
	repeats := rapid.SampledFrom([]int{1, 700}).Draw(t, "repeats")
	n := value.Shape.Elements()
	if value.DType.IsText() {
		for _, text := range rapid.SliceOfN(rapid.String(), n, n).Draw(t, "texts") {
			value.Text = append(value.Text, bytes.Repeat([]byte(text), repeats))
		}
		return value
	}
	value.Shape[0] *= repeats
	size := n * value.DType.Size()
	value.Data = bytes.Repeat(rapid.SliceOfN(rapid.Byte(), size, size).Draw(t, "data"), repeats)
	return value
})

var errNoMemory = errors.New("no memory")

// rationed is an allocator that runs out.
type rationed struct{ left int }

func (r *rationed) Alloc(n int) ([]byte, error) {
	r.left -= n
	if r.left < 0 {
		return nil, errNoMemory
	}
	return make([]byte, n), nil
}
