package pipeline

import (
	"bytes"
	"slices"
	"testing"

	"batchwell/examples"
	"batchwell/pipeline/batch"
	"batchwell/pipeline/demo"
	"batchwell/pipeline/order"
	"batchwell/pipeline/tensor"
)

func TestTheExampleRecipesRunOnTheDemoData(t *testing.T) {
	w := newWorld(t)
	w.must(demo.Write(w.dir))
	first := func(name string, check func(features []batch.Feature)) {
		text, err := examples.Specs.ReadFile(name + ".json")
		w.must(err)
		batches := 0
		w.must(w.each(string(text), order.Params{Limit: new(int64(1))}, func(b *batch.Batch) {
			batches++
			check(b.Features)
		}))
		if batches != 1 {
			t.Errorf("%s gives %d batches", name, batches)
		}
	}
	expectShape := func(f batch.Feature, shape ...int) {
		if !slices.Equal(f.Shape, shape) {
			t.Errorf("%s has the shape %v, want %v", f.Name, f.Shape, shape)
		}
	}
	first("imagenet", func(features []batch.Feature) {
		expectShape(features[0], 32, 3, 224, 224)
		if slices.Max(tensor.View[float32](features[0].Data)) < 3 {
			t.Error("no value is brighter than white, so nothing was erased with noise")
		}
	})
	first("simclr", func(features []batch.Feature) {
		expectShape(features[0], 32, 3, 224, 224)
		expectShape(features[1], 32, 3, 224, 224)
		if bytes.Equal(features[0].Data, features[1].Data) {
			t.Error("the two views are the same")
		}
	})
	first("detr", func(features []batch.Feature) {
		boxes := tensor.View[float32](features[0].Data)
		sides := features[1].Shape[2:]
		if slices.Min(boxes) < 0 || slices.Max(boxes) > 1 || slices.Max(boxes) == 0 || slices.Min(sides) < 480 {
			t.Errorf("the boxes are %v in images of %v", boxes, sides)
		}
	})
	first("segmentation", func(features []batch.Feature) {
		expectShape(features[0], 8, 3, 224, 224)
		expectShape(features[1], 8, 224, 224)
		classes := slices.Compact(slices.Sorted(slices.Values(tensor.View[int64](features[1].Data))))
		if !slices.Equal(classes, []int64{0, 1, 2, 3, 4, 255}) {
			t.Errorf("the masks have the values %v", classes)
		}
	})
}
