package folder_test

import (
	"strings"
	"testing"

	"batchwell/pipeline/format/formattest"
	"batchwell/pipeline/spec"
)

const pngStart = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"

func TestImageFolders(t *testing.T) {
	w := formattest.NewWorld(t)
	for _, name := range []string{
		"dog/b.JPG", "cat/a.png", "cat/.DS_Store", "cat/._a.png", "cat/Thumbs.db",
		"cat/.ipynb_checkpoints/a.png", "__MACOSX/cat/c.png", "dog/notes.txt",
	} {
		w.Write("pets/"+name, []byte(pngStart))
	}
	for _, patterns := range [][]string{
		{"pets"}, {"pets/"}, {"pets/*"}, {"pets/**"}, {"pets/**/*"}, {"pets/*/*"}, {"pets/cat/a.png", "pets/dog"},
	} {
		d := w.Open(patterns...)
		got := w.Texts(d, "label", "path", "image")
		if got != "cat pets/cat/a.png pets/cat/a.png dog pets/dog/b.JPG pets/dog/b.JPG" {
			t.Errorf("%v: %s", patterns, got)
		}
		warnings := d.Describe().Warnings
		if d.Describe().Format != "folder" || len(warnings) != 1 || !strings.Contains(warnings[0], "notes.txt") {
			t.Errorf("%v: %s, %v", patterns, d.Describe().Format, warnings)
		}
	}
	keys := []spec.Key{spec.Named("lable")}
	_, err := w.Open("pets").NewReader(keys, nil)
	w.Refusal(err, "missing_key", `did you mean "label"`)
	_, err = w.Open("pets").NewReader(keys, []bool{true})
	w.Must(err)
}

func TestImagesWithoutExtensions(t *testing.T) {
	w := formattest.NewWorld(t)
	w.Write("pets/cat/1", []byte(pngStart))
	d, err := w.TryOpen("folder", nil, "pets")
	w.Must(err)
	got := w.Texts(d, "label") + w.Texts(w.Open("pets/cat/*"), "label")
	if got != "catcat" {
		t.Error(got)
	}
}
