package infer

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const twoNames = "file,y\n1.png,0\n2.png,1\n"

// inFolders writes the images that twoNames names into each folder.
func (w *world) inFolders(dirs ...string) {
	for _, dir := range dirs {
		w.images(dir+"/1.png", dir+"/2.png")
	}
}

func TestImagesAreFoundInTheirOwnFolder(t *testing.T) {
	for _, layout := range []struct{ table, folders, want string }{
		{"labels.csv", ".", "."},
		{"set/labels.csv", "set/a/b/c", "set/a/b/c"},
		{"labels.csv", "images masks", "images"},
		{"labels.csv", "images[raw]", "images[raw]"},
		{"train_labels.csv", "train test", "train"},
		{"test.csv", "train test/images/all", "test/images/all"},
		{"dev.csv", "train2017 val2017", "val2017"},
		{"test_data/labels.csv", "test_data/train", "test_data/train"},
		{"data/labels.csv", "raw", "raw"},
		{"set/lists/val.csv", "set/images/train set/images/val", "set/images/val"},
		{"set/data/labels.csv", "set/data/images set/other", "set/data/images"},
	} {
		w := newWorld(t)
		w.text(layout.table, twoNames)
		w.inFolders(strings.Fields(layout.folders)...)
		w.expect(layout.table, "{file:{dtype:uint8,image:{dir:"+layout.want+"}},y:{dtype:int64}}")
	}
}

func TestDoubtfulFoldersAreRefused(t *testing.T) {
	for _, layout := range []struct{ table, folders, named string }{
		{"labels.csv", "train test", `"test", "train"`},
		{"test.csv", "train", `"train"`},
		{"set/val/labels.csv", "set/trainImages", `"set/trainImages"`},
	} {
		w := newWorld(t)
		w.text(layout.table, twoNames)
		w.inFolders(strings.Fields(layout.folders)...)
		report := w.expect(layout.table, "{file:{dtype:string},y:{dtype:int64}}", layout.named)
		w.refused(report, "image_ambiguous", layout.table, layout.named, `"dir"`)
	}
}

func TestAnotherTablesImagesAreNotTaken(t *testing.T) {
	w := newWorld(t)
	w.text("a/labels.csv", twoNames)
	w.text("b/labels.csv", twoNames)
	w.inFolders("b")
	report := w.expect("a/labels.csv", "{file:{dtype:string},y:{dtype:int64}}")
	if report.Refusal != nil || report.Features["file"].Kind != KindImageNames {
		t.Errorf("got %v and %+v", report.Refusal, report.Features["file"])
	}
	w.inFolders("a")
	w.refused(w.run(`{"files": "*/labels.csv"}`), "image_ambiguous", `"a", "b"`)
}

func TestImagesMayBeSpreadOverFolders(t *testing.T) {
	w := newWorld(t)
	table := "image_id\n"
	for n := range 200 {
		table += fmt.Sprintf("I_%d\n", n)
		part := 1 + n%2
		if n == 77 {
			part = 3
		}
		w.images(fmt.Sprintf("part_%d/I_%d.png", part, n))
	}
	w.text("meta.csv", table)
	w.expect(`{"files": "meta.csv", "csv": {"header": true}}`,
		"{image_id:{dtype:uint8,image:{dir:[part_1,part_2,part_3]}}}")
}

func TestManyBadNamesMakeNoManifest(t *testing.T) {
	w := newWorld(t)
	w.images("train/0.png")
	w.text("train.csv", "file,y\n0.png,1\n0.png,1\n0.png,1\nREADME,1\nLICENSE,1\n")
	w.expect("train.csv", "{file:{dtype:string},y:{dtype:int64}}", "2 of its 5")
}

func (w *world) imageColumns(table string) string {
	w.T.Helper()
	w.text("t.csv", table)
	in, _ := w.input(`{"files": "t.csv"}`)
	columns, err := ImageColumns(w.T.Context(), in)
	w.Must(err)
	return brief(columns)
}

func TestNumbersNameImagesOnlyUnderAHeaderThatSaysSo(t *testing.T) {
	w := newWorld(t)
	w.images("plots/1.png", "plots/2.png", "plots/01.png", "plots/02.png")
	for table, want := range map[string]string{
		"id,y\n1,0.5\n2,0.5\n":          "null",
		"1,0.5\n2,0.5\n":                "null",
		"file_size,y\n1,0.5\n2,0.5\n":   "null",
		"image_width,y\n1,0.5\n2,0.5\n": "null",
		"image_id,y\n1,0.5\n2,0.5\n":    "[image_id]",
		"id,y\n01,0.5\n02,0.5\n":        "[id]",
	} {
		if got := w.imageColumns(table); got != want {
			t.Errorf("%q: got the columns %s, want %s", table, got, want)
		}
		proposed := brief(w.run(`{"files": "t.csv"}`).Spec.Features)
		if strings.Contains(proposed, "dir:plots") != (want != "null") {
			t.Errorf("%q: got %s", table, proposed)
		}
	}
}

func TestImageColumnsOutlastMissingImagesAndNewRows(t *testing.T) {
	w := newWorld(t)
	w.images("images/c.png")
	head := "y,photo,mask,path,name\n" + strings.Repeat("1,a.jpg,a.png,b,x\n1,b.jpg,b.png,c,c\n", headRecords/2)
	for _, table := range []string{head, head + strings.Repeat("1,none,,z,c.png\n", 1000)} {
		if got := w.imageColumns(table); got != "[photo,mask,path]" {
			t.Errorf("got %s", got)
		}
	}
}

func TestOnlyTheFolderSearchIsRepeatedUntilImagesChange(t *testing.T) {
	w := newWorld(t)
	w.text("t.csv", twoNames+"3.png,1\n")
	w.inFolders("images")
	const want = "{file:{dtype:uint8,image:{dir:images}},y:{dtype:int64}}"
	w.expect("t.csv", want, "1 of 3 records have no image")
	w.Restart()
	w.passed.Store(false)
	w.expect("t.csv", want, `record 2`)
	if w.passed.Load() {
		t.Error("a pass was repeated")
	}
	w.images("images/3.png")
	w.Restart()
	w.expect("t.csv", want)
	w.Must(os.Rename(filepath.Join(w.Data, "images"), filepath.Join(w.Data, "moved")))
	w.Restart()
	w.expect("t.csv", strings.Replace(want, "images", "moved", 1))
}
