package pipeline

import (
	"slices"
	"strings"
	"testing"

	"batchwell/pipeline/spec"
)

func TestBoxesAreToldByAnyOfTheirUsualNames(t *testing.T) {
	w := newWorld(t)
	for name, refused := range map[string]bool{"head_bbox": true, "bbox_xywh": true, "boxes_xyxy": true,
		"inbox": false} {
		w.examples("d", fields{"image": [][]byte{photo(8, 8, 1)}, name: []float32{1, 2, 3, 4}})
		_, err := w.shown(`{"files": "d", "features": {"image": {"image": {"transforms": [{"random_flip": {}}]}},
			"` + name + `": {"dtype": "float32", "shape": [4]}}}`)
		if (err != nil) != refused {
			t.Errorf("%s gave %v", name, err)
		}
	}
}

func TestAListBesideItsBoxesMustFollowThem(t *testing.T) {
	w := newWorld(t)
	w.examples("d", fields{
		"image": [][]byte{photo(8, 8, 1)}, "faces/bbox": []float32{0, 0, 1, 1, 3, 3, 5, 5}, "faces/blur": []int64{0, 1},
	})
	w.refuse(`{"files": "d", "features": {"faces/blur": {"shape": [-1]},
		"image": {"image": {"transforms": [{"center_crop": {"height": 4, "width": 4}}]}},
		"faces/bbox": {"shape": [-1, 4], "boxes": {"image": "image", "format": "xyxy", "normalized": false, `+
		`"with": []}}}}`,
		"misaligned", "faces/blur")
}

func (w *world) writeCOCO(folder, size, categories string) {
	w.write(folder+"/a.jpg", photo(40, 20, 1))
	w.write(folder+"/all.json", []byte(`{"images": [{"id": 1, "file_name": "a.jpg", `+size+`}],
		"annotations": [{"id": 1, "image_id": 1, "category_id": 1, "bbox": [1, 2, 3, 4]}],
		"categories": `+categories+`}`))
}

func TestBoxesForAnImageOfAnotherSizeAreRefused(t *testing.T) {
	w := newWorld(t)
	w.writeCOCO("d", `"width": 80, "height": 40`, `[{"id": 1, "name": "cat"}]`)
	w.refuse(`{"files": "d/all.json"}`, "wrong_size", "80 wide", "40 by 20")
}

func TestAMixRefusesStoredIdsThatMeanOtherClasses(t *testing.T) {
	w := newWorld(t)
	w.writeCOCO("cats", `"width": 40, "height": 20`, `[{"id": 1, "name": "cat"}]`)
	w.writeCOCO("dogs", `"width": 40, "height": 20`, `[{"id": 1, "name": "dog"}]`)
	mix := `{"mix": [{"files": "cats/all.json", "weight": 1}, {"files": "dogs/all.json", "weight": 1}],
		"features": {"labels": {"dtype": "int64", "shape": [-1]`
	w.refuse(mix+`}}}`, "parts_differ", "vocabulary")
	w.expect(mix+`, "vocabulary": ["cat", "dog"]}}}`, "labels=[[0] [1]] lengths=[1 1]")
	w.refuse(mix+`, "append": 9, "pad_to": 1, "truncate": true}}}`, "invalid_spec", "max_length")
}

func TestInspectFindsAManifestsOtherFilesOutsideItsSample(t *testing.T) {
	w := newWorld(t)
	w.write("set/a.png", greyPNG([]byte{1}))
	w.write("set/notes.txt", []byte("no image"))
	rows := slices.Repeat([]string{"a.png,0"}, 20_000)
	rows[10_001] = "notes.txt,0"
	w.write("set/m.csv", []byte("file,label\n"+strings.Join(rows, "\n")))
	report, err := w.engine.Inspect(t.Context(), &spec.Spec{Files: []string{"set/m.csv"}})
	w.must(err)
	if skipped := report.Spec.MaxSkipped; skipped == nil || *skipped != 1 {
		t.Errorf("the proposed spec skips %v records; warnings: %q", skipped, report.Warnings)
	}
}
