package storage

import (
	"os"
	"strings"
	"testing"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
)

func TestFoldersMergeAndTheFirstWins(t *testing.T) {
	first := makeFolder(t, "d/both", "d/one")
	second := makeFolder(t, "d/both", "d/two")
	named := makeFolder(t, "x")
	tree := openTree(t, first, second, "extra="+named)
	ctx := t.Context()
	wantPaths(t, must(tree.List(ctx, "")), "d", "extra")
	wantPaths(t, must(tree.Walk(ctx, "")), "d/both", "d/one", "d/two", "extra/x")
	wantPaths(t, must(tree.Glob(ctx, "*/[ox]*")), "d/one", "extra/x")
	for name, want := range map[string]string{
		"d/both": first + "/d/both", "./d//two": second + "/d/two", "d/../extra/x": named + "/x",
		named + "/x": named + "/x", second + "/d/both": second + "/d/both",
	} {
		got := readWhole(t, blobOf(t, tree, name))
		if got != want {
			t.Errorf("%s read %s, want %s", name, got, want)
		}
	}
	got := readWhole(t, tree.Blob(must(tree.List(ctx, "d"))[0]))
	if got != first+"/d/both" {
		t.Errorf("a listing gave %s", got)
	}
}

func TestAbsolutePathsKeepTheirMeaning(t *testing.T) {
	first := makeFolder(t, "d/one")
	second := makeFolder(t, "d/two", "e/[1]/x")
	tree := openTree(t, first, second)
	ctx := t.Context()
	wantPaths(t, must(tree.Glob(ctx, second+"/e/*/x")), "e/[1]/x")
	wantPaths(t, must(tree.Glob(ctx, second+"/d/*")), second+"/d/two")
	dir := must(tree.Stat(ctx, second+"/d"))
	wantPaths(t, must(tree.Walk(ctx, dir.Path)), second+"/d/two")
}

func TestARootMayBeASymlinkOrHoldAnEqualsSign(t *testing.T) {
	dir := makeFolder(t, "year=2024/x", "current -> year=2024")
	t.Chdir(dir)
	for _, root := range []string{"year=2024", dir + "/year=2024", "current"} {
		wantPaths(t, must(openTree(t, root).Glob(t.Context(), dir+"/year=2024/*")), "x")
	}
	wantPaths(t, must(openTree(t, "current").Glob(t.Context(), dir+"/current/x")), "x")
}

func TestARootMayBeMadeAnew(t *testing.T) {
	dir := makeFolder(t, "old")
	tree := openTree(t, dir)
	check(os.RemoveAll(dir))
	check(os.MkdirAll(dir+"/new", 0o755))
	wantPaths(t, must(tree.List(t.Context(), "")), "new")
}

func TestBadRootsAreRefused(t *testing.T) {
	dir := makeFolder(t, "file")
	for _, root := range []string{
		"", "a=", dir + "/none", dir + "/file", "..=" + dir, "a=s3://", "a=gs://b", "a=s3://id:secret@b",
	} {
		_, err := Open([]string{root}, Options{})
		if err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: %v", root, err)
		}
	}
}

func TestNoRootsAllowNothing(t *testing.T) {
	dir := makeFolder(t, "x")
	t.Chdir(dir)
	tree := openTree(t)
	ctx := t.Context()
	wantFault(t, errorOf(tree.Stat(ctx, dir+"/x")), fault.Forbidden)
	wantFault(t, errorOf(tree.Stat(ctx, "x")), fault.NotFound)
	wantFault(t, errorOf(tree.Glob(ctx, "**")), fault.NotFound, "--data")
	wantPaths(t, must(tree.Walk(ctx, "")))
}

var globNames = []string{
	"a.csv", "b.csv", "._a.csv", ".DS_Store", ".cache/c.csv", "__MACOSX/c.csv", "odd [1]+%.txt",
	"train/cat/1.jpg", "train/cat/.2.jpg", "train/dog/3.jpg", "train.txt", "val/4.jpg",
}

// testGlobs holds for any store of globNames, mounted as "d".
func testGlobs(t *testing.T, tree *Tree) {
	for pattern, want := range map[string]string{
		"d/*.csv":                 "d/a.csv|d/b.csv",
		"*/a.csv":                 "d/a.csv",
		"**/*.csv":                "d/a.csv|d/b.csv",
		"d/.*.csv":                "d/._a.csv",
		"d/.cache/*":              "d/.cache/c.csv",
		"d/**/.cache/*":           "d/.cache/c.csv",
		"d/train":                 "d/train",
		"d/train/":                "d/train",
		"d/tr*":                   "d/train|d/train.txt",
		"d/train/*/?.jpg":         "d/train/cat/1.jpg|d/train/dog/3.jpg",
		"d/train/**":              "d/train/cat/1.jpg|d/train/dog/3.jpg",
		"d/**/dog":                "d/train/dog",
		"d/{val,train/cat}/*.jpg": "d/train/cat/1.jpg|d/val/4.jpg",
		"d/train/*/{3..1..2}.jpg": "d/train/dog/3.jpg|d/train/cat/1.jpg",
		"d/[!a].csv":              "d/b.csv",
		"d/odd [1]+%.txt":         "d/odd [1]+%.txt",
		`d/odd \[1\]+*`:           "d/odd [1]+%.txt",
	} {
		t.Run(pattern, func(t *testing.T) {
			wantPaths(t, must(tree.Glob(t.Context(), pattern)), strings.Split(want, "|")...)
		})
	}
	ctx := t.Context()
	wantPaths(t, must(tree.Walk(ctx, "d/train")), "d/train/cat/1.jpg", "d/train/dog/3.jpg")
	if !must(tree.Stat(ctx, "d/val")).Dir || must(tree.Stat(ctx, "d/a.csv")).Dir {
		t.Error("a folder and a file are mixed up")
	}
	listed := must(tree.List(ctx, "d/val"))[0]
	named := must(tree.Stat(ctx, "d/val/4.jpg"))
	if listed != named {
		t.Errorf("listed as %v, named as %v", listed, named)
	}
	wantFault(t, errorOf(tree.Glob(ctx, "d/trian/*/1.jpg")), fault.NotFound, `nearest is "d/train"`)
	wantFault(t, errorOf(tree.Glob(ctx, "d/val/5.jpg")), fault.NotFound, `nearest is "d/val/4.jpg"`)
	wantFault(t, errorOf(tree.Glob(ctx, "d/{a..c}.csv")), fault.NotFound, `"d/c.csv", which is missing`)
	wantFault(t, errorOf(tree.List(ctx, "d/none")), fault.NotFound)
	wantFault(t, errorOf(tree.List(ctx, "d/a.csv")), fault.BadData, "found a file")
	for _, name := range []string{"d/a.csv/x", "d/a\x00", "d/\xff", "d/" + strings.Repeat("x", 5000)} {
		wantFault(t, errorOf(tree.Stat(ctx, name)), fault.NotFound)
	}
	for _, pattern := range []string{"d/[a", strings.Repeat("{,}", 40), strings.Repeat("*", 5000)} {
		wantFault(t, errorOf(tree.Glob(ctx, pattern)), fault.Invalid)
	}
}

func TestGlob(t *testing.T) { testGlobs(t, openTree(t, "d="+makeFolder(t, globNames...))) }

func TestListingsStayWithinTheLimit(t *testing.T) {
	files := limit.Defaults().Files
	files.Max = 3
	tree := openWith(t, Options{Files: files}, makeFolder(t, "a/1", "a/2", "b/3", "b/4"))
	ctx := t.Context()
	wantFault(t, errorOf(tree.Walk(ctx, "")), fault.TooLarge, "--max-files")
	wantFault(t, errorOf(tree.Glob(ctx, "*/*")), fault.TooLarge, "--max-files")
	wantPaths(t, must(tree.Glob(ctx, "a/*")), "a/1", "a/2")
}
