package demo

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"batchwell/imaging/segmentation"
)

func TestAnnotationsAgreeWithTheMasksOfClasses(t *testing.T) {
	dir := t.TempDir()
	if writeCOCO(filepath.Join(dir, "coco")) != nil || writeSegmentation(filepath.Join(dir, "segmentation")) != nil {
		t.Fatal("the data was not written")
	}
	files := os.DirFS(dir)
	var coco struct {
		Annotations []struct {
			Image        int `json:"image_id"`
			Class        int `json:"category_id"`
			BBox         [4]int
			Keypoints    [12]float64
			Segmentation json.RawMessage
		}
	}
	if err := json.Unmarshal(must(fs.ReadFile(files, "coco/annotations/instances_train.json")), &coco); err != nil {
		t.Fatal(err)
	}
	for _, a := range coco.Annotations[:100] {
		encoded := must(fs.ReadFile(files, fmt.Sprintf("segmentation/masks/%03d.png", a.Image-1)))
		mask := must(png.Decode(bytes.NewReader(encoded))).(*image.Gray)
		canvas := segmentation.NewCanvas(mask.Rect.Max, make([]byte, segmentation.CanvasBytes(mask.Rect.Max)))
		box := image.Rect(0, 0, a.BBox[2], a.BBox[3]).Add(image.Pt(a.BBox[0], a.BBox[1]))
		if err := canvas.Draw(a.Segmentation); err != nil || canvas.Object().Rect != box {
			t.Fatalf("image %d has the box %v around the pixels %v (%v)", a.Image, box, canvas.Object().Rect, err)
		}
		for i := 0; i < len(a.Keypoints); i += 3 {
			if got := mask.GrayAt(int(a.Keypoints[i]), int(a.Keypoints[i+1])).Y; int(got) != a.Class {
				t.Fatalf("image %d has the class %d under a keypoint of class %d", a.Image, got, a.Class)
			}
		}
	}
}
