package yolo_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"batchwell/pipeline/format/detection/detectiontest"
	"batchwell/pipeline/record"
)

const (
	twoBoxes = "1 0.5 0.5 0.25 1\r\n\n0.0\t0.25 0.25 0.5 0.5"
	shown    = "[1 0] [0.5 0.5 0.25 1 0.25 0.25 0.5 0.5]"
)

func TestTheUsualLayouts(t *testing.T) {
	const yaml, lines = "train: ../train/images\nnames:\n  0: cat\n  1: no\n", "cat\nno\n\n"
	const list = "./images/train/b.jpg\n/home/else/d/images/train/a.jpg\n"
	for _, c := range []struct{ files, images, labels, namesFile, names, list string }{
		{"d/images/train", "d/images/train", "d/labels/train", "d/coco8.yaml", yaml, ""},
		{"d/images/train/*.jpg", "d/images/train", "d/labels/train", "d/data.yaml", "names: [cat, 'no']", ""},
		{"d/train.txt", "d/images/train", "d/labels/train", "d/data.yaml", yaml, list},
		{"d/train/images", "d/train/images", "d/train/labels", "d/data.yaml", yaml, ""},
		{"d/train", "d/train/images", "d/train/labels", "d/data.yaml", yaml, ""},
		{"d/data.yaml", "d/train/images", "d/train/labels", "d/data.yaml", yaml, ""},
		{"d/obj", "d/obj", "d/obj", "d/obj.names", lines, ""},
		{"d/train.txt", "d/obj", "d/obj", "d/obj.names", lines, `data\obj\a.jpg` + "\r\ndata/obj/b.jpg"},
		{"d", "d", "d", "d/classes.txt", lines, ""},
	} {
		t.Run(c.files, func(t *testing.T) {
			w := detectiontest.NewWorld(t)
			w.Photos(c.images+"/a.jpg", c.images+"/b.jpg")
			w.Text(c.labels+"/a.txt", twoBoxes)
			w.Text(c.namesFile, c.names)
			if c.list != "" {
				w.Text(c.files, c.list)
			}
			d := w.Open(c.files)
			w.ExpectProposal(d, `yolo upright ["cat","no"]`)
			w.Expect(d, "image labels boxes", fmt.Sprintf("%s/a.jpg %s | %[1]s/b.jpg [] []", c.images, shown))
			w.ExpectWarning(d, "no label file, and so no objects: 1")
		})
	}
}

func TestCaptionsAndPlainListsAreNoLabels(t *testing.T) {
	w := detectiontest.NewWorld(t)
	w.Photos("d/images/a.jpg")
	w.Text("d/images/a.txt", "2 cats on 1 sofa")
	w.Text("d/labels/train.txt", "a.jpg cat")
	w.Text("d/list.txt", "images/a.jpg\n")
	for files, want := range map[string]string{"d/images": "folder", "d/list.txt": "csv"} {
		if got := w.Open(files).Describe().Format; got != want {
			t.Errorf("%s is read as %s", files, got)
		}
	}
}

func TestPolygonsAndPoses(t *testing.T) {
	w := detectiontest.NewWorld(t)
	w.Photos("s/a.jpg", "p/a.jpg")
	w.Text("s/a.txt", "3 0 0.5 1 0.5 0.5 1")
	w.Expect(w.Open("s"), "labels boxes", "[3] [0.5 0.75 1 0.5]")
	w.ExpectProposal(w.Open("s"), "yolo upright")

	w.Text("p/a.txt", "0 0.5 0.5 1 1 0.25 0 0.75 1")
	w.Text("p/data.yaml", "names: [person]\nkpt_shape: [2, 2]\nflip_idx: [1, 0]")
	d := w.Open("p")
	w.Expect(d, "boxes keypoints", "[0.5 0.5 1 1] [0.25 0 0.75 1]")
	fields := d.Schema().Fields
	if got := fmt.Sprint(*fields[len(fields)-1].Feature.Keypoints); got != "{image [[0 1]] true}" {
		t.Errorf("the keypoints are %s", got)
	}
}

func TestBadLinesAreNamed(t *testing.T) {
	for line, want := range map[string][2]string{
		"0 0.5 0.5 1":       {"wrong_count", "found 4"},
		"0 0.5 0.5 1 1 0.9": {"wrong_count", "found 6"},
		"cat 0.5 0.5 1 1":   {"bad_label", `"cat"`},
		"0 nan 0.5 1 1":     {"bad_label", `"nan"`},
		"-1 0.5 0.5 1 1":    {"bad_label", "a class from 0"},
		"2 0.5 0.5 1 1":     {"bad_label", `the 2 that "d/classes.txt" names`},
		"0 120 80 30 40":    {"bad_box", "pixels"},
	} {
		w := detectiontest.NewWorld(t)
		w.Photos("d/a.jpg")
		w.Text("d/a.txt", "1 0.5 0.5 1 1\n\n"+line)
		w.Text("d/classes.txt", "cat\ndog")
		w.ExpectBad(w.Open("d"), 0, want[0], `file "d/a.txt"`, "line 3", want[1])
	}
}

func TestWhatIsMissingOrAmbiguousIsTold(t *testing.T) {
	w := detectiontest.NewWorld(t)
	w.Photos("d/images/train/a.jpg", "d/images/val/a.jpg")
	w.Text("d/labels/train/a.txt", twoBoxes)
	w.Text("d/labels/train/gone.txt", twoBoxes)
	w.Text("d/list.txt", "images/train/a.jpg\nimages/train/gone.jpg")
	w.ExpectWarning(w.Open("d/images/train"), `images are missing are no records: 1, such as "d/labels/train/gone.txt"`)
	w.ExpectBad(w.Open("d/list.txt"), 1, "image_not_found", `file "d/list.txt"`, "line 2", "gone.jpg")
	w.ExpectRefused("d", "several_splits", `"files": "d/images/train"`)

	w.Text("d/a.names", "cat\ndog")
	w.Text("d/b.names", "dog\ncat")
	w.ExpectRefused("d/images/train", "ambiguous_classes", "a.names", "b.names")
	w.Text("d/data.yaml", "names: [cat")
	w.ExpectRefused("d/images/train", "bad_yaml", "data.yaml")
	w.Text("d/data.yaml", "names: [a, b]")
	w.ExpectProposal(w.Open("d/images/train"), `yolo upright ["a","b"]`)
}

func TestDatasetsReadTogetherMustAgree(t *testing.T) {
	w := detectiontest.NewWorld(t)
	for dir, yaml := range map[string]string{
		"a": "names: [cat, dog]", "same": "names: {0: cat, 1: dog}", "other": "names: [dog, cat]",
		"pose": "names: [cat, dog]\nkpt_shape: [2, 2]", "unnamed": "",
	} {
		w.Photos(dir + "/images/a.jpg")
		w.Text(dir+"/labels/a.txt", twoBoxes)
		w.Text(dir+"/data.yaml", "train: images\n"+yaml)
	}
	for _, end := range []string{"/images", "/data.yaml"} {
		w.ExpectProposal(w.Open("a"+end, "same"+end), `yolo upright ["cat","dog"]`)
		for dir, what := range map[string]string{"other": "different classes", "pose": "different keypoints"} {
			_, err := w.TryOpen("", nil, "a"+end, dir+end)
			w.Refusal(err, "schema_mismatch", "a/data.yaml", dir+"/data.yaml", what)
		}
	}
	w.ExpectWarning(w.Open("a/images", "unnamed/images"), `take those of "a/data.yaml": 1, such as "unnamed/images"`)
}

func TestTheLayoutTellsTheFormatWhenNoLabelDoes(t *testing.T) {
	for text, want := range map[string]string{
		"cat .5 .5 .2 .2": "bad_label", "0,0.5,0.5,0.2,0.2": "bad_label", "0 1": "wrong_count", "": "[]",
	} {
		w := detectiontest.NewWorld(t)
		w.Photos("d/images/a.jpg", "e/images/a.jpg")
		w.Text("d/labels/a.txt", text)
		w.Text("d/list.txt", "images/a.jpg")
		w.Text("e/images/a.txt", text)
		w.Text("e/data.yaml", "names: [cat]")
		for _, files := range []string{"d", "d/images", "d/images/*.jpg", "d/list.txt", "e/images"} {
			w.Expect(w.Open(files), "labels", want)
		}
	}
}

func TestTheChecksumCoversTheLabels(t *testing.T) {
	w := detectiontest.NewWorld(t)
	w.Photos("d/images/a.jpg", "d/images/b.jpg")
	modified := time.Now().Add(-time.Hour)
	checksumWith := func(label string) record.Digest {
		w.Text("d/labels/a.txt", label)
		modified = modified.Add(time.Minute)
		w.Must(os.Chtimes(filepath.Join(w.Data, "d/labels/a.txt"), modified, modified))
		w.Restart()
		return w.Open("d/images").Checksum()
	}
	before := checksumWith("0 0.5 0.5 1 1")
	w.Restart()
	if w.Open("d/images").Checksum() != before {
		t.Error("a restart changed the checksum")
	}
	if checksumWith("1 0.5 0.5 1 1") == before {
		t.Error("an edit of the same size left the checksum")
	}
	if checksumWith("0 0.5 0.5 1 1") != before {
		t.Error("the same bytes have another checksum")
	}
}
