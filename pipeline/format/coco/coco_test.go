package coco_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"batchwell/pipeline/format/detection/detectiontest"
	"batchwell/pipeline/format/formattest"
)

const (
	images = `"images": [{"id": 5, "file_name": "a.jpg", "width": 2, "height": 4}, {"id": "x", "file_name": "b.jpg"}]`
	first  = `{"id": 1, "image_id": 5, "category_id": 3, "segmentation": [[1, 2]], "bbox": [0, 1, 1.5, 2],
		"iscrowd": 0}`
	second = `{"id": 2, "segmentation": {"counts": "1"}, "image_id": 5.0, "category_id": 1.0, "bbox": [1, 1, 1, 1],
		"iscrowd": 1, "attributes": {"hidden": true}}`
	categories = `"categories": [{"id": 3, "name": "cat"}, {"id": 1, "name": "dog"}]`
)

func fileOf(annotations ...string) string {
	return `{"info": {"images": 2}, "annotations": [` + strings.Join(annotations, ", ") + `], ` +
		categories + `, ` + images + `}`
}

func withPhotos(t *testing.T) detectiontest.World {
	w := detectiontest.NewWorld(t)
	w.Photos("a.jpg", "b.jpg")
	return w
}

func TestARecordIsAnImageAndItsAnnotations(t *testing.T) {
	w := withPhotos(t)
	w.Text("d.json", "\ufeff"+fileOf(first, second))
	w.Write("d.json.gz", formattest.WithGzip([]byte(fileOf(first, second))))
	for _, name := range []string{"d.json", "d.json.gz"} {
		d := w.Open(name)
		w.ExpectProposal(d, `coco upright {"cat":3,"dog":1}`)
		w.Expect(d, "image image_id boxes labels", "a.jpg [5] [0 1 1.5 2 1 1 1 1] [3 1] | b.jpg [x] [] []")
		w.Expect(d, "id iscrowd segmentation width", `[1 2] [0 1] [[[1, 2]] {"counts": "1"}] [2] | [] [] [] -`)
		w.Expect(d, "attributes.hidden", "[0 1] | []")
	}
}

func TestImagesAreFoundInTheUsualLayouts(t *testing.T) {
	for file, dir := range map[string]string{
		"c/annotations/instances_val2017.json": "c/val2017", "c/annotations/instances_val.json": "c/images/val",
		"c/annotations/instances_default.json": "c/images", "c/valid/_annotations.coco.json": "c/valid",
		"c/labels.json": "c/data", "c/val.json": "c/val", "c/annotations/all.json": "c/photos",
	} {
		w := detectiontest.NewWorld(t)
		w.Text(file, fileOf())
		w.Photos(dir+"/a.jpg", dir+"/b.jpg")
		if strings.Contains(file, "val") {
			w.Photos("c/train2017/a.jpg", "c/images/train/a.jpg")
		}
		w.Expect(w.Open(file), "image", fmt.Sprintf("%s/a.jpg | %[1]s/b.jpg", dir))
	}
}

func TestAFolderNamesItsOnlyFile(t *testing.T) {
	w := detectiontest.NewWorld(t)
	for _, split := range []string{"test", "train"} {
		w.Text("r/"+split+"/_annotations.coco.json", fileOf(first))
		w.Photos("r/"+split+"/a.jpg", "r/"+split+"/b.jpg")
	}
	d := w.Open("r/train")
	w.Expect(d, "image labels", "r/train/a.jpg [3] | r/train/b.jpg []")
	if d.Describe().Misread == "" {
		t.Error("a cursor into the folder of one class is taken")
	}
	w.Expect(w.Open("r/*/*.json"), "image", "r/test/a.jpg | r/test/b.jpg | r/train/a.jpg | r/train/b.jpg")
	w.ExpectRefused("r", "several_splits", `"files": "r/train/_annotations.coco.json"`)

	w.Text("r/train/_annotations.coco.json", `{"images": ["a.jpg"], "notes": 1}`)
	if got := w.Open("r/train").Describe().Format; got != "folder" {
		t.Errorf("other JSON makes the folder %s", got)
	}
}

func TestStatedSizesTellTheOrientation(t *testing.T) {
	w := withPhotos(t)
	w.Text("d.json", strings.Replace(fileOf(), `"width": 2, "height": 4`, `"width": 4, "height": 2`, 1))
	w.ExpectProposal(w.Open("d.json"), `coco stored {"cat":3,"dog":1}`)
}

func TestClassesOfOneNameStayApart(t *testing.T) {
	w := withPhotos(t)
	w.Text("d.json", strings.Replace(fileOf(), `"dog"`, `"cat"`, 1))
	w.ExpectProposal(w.Open("d.json"), `coco upright {"cat (1)":1,"cat (3)":3}`)
	w.Text("e.json", fileOf())
	w.ExpectRefused("*.json", "schema_mismatch", "category 1", "d.json", "e.json")
}

func TestBadRecordsAreNamed(t *testing.T) {
	w := withPhotos(t)
	w.Text("orphan.json", fileOf(first, `{"id": 77, "image_id": 8, "category_id": 1, "bbox": [0, 0, 1, 1]}`))
	d := w.Open("orphan.json")
	w.Expect(d, "labels", "[3] | [] | image_not_found")
	w.ExpectBad(d, 2, "image_not_found", "orphan.json", `"id" 77`, `"image_id" 8`)
	w.ExpectWarning(d, `ids that "images" lacks: 1`)

	w.Text("short.json", fileOf(first, `{"id": 78, "image_id": 5, "category_id": 1, "bbox": [0, 0, 1]}`))
	w.ExpectBad(w.Open("short.json"), 0, "bad_annotation", `"id" 78`, "bbox")
	for i, box := range []string{"[9, 9, -3, 4]", "[9, 9, 3, -0.5]"} {
		name := fmt.Sprint("negative", i, ".json")
		w.Text(name, fileOf(first, `{"id": 80, "image_id": 5, "category_id": 1, "bbox": `+box+`}`))
		w.ExpectBad(w.Open(name), 0, "bad_annotation", `"id" 80`, "negative width or height")
	}
	w.Text("edge.json", fileOf(`{"image_id": 5, "category_id": 1, "bbox": [-1, -1, 0, 2]}`))
	w.Expect(w.Open("edge.json"), "boxes", "[-1 -1 0 2] | []")
	w.Text("class.json", fileOf(first, `{"id": 79, "image_id": 5, "bbox": [0, 0, 1, 1]}`))
	w.ExpectBad(w.Open("class.json"), 0, "bad_annotation", `"id" 79`, "category_id")

	w.Must(os.Remove(filepath.Join(w.Data, "b.jpg")))
	w.ExpectBad(w.Open("short.json"), 1, "image_not_found", "short.json", `"b.jpg"`)
	w.Must(os.Remove(filepath.Join(w.Data, "a.jpg")))
	w.ExpectBad(w.Open("short.json"), 1, "image_not_found", `"from": "file_name"`)
}

func TestDamagedFilesAreRefused(t *testing.T) {
	w := withPhotos(t)
	whole := fileOf(first, second)
	for end := strings.Index(whole, "category_id"); end < len(whole); end += 7 {
		name := fmt.Sprint(end, ".json")
		w.Text(name, whole[:end])
		w.ExpectRefused(name, "truncated", name, "offset")
	}
	w.Text("nan.json", fileOf(first, `{"image_id": 5, "area": NaN}`))
	w.ExpectRefused("nan.json", "bad_json", "/annotations/1/area")
	w.Text("loose.json", fileOf(first, `{"id": 2}`))
	w.ExpectRefused("loose.json", "bad_annotation", `annotation 1, counted from 0, has no "image_id"`)
	w.Text("twice.json", whole+whole)
	w.ExpectRefused("twice.json", "bad_annotation", "more JSON")

	w.Config.Limits.Record.Max = 1 << 10
	w.Restart()
	w.Text("huge.json", fileOf(first, `{"image_id": 5, "note": "`+strings.Repeat("a", 1<<16)+`"}`))
	w.ExpectRefused("huge.json", "limit_exceeded", "--max-record")
}

func TestARestartReadsTheIndexBack(t *testing.T) {
	w := withPhotos(t)
	w.Text("d.json", fileOf(first, `{"image_id": "x", "category_id": 1, "bbox": [], "note": "`+
		strings.Repeat("a", 1<<16)+`"}`))
	before := w.Open("d.json").Checksum()
	// No scan would get past the long annotation now.
	w.Config.Limits.Record.Max = 1 << 14
	w.Restart()
	d := w.Open("d.json")
	w.Expect(d, "labels", "[3] | limit_exceeded")
	if d.Checksum() != before {
		t.Error("the checksum changed")
	}
}
