package pipeline

import (
	"fmt"
	"testing"

	"batchwell/pipeline/format/formattest"
)

func (w *world) shard(name string, pairs ...string) {
	w.write(name, (&formattest.World{T: w.T}).Shard(0, pairs...))
}

func TestAShardsJSONAndArraysAreServed(t *testing.T) {
	const header = "{'descr': '|u1', 'fortran_order': False, 'shape': (2,), }\n"
	array := fmt.Sprintf("\x93NUMPY\x01\x00%c\x00%s", len(header), header)
	w := newWorld(t)
	w.shard("s-0.tar", "0.json", `{"label": 3, "o": [{"id": 1}, {"id": null}]}`, "0.npy", array+"\x01\x02")
	w.shard("s-1.tar", "1.json", `{"label": null, "o": []}`, "__meta__/a.json", "{}", "1.npy", array+"\x03\x04")
	one := func(feature string) string {
		return `{"files": "s-*.tar", "batch": {"size": 2}, "features": {"v": {` + feature + `}}}`
	}
	w.expect(one(`"from": "json.label", "dtype": "int64", "default": -1`), "v=[3 -1]")
	w.expect(one(`"from": "json.o.id", "dtype": "int64", "shape": [-1], "default": 9`), "v=[[1 9] [0 0]] lengths=[2 0]")
	w.expect(one(`"from": "npz;npy", "dtype": "int64", "shape": [2]`), "v=[[1 2] [3 4]]")
	w.refuse(one(`"from": "json.label", "dtype": "int64"`), "missing_key", "s-1.tar", "record 1")
}

func TestScatteredImagesOfTwoKindsAreOneFeature(t *testing.T) {
	w := newWorld(t)
	dark, light := string(greyPNG([]byte{10})), string(greyPNG([]byte{20}))
	w.shard("out/0.tar", "0.jpg", dark, "1.png", light, "0.cls", "4", "1.cls", "5")
	w.write("out/0_stats.json", []byte(`{"count": 2}`))
	w.expect(`{"files": "out", "batch": {"size": 2}, "features": {
		"image": {"from": "jpg;png", "image": {"channels": 1}}, "cls": {"dtype": "int64"}}}`,
		"cls=[4 5] image=[[[[10]]] [[[20]]]] lengths=[[1 1] [1 1]]")
}
