package finder

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"batchwell/pipeline/keep"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/listing"
	"batchwell/pipeline/storage/storagetest"
)

func newPetsWorld(t *testing.T) *world {
	w := newWorld(t)
	const names = "a.jpg b.JPG b.xml v1.2.png both.jpg both.png cat/c.jpg cat.webp train/twice.jpg twice.jpg"
	for name := range strings.FieldsSeq(names) {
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
		e := w.refusal(err, c.code, c.part)
		if e.Skippable != c.skippable || strings.Contains(e.Error(), "elsewhere") {
			t.Errorf("%s: got %v, skippable %v", c.entry, e, e.Skippable)
		}
	}
}

func (w *world) find(f *Finder, entry string) string {
	w.t.Helper()
	info, err := f.Find(w.t.Context(), []byte(entry))
	w.must(err)
	return info.Path
}

func TestSeveralFolders(t *testing.T) {
	w := newWorld(t)
	for _, name := range strings.Fields("p1/a.jpg p1/both.jpg p1/sub/d.jpg p2/b.png p2/both.jpg p2/sub/e.jpg px.txt") {
		w.write(name, []byte("image"))
	}
	for _, dirs := range [][]string{{"p*"}, {"p1", "p2/"}, {"p{1..2}"}, {"p?", "p1"}} {
		f := New(w.lister, dirs)
		for entry, want := range map[string]string{
			"a.jpg": "p1/a.jpg", "b": "p2/b.png", "./b.PNG": "p2/b.png", `sub\e`: "p2/sub/e.jpg",
			"p2/both.jpg": "p2/both.jpg", "/elsewhere/p1/both.jpg": "p1/both.jpg", w.data + "/p1/a.jpg": "p1/a.jpg",
		} {
			if w.find(f, entry) != want {
				t.Errorf("%s in %s is not %s", entry, dirs, want)
			}
		}
		for _, entry := range []string{"both.jpg", "both"} {
			_, err := f.Find(t.Context(), []byte(entry))
			w.refusal(err, "image_ambiguous", `"p1/both.jpg" or "p2/both.jpg"`)
		}
		_, err := f.Find(t.Context(), []byte("c.jpg"))
		w.refusal(err, "image_not_found", `"p1", "p2"`)
	}
	for _, dirs := range [][]string{{"q*"}, {"p1", "p3"}, {"px*"}, {"px.txt"}} {
		_, err := New(w.lister, dirs).Check(t.Context())
		w.refusal(err, "file_not_found", dirs[len(dirs)-1])
	}
}

func TestImagesAreFoundAsTheyAreNow(t *testing.T) {
	for _, dir := range []string{"p1", "p*"} {
		w := newWorld(t)
		w.write("p1/a.jpg", nil)
		f := New(w.lister, []string{dir})
		w.find(f, "a")
		w.write("p1/b.jpg", nil)
		w.must(os.Rename(w.data+"/p1/a.jpg", w.data+"/p1/a.png"))
		if w.find(f, "a") != "p1/a.png" || w.find(f, "b") != "p1/b.jpg" {
			t.Errorf("%s: an old listing was used", dir)
		}
	}
}

func TestAWatchSeesTheFoldersThatWereSearched(t *testing.T) {
	for i, dir := range []string{"p1", "p*"} {
		w := newWorld(t)
		w.write("p1/a.jpg", nil)
		watched, watch := w.lister.Watch()
		w.find(New(watched, []string{dir}), "a")
		watch.Stop()
		before := watch.Changed(t.Context())
		w.write(fmt.Sprintf("p%d/other.jpg", i+1), nil)
		if before || !watch.Changed(t.Context()) {
			t.Errorf("%s: the change was not seen when it came", dir)
		}
	}
}

func TestABusyFolderOfAStoreAnswersFromAListingUntilTheNextOpening(t *testing.T) {
	w := newWorld(t)
	bucket := storagetest.New(t)
	bucket.Put("img/1.jpg", make([]byte, 10))
	store := keep.NewStore(1 << 20)
	t.Cleanup(store.Close)
	lister := listing.New(bucket.Tree, store, limit.Defaults().Files)
	f := New(lister, []string{"d/img"})
	size := func() int64 {
		info, err := f.Find(t.Context(), []byte("1"))
		w.must(err)
		return info.Size
	}
	warm := func() {
		for range 1000 {
			before := bucket.Heads.Load()
			size()
			if bucket.Heads.Load() == before {
				return
			}
		}
		t.Fatal("every look-up takes a request")
	}
	warm()
	bucket.Put("img/1.jpg", make([]byte, 20))
	opening, err := lister.Select(t.Context(), []string{"d/img/1.jpg"})
	w.must(err)
	opening.Release()
	if size() != 20 {
		t.Error("a new stream sees the old object")
	}
	warm()
	bucket.Put("img/1.jpg", make([]byte, 30))
	time.Sleep(2 * time.Second)
	if size() != 30 {
		t.Error("a listing outlived its time")
	}
}

func TestNamesWithoutExtensionsTakeNoListingEach(t *testing.T) {
	w := newWorld(t)
	bucket := storagetest.New(t)
	// So few look-ups leave the folder short of being busy.
	const images = 6
	for i := range images {
		bucket.Put(fmt.Sprintf("img/%d.jpg", i), []byte("image"))
	}
	bucket.Put("img/both", []byte("image"))
	bucket.Put("img/both.jpg", []byte("image"))
	store := keep.NewStore(1 << 20)
	t.Cleanup(store.Close)
	f := New(listing.New(bucket.Tree, store, limit.Defaults().Files), []string{"d/img"})
	w.find(f, "0")
	before := bucket.Pages.Load()
	for i := range images {
		if got := w.find(f, fmt.Sprint(i)); got != fmt.Sprintf("d/img/%d.jpg", i) {
			t.Errorf("%d is %s", i, got)
		}
	}
	if pages := bucket.Pages.Load() - before; pages != 0 {
		t.Errorf("%d images took %d pages of listings", images, pages)
	}
	if got := w.find(f, "both"); got != "d/img/both" {
		t.Errorf("a whole name gave %s", got)
	}
}
