package pipeline

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"batchwell/pipeline/infer"
	"batchwell/pipeline/source/example"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/tensor"
)

// inspect expects these features, and that the proposed spec streams to the end.
func (w *world) inspect(request, want string) *infer.Report {
	w.Helper()
	parsed, err := spec.Parse([]byte(request), w.engine.config.Limits)
	w.must(err)
	report, err := w.engine.Inspect(w.Context(), parsed)
	w.must(err)
	features, _ := json.Marshal(report.Spec.Features)
	if got := strings.ReplaceAll(string(features), `"`, ""); got != want {
		w.Errorf("\n got %s\nwant %s", got, want)
	}
	proposed, _ := json.Marshal(report.Spec)
	_, err = w.shown(string(proposed))
	w.must(err)
	return report
}

// warns reports whether there is a warning for each phrase, in any order, and no other.
func warns(report *infer.Report, phrases ...string) bool {
	all := strings.Join(report.Warnings, "\n")
	return len(report.Warnings) == len(phrases) && !slices.ContainsFunc(phrases, func(p string) bool { return !strings.Contains(all, p) })
}

func TestInferenceSeesTheLastRecord(t *testing.T) {
	w := newWorld(t)
	usual := fields{"id": []int64{0}, "pair": []float32{-2.5, 1}, "late": []int64{-1}, "name": texts("a"), "blob": texts("\xff"), "empty": nil}
	last := fields{"pair": []float32{0, 0}, "late": []int64{1, 2}, "name": texts("b"), "blob": texts("a"), "@steps": []any{[]int64{1}, []int64{2, 3}}}
	w.examples("d", append(slices.Repeat([]fields{usual}, 5000), last)...)
	report := w.inspect(`{"files": "d"}`, "{blob:{dtype:bytes},id:{dtype:int64,default:-1},late:{dtype:int64,shape:[-1],pad:-2},"+
		"name:{dtype:string},pair:{dtype:float32,shape:[2]},steps:{dtype:int64,shape:[-1,-1],pad:-1}}")
	if report.Features["id"].Missing != 1 || !warns(report, `"empty" is left out`, `"id" lacks some values`) {
		t.Errorf("got %+v and %q", report.Features["id"], report.Warnings)
	}
	if _, err := w.shown(`{"files": "d"}`); err != nil {
		t.Errorf("a spec without features: %v", err)
	}
}

func TestInferenceOfImagesAndTensors(t *testing.T) {
	w := newWorld(t)
	matrix := func(rows int) [][]byte {
		return [][]byte{example.MarshalTensor(tensor.OfInt64(make([]int64, 2*rows), rows, 2))}
	}
	w.examples("d",
		fields{"image": [][]byte{photo(8, 6, 0)}, "frames": [][]byte{photo(4, 4, 0), photo(4, 4, 1)}, "m": matrix(1)},
		fields{"image": [][]byte{greyPNG([]byte{1})}, "frames": [][]byte{photo(4, 4, 0)}, "m": matrix(3)},
		fields{"image": texts("<html>"), "frames": [][]byte{photo(4, 4, 0)}, "m": matrix(3)})
	report := w.inspect(`{"files": "d"}`, "{frames:{dtype:uint8,shape:[-1],image:{}},image:{dtype:uint8,image:{}},m:{dtype:int64,shape:[-1,2],serialized:true}}")
	images := report.Features["image"].Images
	if images.Width != [2]int{1, 8} || len(images.Kinds) != 2 || *report.Spec.MaxSkipped != 1 || !warns(report, "record 2") {
		t.Errorf("got %+v and %q", images, report.Warnings)
	}
	w.refuse(`{"files": "d"}`, "not_an_image", "record 2")
}

func TestInferenceOfTables(t *testing.T) {
	w := newWorld(t)
	w.write("set/images/1.png", greyPNG([]byte{1}))
	w.write("set/images/2.png", greyPNG([]byte{1}))
	w.write("set/d.csv", []byte("image_id,label,age,zip,ok,time,price\n1,1,2.5,007,true,1700000000.5,3\n2,,NA,123,false,0,4\n1,2,1,123,true,0,oops\n"))
	report := w.inspect(`{"files": "set/d.csv"}`, "{age:{dtype:float32,default:NaN},image_id:{dtype:uint8,image:{dir:set/images}},"+
		"label:{dtype:int64,default:-1},ok:{dtype:bool},price:{dtype:string},time:{dtype:float64},zip:{dtype:string}}")
	if !warns(report, `"age" lacks`, `"label" lacks`, "line 4") || report.Features["label"].Missing != 1 {
		t.Errorf("got %q and %+v", report.Warnings, report.Features["label"])
	}
	w.write("bare.csv", []byte("1,2.5\n3,4\n"))
	w.inspect(`{"files": "bare.csv"}`, "{column_0:{from:0,dtype:int64},column_1:{from:1,dtype:float32}}")
	w.write("rows.csv", []byte("key,size,label\na,1,5\nb,2,\na,1,6\n"))
	w.inspect(`{"files": "rows.csv", "csv": {"group_by": "key"}}`, "{key:{dtype:string},label:{dtype:int64,shape:[-1],pad:-1},size:{dtype:int64}}")
}

func TestInferenceWritesOutAFoldersClasses(t *testing.T) {
	w := newWorld(t)
	w.write("d/10/a.png", greyPNG([]byte{1}))
	w.write("d/cat/a.png", greyPNG([]byte{1}))
	w.inspect(`{"files": "d"}`, "{image:{dtype:uint8,image:{}},label:{dtype:int64,vocabulary:[10,cat]},path:{dtype:string}}")
}

func TestInferenceDoesNotGuessBetweenImageFolders(t *testing.T) {
	w := newWorld(t)
	w.write("train/0.png", greyPNG([]byte{1}))
	w.write("test/0.png", greyPNG([]byte{2}))
	for _, table := range []string{"labels.csv", "train_labels.csv"} {
		w.write(table, []byte("file,label\n0.png,1\n"))
	}
	if report := w.inspect(`{"files": "labels.csv"}`, "{file:{dtype:string},label:{dtype:int64}}"); !warns(report, `"test", "train"`) {
		t.Errorf("got %q", report.Warnings)
	}
	w.inspect(`{"files": "train_labels.csv"}`, "{file:{dtype:uint8,image:{dir:train}},label:{dtype:int64}}")
	w.write("train.csv", []byte("file\n0.png\n0.png\n0.png\nREADME\nLICENSE\n"))
	if report := w.inspect(`{"files": "train.csv", "csv": {"header": true}}`, "{file:{dtype:string}}"); !warns(report, "2 of its 5") {
		t.Errorf("got %q", report.Warnings)
	}
}

func TestInferenceSkipsAnEmptyImageFile(t *testing.T) {
	w := newWorld(t)
	w.write("d/cat/a.png", greyPNG([]byte{1}))
	w.write("d/cat/b.png", nil)
	if report := w.inspect(`{"files": "d"}`, "{image:{dtype:uint8,image:{}},label:{dtype:int64,vocabulary:[cat]},path:{dtype:string}}"); !warns(report, "d/cat/b.png") {
		t.Errorf("got %q", report.Warnings)
	}
}
