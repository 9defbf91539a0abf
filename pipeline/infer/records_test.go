package infer

import (
	"fmt"
	"slices"
	"testing"

	"batchwell/pipeline/example"
	"batchwell/pipeline/example/exampletest"
	"batchwell/pipeline/format/tfrecord"
	"batchwell/pipeline/tensor"
)

func TestRawBytesAreNotText(t *testing.T) {
	w := newWorld(t)
	prose := "A line of prose with one stray control character,\x00 as the web has,\n\tand \x1b[1m."
	w.examples("d", features{"dark": texts("\x00\x01\x02A"), "light": texts("\xff"), "prose": texts(prose)})
	w.expect("d", "{dark:{dtype:bytes},light:{dtype:bytes},prose:{dtype:string}}")
	w.shard("s.tar", "1.bin", "\x00\x00\x07", "1.txt", "a caption")
	w.expect("s.tar", "{__key__:{dtype:string},bin:{dtype:bytes},txt:{dtype:string}}")
}

func TestShapesFitEveryRecord(t *testing.T) {
	w := newWorld(t)
	usual := example.Marshal(features{"id": []int64{0}, "pair": []float32{-2.5, 1}, "late": []int64{-1}, "empty": nil})
	last := exampletest.MarshalSequence(features{"pair": []float32{0, 0}, "late": []int64{1, 2}},
		map[string][]any{"steps": {[]int64{1}, []int64{2, 3}}, "times": {[]int64{1}, []int64{2}}})
	w.Write("d", tfrecord.Append(slices.Repeat(tfrecord.Append(nil, usual), 5000), last))
	w.expect("d", "{id:{dtype:int64,default:-1},late:{dtype:int64,shape:[-1],pad:-2},pair:{dtype:float32,shape:[2]},"+
		"steps:{dtype:int64,shape:[-1,-1],pad:-1},times:{dtype:int64,shape:[-1],pad:-1}}",
		`"empty" is left out`, `"id" lacks some values`)
}

func TestNothingStandsInForAnImageOrATensor(t *testing.T) {
	w := newWorld(t)
	matrix := [][]byte{exampletest.MarshalTensor(tensor.OfInt64(make([]int64, 4), 2, 2))}
	image := [][]byte{photo(4)}
	w.examples("d",
		features{"id": []int64{0}, "image": image, "m": matrix, "rare": image},
		features{"id": []int64{1}, "image": image},
		features{"id": []int64{2}, "m": matrix},
		features{"id": []int64{3}, "image": image, "m": matrix})
	report := w.expect("d", "{id:{dtype:int64},image:{dtype:uint8,image:{}},"+
		"m:{dtype:int64,shape:[2,2],serialized:true}}",
		`no value for "image"`, `no value for "m"`, `"rare" is left out`)
	if *report.Spec.MaxSkipped != 2 {
		t.Errorf("got %s", brief(report.Spec))
	}
}

func TestRecordsOfSeveralKindsAreRefused(t *testing.T) {
	w := newWorld(t)
	image := string(photo(4))
	w.shard("apart.tar", "images/0.jpg", image, "images/1.jpg", image, "labels/0.cls", "0", "labels/1.cls", "1")
	w.refused(w.run(`{"files": "apart.tar"}`), "missing_key", "apart.tar", `"cls"`, `"jpg"`)
	var renamed []features
	for n := range 1000 {
		renamed = append(renamed, features{"x": []float32{1}, []string{"label", "class"}[n%2]: []int64{1}})
	}
	w.examples("renamed", renamed...)
	w.refused(w.run(`{"files": "renamed"}`), "missing_key", `"class", "label"`)
	w.shard("gap.tar", "0.jpg", image, "0.cls", "0", "1.jpg", image)
	if report := w.run(`{"files": "gap.tar"}`); report.Refusal != nil {
		t.Errorf("one missing label: %v", report.Refusal)
	}
}

func TestAShardsImageExtensionsAreOneFeature(t *testing.T) {
	w := newWorld(t)
	jpg := string(photo(4))
	png := string(greyPNG(4))
	w.shard("s.tar", "0.jpg", jpg, "0.left.png", png, "1.png", png, "1.left.jpeg", jpg, "2.jpg", jpg, "2.left.png", png)
	w.expect("s.tar", "{__key__:{dtype:string},jpg;png:{dtype:uint8,image:{}},"+
		"left.jpeg;left.png:{dtype:uint8,image:{}}}")
	w.shard("both.tar", "0.jpg", jpg, "0.png", png)
	w.expect("both.tar", "{__key__:{dtype:string},jpg:{dtype:uint8,image:{}},png:{dtype:uint8,image:{}}}")
}

func TestMasksAreToldFromPhotos(t *testing.T) {
	const picture = "{dtype:uint8,image:{}}"
	for _, c := range []struct {
		key   string
		value []byte
		want  string
	}{
		{"other", palettePNG(4), "{dtype:uint8,mask:{image:image}}"},
		{"segmentation/class", greyPNG(4), "{dtype:uint8,mask:{image:image}}"},
		{"mask", deepPNG(4), "{dtype:int32,mask:{image:image}}"},
		{"depth", deepPNG(4), "{dtype:float32,image:{}}"},
		{"infrared", greyPNG(4), picture},
		{"thumbnail", palettePNG(2), picture},
		{"mask", palettePNG(2), "null"},
	} {
		w := newWorld(t)
		w.examples("d", features{"image": [][]byte{photo(4)}, c.key: [][]byte{c.value}})
		if got := brief(w.run(`{"files": "d"}`).Spec.Features[c.key]); got != c.want {
			t.Errorf("%s: got %s, want %s", c.key, got, c.want)
		}
	}
	w := newWorld(t)
	w.Write("images/1.png", photo(4))
	w.Write("masks/1.png", palettePNG(4))
	w.text("t.csv", "image,mask\n1.png,1.png\n")
	w.expect("t.csv", "{image:{dtype:uint8,image:{dir:images}},mask:{dtype:uint8,mask:{image:image,dir:masks}}}")
}

func detection(objects int, scale float32) features {
	r := features{"image": [][]byte{photo(8)}, "o/label": make([]int64, objects)}
	r["o/points"] = make([]float32, 2*objects)
	for i, corner := range corners {
		r["o/box/"+corner] = slices.Repeat([]float32{scale * float32(i+1) / 4}, objects)
	}
	return r
}

func TestBoxesAreTiedToTheirImageAndLists(t *testing.T) {
	const tie = "{image:image,format:xyxy,normalized:%v,with:[o/box/xmax,o/box/xmin,o/box/ymax,o/box/ymin,o/label]}"
	for scale, want := range map[float32]string{1: fmt.Sprintf(tie, true), 8: fmt.Sprintf(tie, false), 2: ""} {
		w := newWorld(t)
		w.examples("d", detection(2, scale), detection(0, scale), detection(1, scale))
		got := ""
		if boxes := w.run(`{"files": "d"}`).Spec.Features["o/box"]; boxes != nil {
			got = brief(boxes.Boxes)
		}
		if got != want {
			t.Errorf("coordinates up to %v: got %s, want %s", scale, got, want)
		}
	}
	w := newWorld(t)
	uneven := detection(2, 1)
	uneven["o/box/xmin"] = []float32{0}
	w.examples("d", detection(1, 1), uneven)
	if boxes := w.run(`{"files": "d"}`).Spec.Features["o/box"]; boxes != nil {
		t.Errorf("columns of different lengths: got %s", brief(boxes))
	}
}

func TestAFoldersClassesAreItsSchemas(t *testing.T) {
	w := newWorld(t)
	w.images("d/10/deeper/a.png", "d/cat/a.png")
	w.Write("d/cat/empty.png", nil)
	w.Write("d/bird/notes.txt", nil)
	report := w.run(`{"files": "d"}`)
	const want = "{image:{dtype:uint8,image:{}},label:{dtype:int64,vocabulary:[10,bird,cat]},path:{dtype:string}}"
	if got := brief(report.Spec.Features); got != want || *report.Spec.MaxSkipped != 1 {
		t.Errorf("got %s", brief(report.Spec))
	}
}

func array(descr, shape string, size int) string {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", descr, shape)
	return fmt.Sprintf("\x93NUMPY\x01\x00\x76\x00%-117s\n%s", header, make([]byte, size))
}

func TestArraysAndJSONFieldsAreFeatures(t *testing.T) {
	w := newWorld(t)
	w.shard("s.tar",
		"0.npy", array("<f2", "1, 3", 6),
		"0.json", `{"label": 1, "id": "7", "at": {"x": 0.5}, "boxes": [[1, 2]], "ok": true}`,
		"1.npy", array("<f2", "2, 3", 12),
		"1.json", `{"label": 2, "id": "8", "at": {"x": null}, "boxes": [], "ok": false}`)
	w.expect("s.tar", "{__key__:{dtype:string},json:{dtype:string},json.at.x:{dtype:float32,default:NaN},"+
		"json.boxes:{dtype:int64,shape:[-1,2],pad:-1},json.id:{dtype:string},json.label:{dtype:int64},"+
		"json.ok:{dtype:bool},npy:{dtype:float16,shape:[-1,3]}}", `"json.at.x" lacks`)
	var members []string
	for n := range maxPaths + 1 {
		members = append(members, fmt.Sprint(n, ".json"), fmt.Sprintf(`{"%d": 1}`, n))
	}
	w.shard("keyed.tar", members...)
	w.expect("keyed.tar", "{__key__:{dtype:string},json:{dtype:string}}", "none is inferred")
}

func TestArraysOfSeveralDTypesAreNeverBytes(t *testing.T) {
	w := newWorld(t)
	w.shard("floats.tar", "0.npy", array("<f4", "2,", 8), "1.npy", array("<f8", "2,", 16))
	w.expect("floats.tar", "{__key__:{dtype:string},npy:{dtype:float64,shape:[2]}}")
	w.shard("ints.tar", "0.npy", array("|u1", "2,", 2), "1.npy", array("<i4", "2,", 8))
	w.expect("ints.tar", "{__key__:{dtype:string},npy:{dtype:int64,shape:[2]}}")
	w.shard("kinds.tar", "0.npy", array("<f4", "2,", 8), "1.npy", array("<i8", "2,", 16))
	w.refused(w.run(`{"files": "kinds.tar"}`), "wrong_type", `"dtype": "float64", "shape": [2]`)
	w.shard("ranks.tar", "0.npy", array("<f4", "2,", 8), "1.npy", array("<f4", "1, 2", 8))
	w.refused(w.run(`{"files": "ranks.tar"}`), "shape_mismatch", `"dtype": "bytes"`)
}
