package storage

import (
	"fmt"
	"os"
	"testing"
	"time"
)

func TestAWatchSeesWhatWouldChangeAListing(t *testing.T) {
	relink := func(dir string) error {
		check(os.Remove(dir + "/current"))
		return os.Symlink("v2", dir+"/current")
	}
	for name, c := range map[string]struct {
		change func(dir string) error
		seen   bool
	}{
		"new file":        {func(dir string) error { return os.WriteFile(dir+"/d/a/deep/2", nil, 0o644) }, true},
		"removed file":    {func(dir string) error { return os.Remove(dir + "/d/a/deep/1") }, true},
		"renamed file":    {func(dir string) error { return os.Rename(dir+"/d/a/deep/1", dir+"/d/a/deep/2") }, true},
		"new folder":      {func(dir string) error { return os.Mkdir(dir+"/d/b", 0o755) }, true},
		"behind a link":   {func(dir string) error { return os.WriteFile(dir+"/v1/2", nil, 0o644) }, true},
		"link moved":      {relink, true},
		"absent appeared": {func(dir string) error { return os.Mkdir(dir+"/absent", 0o755) }, true},
		"file beside":     {func(dir string) error { return os.WriteFile(dir+"/log", nil, 0o644) }, false},
		"chmod":           {func(dir string) error { return os.Chmod(dir+"/d/a/deep/1", 0o600) }, false},
	} {
		t.Run(name, func(t *testing.T) {
			dir := makeFolder(t, "d/a/deep/1", "d/link -> ../current", "current -> v1", "v1/1", "v2/1")
			view, watch := openTree(t, dir).Watch()
			wantPaths(t, must(view.Walk(t.Context(), "d")), "d/a/deep/1", "d/link/1")
			_, _ = view.Stat(t.Context(), "absent")
			watch.Stop()
			check(c.change(dir))
			if watch.Changed(t.Context()) != c.seen || watch.Blind() {
				t.Errorf("seen: %v", !c.seen)
			}
		})
	}
}

func TestAWatchOfManyFilesGoesByTheirFolders(t *testing.T) {
	dir := makeFolder(t, "a/x", "b/x")
	view, watch := openTree(t, dir).Watch()
	for i := range 3 * maxWatchedFiles {
		_, _ = view.Stat(t.Context(), fmt.Sprint("a/", i))
	}
	must(view.Stat(t.Context(), "b/x"))
	watch.Stop()
	if watch.Changed(t.Context()) || watch.Size() > 2*maxWatchedFiles*watchOverhead {
		t.Fatalf("it has changed, or holds too much: %d bytes", watch.Size())
	}
	check(os.Remove(dir + "/b/x"))
	if !watch.Changed(t.Context()) {
		t.Error("a removed file was missed")
	}
}

func TestTimesWithinTheClocksTickAreNotTrusted(t *testing.T) {
	now := time.Now()
	if !settle(now.Add(-time.Millisecond)) || time.Since(now) < fineTick-time.Millisecond {
		t.Error("a fine tick was not waited out")
	}
	second := now.Truncate(time.Second)
	if settle(second) || settle(now.Add(time.Hour)) || !settle(second.Add(-coarseTick)) {
		t.Error("a time in whole seconds, or in the future, was misjudged")
	}
}
