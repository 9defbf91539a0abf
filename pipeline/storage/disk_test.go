package storage

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"batchwell/pipeline/fault"
)

func TestSymlinksMayLeadToAnyDataFolder(t *testing.T) {
	other := makeFolder(t, "sub/x")
	alias := makeFolder(t, "other -> "+other) + "/other"
	dir := makeFolder(t, "absolute -> "+other+"/sub/x", "relative -> ../"+filepath.Base(other)+"/sub/x",
		"folder -> "+other+"/sub", "deep/chain -> ../absolute", "aliased -> "+alias+"/sub/x")
	tree := openTree(t, dir, "other="+other)
	names := []string{"absolute", "aliased", "deep/chain", "folder/x", "other/sub/x", "relative"}
	wantPaths(t, must(tree.Walk(t.Context(), "")), names...)
	for _, name := range names {
		got := readWhole(t, blobOf(t, tree, name))
		if got != other+"/sub/x" {
			t.Errorf("%s read %s", name, got)
		}
	}
}

func TestNothingOutsideIsReadOrRevealed(t *testing.T) {
	base := makeFolder(t, "data/ok", "data-private/secret")
	dir := base + "/data"
	outside := base + "/data-private"
	for name, target := range map[string]string{
		"present": outside + "/secret", "absent": outside + "/none", "folder": "../data-private", "up": "..",
		"disguised": dir + "/../data-private/secret",
	} {
		check(os.Symlink(target, dir+"/"+name))
	}
	tree := openTree(t, dir)
	ctx := t.Context()
	for _, alike := range [][]string{
		{"present", "absent", "disguised", "folder", "folder/secret", "folder/none", "folder/*", "up/data/ok"},
		{
			outside + "/secret", outside + "/none", "../data-private/secret", dir + "/../data-private",
			"../*", "s3://bucket/x",
		},
	} {
		first := fault.From(errorOf(tree.Stat(ctx, alike[0])))
		for _, name := range alike {
			for _, err := range []error{
				errorOf(tree.Stat(ctx, name)), errorOf(tree.Glob(ctx, name)), errorOf(tree.List(ctx, name)),
			} {
				wantFault(t, err, fault.Forbidden)
				e := fault.From(err)
				if e.Detail != first.Detail || strings.Contains(e.Error(), "private") {
					t.Errorf("%s: %v", name, e)
				}
			}
		}
	}
	wantPaths(t, must(tree.List(ctx, "")), "ok")
	wantPaths(t, must(tree.Glob(ctx, "**/o?")), "ok")
	wantFault(t, errorOf(tree.Walk(ctx, "")), fault.Forbidden)
	wantFault(t, errorOf(tree.Glob(ctx, "pre*")), fault.Forbidden, "present")
	wantFault(t, errorOf(tree.Glob(ctx, "f*/secret")), fault.Forbidden, "folder")
}

func TestAFolderSwappedForASymlinkIsNotFollowed(t *testing.T) {
	dir := makeFolder(t, "sub/x", "kept/x")
	outside := makeFolder(t, "x")
	tree := openTree(t, dir)
	blob := blobOf(t, tree, "sub/x")
	check(os.RemoveAll(dir + "/sub"))
	check(os.Symlink(outside, dir+"/sub"))
	content := make([]byte, blob.Size())
	err := blob.Read(t.Context(), Range{0, content})
	if err == nil || content[0] != 0 {
		t.Errorf("read %q: %v", content, err)
	}
	_, err = tree.disk.openInRoot(dir + "/sub/x")
	if err == nil {
		t.Error("the portable open left the data folder")
	}
	check(unix.Close(must(tree.disk.openInRoot(dir + "/kept/x"))))
}

func TestLoopsEnd(t *testing.T) {
	dir := makeFolder(t, "a/x", "a/self -> self", "a/up -> ..", "a/b -> ../b", "b/a -> ../a", "b/y")
	tree := openTree(t, dir)
	ctx := t.Context()
	wantFault(t, errorOf(tree.Stat(ctx, "a/self")), fault.NotFound, "loop")
	wantPaths(t, must(tree.Walk(ctx, "a")), "a/b/y", "a/x")
	wantPaths(t, must(tree.Glob(ctx, "**/x")), "a/x", "b/a/x")
}

func TestABrokenSymlinkIsNotSilentlyLeftOut(t *testing.T) {
	tree := openTree(t, makeFolder(t, "1.jpg", "2.jpg -> gone"))
	ctx := t.Context()
	wantFault(t, errorOf(tree.Glob(ctx, "*.jpg")), fault.NotFound, "2.jpg", "symlink")
	wantFault(t, errorOf(tree.Walk(ctx, "")), fault.NotFound, "2.jpg", "symlink")
}

func TestPipesAreRefusedWithoutWaiting(t *testing.T) {
	dir := makeFolder(t, "file", "link -> pipe")
	check(unix.Mkfifo(dir+"/pipe", 0o644))
	tree := openTree(t, dir)
	ctx := t.Context()
	for _, name := range []string{"pipe", "link", "pi*"} {
		wantFault(t, errorOf(tree.Glob(ctx, name)), fault.BadData, "pipe")
	}
	wantPaths(t, must(tree.Walk(ctx, "")), "file")
	blob := blobOf(t, tree, "file")
	check(os.Rename(dir+"/pipe", dir+"/file"))
	wantFault(t, blob.Read(ctx, Range{0, make([]byte, 1)}), fault.Changed)
}

func TestSystemErrorsShowNoPath(t *testing.T) {
	for errno, kind := range map[unix.Errno]fault.Kind{
		unix.EACCES: fault.Forbidden, unix.EIO: fault.Unavailable, unix.EMFILE: fault.Overloaded,
	} {
		err := systemFault(&os.PathError{Op: "open", Path: "/private", Err: errno})
		wantFault(t, err, kind)
		if strings.Contains(err.Error(), "private") {
			t.Error(err)
		}
	}
}

func TestWhatMayNotBeReadIsNamed(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root may read everything")
	}
	dir := makeFolder(t, "a/locked/x", "b/lost+found/x", "b/file")
	for _, name := range []string{"a/locked", "b/lost+found", "b/file"} {
		check(os.Chmod(dir+"/"+name, 0))
		t.Cleanup(func() { check(os.Chmod(dir+"/"+name, 0o700)) })
	}
	tree := openTree(t, dir)
	ctx := t.Context()
	wantFault(t, errorOf(tree.Walk(ctx, "a")), fault.Forbidden, "a/locked", "permission")
	wantFault(t, errorOf(tree.Glob(ctx, "a/**/x")), fault.Forbidden, "a/locked")
	wantPaths(t, must(tree.Walk(ctx, "b")), "b/file")
	wantFault(t, blobOf(t, tree, "b/file").Read(ctx), fault.Forbidden, "b/file")
}
