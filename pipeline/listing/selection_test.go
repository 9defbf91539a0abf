package listing

import (
	"os"
	"slices"
	"strings"
	"testing"

	"batchwell/pipeline/fault"
)

func TestFilesKeepThePatternsOrder(t *testing.T) {
	w := newWorld(t, 1<<20, "d/a/1", "d/a-b/1", "d/a.txt", "d/a/.hidden", "d/@eaDir/1", "e")
	for patterns, want := range map[string]string{
		"d":       "d/a-b/1 d/a.txt d/a/1",
		"d/*":     "d/a/1 d/a-b/1 d/a.txt",
		"d/**/*":  "d/a/1 d/a-b/1 d/a.txt",
		"e d/a e": "e d/a/1 e",
	} {
		s := w.selection(strings.Fields(patterns)...)
		var paths []string
		for row := range s.All() {
			paths = append(paths, s.Path(row))
		}
		if strings.Join(paths, " ") != want {
			t.Errorf("%s gave %s, want %s", patterns, paths, want)
		}
	}
}

func TestTheKeyFollowsTheFiles(t *testing.T) {
	w := newWorld(t, 1<<20, "val/a/1.jpg", "train/a/1.jpg")
	keys := []string{w.selection("val").Key()}
	for name, change := range map[string]func(){
		"a new file":         func() { w.write("val/a/2.jpg", "") },
		"a rewritten file":   func() { w.write("val/a/1.jpg", "longer") },
		"an empty folder":    func() { w.must(os.Mkdir(w.dir+"/val/b", 0o755)) },
		"a class to train":   func() { w.write("train/c/1.jpg", "") },
		"a file of any kind": func() { w.write("val/a.csv", "") },
	} {
		change()
		key := w.selection("val").Key()
		if slices.Contains(keys, key) {
			t.Errorf("%s is not seen", name)
		}
		keys = append(keys, key)
	}
	restarted := worldOn(t, w.lister.Tree(), 1<<20)
	if restarted.selection("val").Key() != keys[len(keys)-1] {
		t.Error("a restart changes the key")
	}
}

func TestOneTableServesAllOpenings(t *testing.T) {
	w := newWorld(t, 1<<20, manyImages()...)
	first := w.selection("d")
	used := w.store.Used()
	perFile := used / int64(first.Len())
	if perFile > 48 {
		t.Errorf("a file takes %d bytes", perFile)
	}
	w.write("d/0/.lock", "")
	if w.selection("d").Table != first.Table || w.store.Used() != used {
		t.Errorf("the same files are held twice: %d bytes, then %d", used, w.store.Used())
	}
}

func TestOneOfManyImagesIsSeenRewrittenWhenItComesUp(t *testing.T) {
	w := newWorld(t, 1<<20, append(manyImages(), "d/shard.tar")...)
	first := w.selection("d")
	image := first.Runs()[0].Rows[0]
	w.must(os.Chmod(w.dir+"/d/0/0.jpg", 0o600))
	_, err := first.Current(image)
	w.must(err)

	w.write("d/0/0.jpg", "new")
	if w.selection("d").Key() != first.Key() {
		t.Error("every image was looked at again")
	}
	_, err = first.Current(image)
	if err == nil || fault.From(err).Kind != fault.Changed {
		t.Fatalf("a rewritten image gave %v", err)
	}
	second := w.selection("d")
	info, err := second.Current(second.Runs()[0].Rows[0])
	if err != nil || info.Size != 3 {
		t.Errorf("the next opening has %d bytes: %v", info.Size, err)
	}
	w.write("d/shard.tar", "new")
	if w.selection("d").Key() == second.Key() {
		t.Error("a file of records was not looked at again")
	}
}

func TestAListingThatCannotFitIsRefused(t *testing.T) {
	w := newWorld(t, 32<<10, manyImages()...)
	_, err := w.lister.Select(t.Context(), []string{"d"})
	if err == nil || fault.From(err).Kind != fault.TooLarge || !strings.Contains(err.Error(), "--memory-limit") {
		t.Errorf("got %v", err)
	}
	w.selection("d/0/0.jpg")
}

func TestAFileNamedTwiceIsFound(t *testing.T) {
	w := newWorld(t, 1<<20, "d/a", "d/b", "link -> d/a", "alias -> d", "loop/a", "loop/b -> a")
	w.must(os.Link(w.dir+"/d/a", w.dir+"/hard"))
	for patterns, repeats := range map[string]bool{
		"d/a d/a": true, "d/a ./d//a": true, "d/a " + w.dir + "/d/a": true, "d d/b": true, "d/* d/[b]": true,
		"d link": true, "d alias": true, "alias/a d/*": true, "loop": true, "d/{a..b}{,}": true,
		"d/a d/b": false, "d hard": false, "link d/b": false, "d/{a,a}": false,
	} {
		s := w.selection(strings.Fields(patterns)...)
		err := s.FindRepeat(slices.Collect(s.All()))
		if (err != nil) != repeats {
			t.Errorf("%s: %v", patterns, err)
		}
	}
}
