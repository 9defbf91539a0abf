package folder_test

import (
	"fmt"
	"strings"
	"testing"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/memory"
)

func TestMasksArePairedByName(t *testing.T) {
	for _, c := range []struct{ names, pattern, want, warning string }{
		{"d/images/1.jpg d/masks/1.png d/masks/1.jpg", "d", "d/images/1.jpg d/masks/1.png", ""},
		{"d/Images/a/1.jpg d/Masks/a/1_mask.png d/views/1.png", "d", "d/Images/a/1.jpg d/Masks/a/1_mask.png",
			"views/1"},
		{"train_images/1.jpg train_masks/1.gif", ".", "train_images/1.jpg train_masks/1.gif", ""},
		{"images/val/1.jpg labels/val/1.png", "images/val/*.jpg", "images/val/1.jpg labels/val/1.png", "every image"},
		{"d/img/1.png d/img/2.png d/img/3.png d/mask/1.png", "d",
			"d/img/1.png d/mask/1.png d/img/2.png - d/img/3.png -", ""},
	} {
		w := worldOf(t, c.names)
		d := w.Open(c.pattern)
		about := d.Describe()
		warnings := strings.Join(about.Warnings, "")
		if got := w.Texts(d, "image", "mask"); got != c.want {
			t.Errorf("%s: %s", c.names, got)
		}
		if !strings.Contains(warnings, c.warning) || c.warning == "" && warnings != "" {
			t.Errorf("%s: the warnings are %q", c.names, warnings)
		}
		if hasSameRecords := strings.HasPrefix(c.pattern, "images"); hasSameRecords != (about.Misread == "") {
			t.Errorf("%s: the upgrade step is %q", c.names, about.Misread)
		}
	}
}

func TestClassesMayBeNamedAsMasksAre(t *testing.T) {
	for _, names := range []string{"d/mask/1.png d/no_mask/1.png", "d/images/1.png d/masks/2.png"} {
		d := worldOf(t, names).Open("d")
		about := d.Describe()
		if d.Len() != 2 || about.Misread != "" || len(about.Warnings) != strings.Count(names, "images") {
			t.Errorf("%s: %d records, %+v", names, d.Len(), about)
		}
	}
}

func TestSplitsOfPairsAndOfManifestsAreRefused(t *testing.T) {
	for names, hint := range map[string]string{
		"d/images/train/1.png d/images/val/1.png d/masks/train/1.png d/masks/val/1.png":   `"d/images/train"`,
		"d/test_images/1.png d/train_images/1.png d/test_masks/1.png d/train_masks/1.png": `"d/train_images"`,
	} {
		_, err := worldOf(t, names).TryOpen("", nil, "d")
		worldOf(t, names).Refusal(err, "split_folders", hint)
	}
	w := worldOf(t, "d/test/1.png d/train/1.png")
	w.Write("d/test/metadata.csv", []byte("file_name\n1.png\n"))
	w.Write("d/train/metadata.csv", []byte("file_name\n1.png\n"))
	_, err := w.TryOpen("", nil, "d")
	w.Refusal(err, "split_folders", `"d/train"`)
}

func TestEachMetadataFileNamesImagesFromItsOwnFolder(t *testing.T) {
	w := worldOf(t, "d/a/1.png d/a/edges/1.png d/b/1.png d/b/2.png")
	const header = "edge_file_name,file_name,source_file_name,label\n"
	w.Write("d/a/metadata.csv", []byte(header+"edges\\1.png,./1.png,scan.pdf,cat\n"))
	w.Write("d/b/metadata.csv", []byte(header+",1.png,scan.pdf,dog\n"))
	d := w.Open("d")
	got := fmt.Sprint(w.Texts(d, "image", "edge", "label", "path", "parent"), d.Schema().Keys())
	const want = `d/a/1.png d/a/edges/1.png cat d/a/1.png a d/b/1.png - dog d/b/1.png b` +
		`["edge" "image" "source_file_name" "label"]`
	about := d.Describe()
	if got != want || about.Misread == "" || len(about.Warnings) != 1 ||
		!strings.HasSuffix(about.Warnings[0], `: "d/b/2.png"`) {
		t.Errorf("%s\n%+v", got, about)
	}
}

func TestARowWithoutItsImageIsPlaced(t *testing.T) {
	w := worldOf(t, "d/1.png")
	w.Write("d/metadata.jsonl", []byte("{\"file_name\": \"1.png\"}\n\n{\"file_name\": \"2.png\"}\n{\"file_name\": 3}"))
	r := w.Reader(w.Open("d"), "image")
	w.Must(r.Load(t.Context(), []int64{1, 2}, memory.Heap{}))
	for i, code := range []string{"image_not_found", "wrong_type"} {
		_, err := r.Parse(i)
		if !w.Refusal(fault.From(err).At(r.Place(i)), code, "d/metadata.jsonl", fmt.Sprint("line ", i+3)).Skippable {
			t.Errorf("%v cannot be skipped", err)
		}
	}
}

func TestMetadataWithoutNamesIsASideFile(t *testing.T) {
	for _, text := range []string{"class,count\na,1\n", "notes\n\"unclosed"} {
		w := worldOf(t, "d/a/1.png d/b/1.png")
		w.Write("d/metadata.csv", []byte(text))
		if d := w.Open("d"); w.Texts(d, "label") != "a b" || d.Describe().Misread != "" {
			t.Errorf("with %q: %+v", text, d.Describe())
		}
	}
}
