package pipeline

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go"

	"batchwell/pipeline/order"
)

func writeParquet[Row any](w *world, name string, rows []Row, options ...parquet.WriterOption) {
	var file bytes.Buffer
	w.must(parquet.Write(&file, rows, options...))
	w.write(name, file.Bytes())
}

func TestHuggingFaceParquetWorksWithFilesAlone(t *testing.T) {
	type image struct {
		Bytes []byte `parquet:"bytes,optional"`
		Path  string `parquet:"path"`
	}
	type row struct {
		Image image `parquet:"image"`
		Label int64 `parquet:"label"`
	}
	classes := parquet.KeyValueMetadata("huggingface",
		`{"info": {"features": {"label": {"names": ["zebra", "ant"], "_type": "ClassLabel"}}}}`)
	w := newWorld(t)
	writeParquet(w, "set/train.parquet",
		[]row{{image{greyPNG([]byte{1}), "a.png"}, 1}, {image{greyPNG([]byte{2}), "b.png"}, -1}}, classes)
	w.write("set/README.md", []byte("# Notes\n"))
	w.expect(`{"files": "set"}`, "image=[[[[1 1 1]]] [[[2 2 2]]]] lengths=[[1 1] [1 1]] label=[1 -1]")
	w.expect(`{"files": "set", "features": {"label": {"dtype": "int64"}}}`, "label=[1 -1]")
	w.expect(`{"files": "set", "features": {"label": {"default": -1}}}`, "label=[1 -1]")
	w.expect(`{"files": "set", "features": {"label": {"vocabulary": ["ant", "zebra"], "default": 9}}}`, "label=[0 9]")
	w.write("named/c.png", greyPNG([]byte{3}))
	writeParquet(w, "named/train.parquet", []row{{image{nil, "c.png"}, 0}}, classes)
	w.expect(`{"files": "named/train.parquet"}`, "image=[[[[3 3 3]]]] lengths=[[1 1]] label=[0]")
}

func TestParquetStreamsAreTheSameOnAReplicaThatHasCopiedNothing(t *testing.T) {
	type row struct {
		User   int64   `parquet:"user"`
		Tokens []int32 `parquet:"tokens,list"`
	}
	w := newWorld(t)
	for shard := range 2 {
		var rows []row
		for i := range 300 {
			rows = append(rows, row{int64(i % 40), slices.Repeat([]int32{int32(i + shard)}, i%9)})
		}
		writeParquet(w, fmt.Sprintf("%d.parquet", shard), rows, parquet.MaxRowsPerRowGroup(100))
	}
	const text = `{"files": "*.parquet", "split": [0, 0.8], "split_by": "user", "where": "size(tokens) > 1",
		"features": {"tokens": {"shape": [-1]}}, "batch": {"size": 16, "mode": "bucketed", "by": "tokens"}}`
	params := order.Params{Shuffle: new(true), Seed: new(int64(5))}
	w.digest(`{"files": "*.parquet"}`, order.Params{})
	if w.digest(text, params) != w.with().digest(text, params) {
		t.Error("the replica gave other batches or cursors")
	}
	if served := len(slices.Concat(w.served(text, params)...)); served < 200 || served >= 464 {
		t.Errorf("%d records of the 464 that pass the filter", served)
	}
}
