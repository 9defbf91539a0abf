package pipeline

import (
	"slices"
	"testing"

	"batchwell/pipeline/order"
)

const twoImages = `{
	"images": [
		{"id": 9, "file_name": "a.png", "width": 4, "height": 1},
		{"id": 3, "file_name": "b.png", "width": 2, "height": 1}],
	"annotations": [
		{"id": 1, "image_id": 9, "category_id": 7, "bbox": [0, 0, 1, 1], "keypoints": [0.5, 0.5, 2, 0, 0, 0],
			"segmentation": [[0, 0, 1, 0, 1, 1, 0, 1]]},
		{"id": 2, "image_id": 9, "category_id": 2, "bbox": [1, 0, 2, 1], "keypoints": [1.5, 0.5, 2, 2.5, 0.5, 1],
			"segmentation": {"size": [1, 4], "counts": [1, 2, 1]}}],
	"categories": [
		{"id": 7, "name": "cat", "keypoints": ["left_ear", "right_ear"]}, {"id": 2, "name": "dog"}]}`

func writeDetectionData(w *world) {
	for _, dir := range []string{"coco/val/", "yolo/images/", "voc/JPEGImages/"} {
		w.write(dir+"a.png", greyPNG([]byte{10, 20, 30, 40}))
		w.write(dir+"b.png", greyPNG([]byte{50, 60}))
	}
	w.write("coco/annotations/instances_val.json", []byte(twoImages))
	w.write("yolo/labels/a.txt", []byte("1 0.125 0.5 0.25 1\n0 0.5 0.5 0.5 1\n"))
	w.write("yolo/data.yaml", []byte("names: [dog, cat]"))
	w.write("voc/Annotations/a.xml", []byte(`<annotation>
		<object><name>dog</name><bndbox><xmin>0</xmin><ymin>0</ymin><xmax>1</xmax><ymax>1</ymax></bndbox></object>
		<object><name>cat</name><bndbox><xmin>1</xmin><ymin>0</ymin><xmax>3</xmax><ymax>1</ymax></bndbox></object>
		</annotation>`))
	w.write("voc/Annotations/b.xml", []byte(`<annotation/>`))
}

func TestDetectionDataWorksWithFilesAlone(t *testing.T) {
	w := newWorld(t)
	writeDetectionData(w)
	for files, labels := range map[string]string{
		"coco/annotations/instances_val.json": "[7 2]", "yolo/images": "[1 0]", "voc/Annotations": "[1 0]",
	} {
		alone := `{"files": "` + files + `"`
		w.expectFeatures(alone+`}`, "labels", "["+labels+" [-1 -1]]")
		w.expectFeatures(alone+`}`, "boxes", "[[[0 0 1 1] [1 0 3 1]] [[0 0 0 0] [0 0 0 0]]]")
		w.expectFeatures(alone+`, "where": "size(labels) > 0"}`, "labels", "["+labels+"]")
		parts := slices.Concat(w.served(alone+`, "split": [0, 0.5]}`, order.Params{}),
			w.served(alone+`, "split": [0.5, 1]}`, order.Params{}))
		if records := slices.Concat(parts...); len(records) != 2 {
			t.Errorf("%s: the splits have the records %v", files, records)
		}
		for _, by := range []string{"image", "boxes"} {
			buckets := w.served(alone+`, "batch": {"mode": "bucketed", "size": 2, "by": "`+by+`"}}`, order.Params{})
			if len(buckets) != 1 || len(buckets[0]) != 2 {
				t.Errorf("%s: the buckets by %s are %v", files, by, buckets)
			}
		}
	}
}

func TestCOCOsMasksAndKeypointsFollowTheImage(t *testing.T) {
	w := newWorld(t)
	writeDetectionData(w)
	const text = `{"files": "coco/annotations/instances_val.json", "where": "image_id == 9", "features": {
		"image": {"image": {"transforms": [{"random_flip": {"p": 1}}]}},
		"boxes": {"shape": [-1, 4], "boxes": {"image": "image", "format": "xyxy", "normalized": false,
			"min_size": 1, "with": ["labels", "masks", "keypoints"]}},
		"labels": {"shape": [-1], "vocabulary": ["background", "dog", "cat"]},
		"masks": {"from": "segmentation", "shape": [-1], "mask": {"image": "image"}},
		"keypoints": {"shape": [-1, 2, 3], "keypoints": {"image": "image"}}}}`
	w.expectFeatures(text, "boxes", "[[[3 0 4 1] [1 0 3 1]]]")
	w.expectFeatures(text, "labels", "[[2 1]]")
	w.expectFeatures(text, "masks", "[[[[0 0 0 1]] [[0 1 1 0]]]]")
	w.expectFeatures(text, "keypoints", "[[[[0 0 0] [3.5 0.5 2]] [[1.5 0.5 1] [2.5 0.5 2]]]]")
}

func TestDirNamesOtherImagesForCOCO(t *testing.T) {
	w := newWorld(t)
	writeDetectionData(w)
	w.write("dark/a.png", greyPNG([]byte{1}))
	w.write("dark/b.png", greyPNG([]byte{2}))
	w.expectFeatures(`{"files": "coco/annotations/instances_val.json",
		"features": {"image": {"image": {"dir": "dark", "channels": 1}}}}`, "image", "[[[[1]]] [[[2]]]]")
}

func TestLabelsThatChangeAreReadAgain(t *testing.T) {
	w := newWorld(t)
	writeDetectionData(w)
	w.expectFeatures(`{"files": "yolo/images"}`, "labels", "[[1 0] [-1 -1]]")
	w.write("yolo/labels/b.txt", []byte("1 0.5 0.5 1 1"))
	w.expectFeatures(`{"files": "yolo/images"}`, "labels", "[[1 0] [1 -1]]")
}
