package finder

import (
	"path/filepath"
	"strings"
	"testing"
)

func newPetsWorld(t *testing.T) *world {
	w := newWorld(t)
	for _, name := range strings.Fields(`a.jpg b.JPG b.xml v1.2.png both.jpg both.png cat/c.jpg cat.webp train/twice.jpg twice.jpg`) {
		w.write("pets/train/"+name, []byte("image"))
	}
	w.write("pets/val/a.jpg", []byte("image"))
	return w
}

func TestImageFinderTakesEveryForm(t *testing.T) {
	w := newPetsWorld(t)
	for _, c := range []struct{ dir, entry, want string }{
		{"pets/train", "a.jpg", "train/a.jpg"},
		{"pets/train/", " ./a ", "train/a.jpg"},
		{"pets/train", "a.JPG", "train/a.jpg"},
		{"pets/train", "b", "train/b.JPG"},
		{"pets/train", "v1.2", "train/v1.2.png"},
		{"pets/train", "cat", "train/cat.webp"},
		{"pets/train", `cat\c`, "train/cat/c.jpg"},
		{"pets/train", "../val/a.jpg", "val/a.jpg"},
		{"pets/train", "train/a.jpg", "train/a.jpg"},
		{"pets/train", "/cat/c.jpg", "train/cat/c.jpg"},
		{"pets/train", filepath.Join(w.data, "pets/val/a"), "val/a.jpg"},
		{filepath.Join(w.data, "pets/train"), "a", "train/a.jpg"},
		{"pets/train", "/elsewhere/train/cat/c.jpg", "train/cat/c.jpg"},
		{"pets/train", `C:\Users\me\Train\a.jpg`, "train/a.jpg"},
		{"pets", `\\server\share\pets\val\a.jpg`, "val/a.jpg"},
		{"", "file:///elsewhere/pets/val/a.jpg", "val/a.jpg"},
		{".", "pets/val/a", "val/a.jpg"},
	} {
		info, err := New(w.lister, []string{c.dir}).Find(t.Context(), []byte(c.entry))
		if err != nil || info.Path != "pets/"+c.want {
			t.Errorf("%s in %s: got %q, %v, want %s", c.entry, c.dir, info.Path, err, c.want)
		}
	}
}

func TestImageFinderRefusals(t *testing.T) {
	w := newPetsWorld(t)
	for _, c := range []struct {
		dir, entry, code, part string
		skippable              bool
	}{
		{"pets/train", "a.png", "image_not_found", `nearest name in its folder is "a.jpg"`, true},
		{"pets/train", "A.jpg", "image_not_found", "A.jpg", true},
		{"pets/train", "val/a.jpg", "image_not_found", "folder is missing", true},
		{"pets/train", "", "image_not_found", "expected the name", true},
		{"pets/train", "https://example.com/a.jpg", "image_not_found", "download", true},
		{"pets/train", "/elsewhere/train/z.jpg", "image_not_found", "pets/train/z.jpg", true},
		{"pets/train", "both", "image_ambiguous", `"both.jpg", "both.png"`, true},
		{"pets/train", "/elsewhere/train/train/twice.jpg", "image_ambiguous", "train/train/twice.jpg", true},
		{"pets/train", "/elsewhere/val/a.jpg", "outside_data", "another machine", false},
		{"pets/train", "../../../elsewhere/train/a.jpg", "outside_data", "outside", false},
		{"pets/tain", "a.jpg", "file_not_found", "no such folder", false},
	} {
		_, err := New(w.lister, []string{c.dir}).Find(t.Context(), []byte(c.entry))
		if e := w.refusal(err, c.code, c.part); e.Skippable != c.skippable || strings.Contains(e.Error(), "elsewhere") {
			t.Errorf("%s: got %v, skippable %v", c.entry, e, e.Skippable)
		}
	}
}
