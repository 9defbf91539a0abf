package folder_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"batchwell/pipeline/format/formattest"
	"batchwell/pipeline/record"
)

// worldOf makes an empty folder for a name that ends in a slash.
func worldOf(t *testing.T, names string) *formattest.World {
	w := formattest.NewWorld(t)
	for name := range strings.FieldsSeq(names) {
		if strings.HasSuffix(name, "/") {
			w.Must(os.MkdirAll(w.Data+"/"+name, 0o755))
		} else {
			w.Write(name, []byte(pngStart))
		}
	}
	return w
}

func labelField(d record.Source) record.Field { return d.Schema().Fields[1] }

func idsOf(w *formattest.World, d record.Source) string {
	var ids []int
	for label := range strings.FieldsSeq(w.Texts(d, "label")) {
		ids = append(ids, slices.Index(labelField(d).Classes, label))
	}
	return fmt.Sprint(ids)
}

func TestTheClassIsTheFolderBeneathTheNamedOne(t *testing.T) {
	w := worldOf(t, "s/d/a/images/1.png s/d/a/images/2.png s/d/b/ s/d/c/images/3.png s/d/.git/ s/d/@eaDir/")
	for _, pattern := range []string{
		"s/d", "s/d/", "s/d/*", "s/d/**", "s/d/**/*", "s/d/**/*.png", "s/d/*/*/*", "s/d/*/images", "s/d/*/images/*.png",
		"*/d", "s/d*", "*/d/*/*/*.png", "**/d/*/images/*", w.Data + "/s/d", w.Data + "/s/d/*/*/*",
	} {
		d := w.Open(pattern)
		if idsOf(w, d) != "[0 0 2]" || len(d.Describe().Warnings) > 0 {
			t.Errorf("%s: %s of %v, %q", pattern, idsOf(w, d), labelField(d).Classes, d.Describe().Warnings)
		}
	}
	got := w.Texts(w.Open("s/d/[c]/images/*"), "label", "parent", "stem")
	if got != "c images 3" {
		t.Error(got)
	}
}

func TestClassIDs(t *testing.T) {
	for _, c := range []struct{ names, patterns, ids, warning string }{
		{"d/a/1.png d/b/1.png d/0.png", "d", "[0 1]", `"d/0.png"`},
		{"d/a/1.png d/b/1.png d/0.png", "d/*", "[0 1]", `"d/0.png"`},
		{"d/a/1.png d/b/1.png d/0.png", "d/**/*.png", "[0 1]", `"d/0.png"`},
		{"d/a/1.png d/b/1.png d/b/more/1.png", "d", "[0 1 1]", ""},
		{"d/a/1.png d/b/1.png d/c/1.png", "d/a d/c", "[0 1]", ""},
		{"d/a/1.png d/b/1.png d/c/1.png", "d/{a,c}/*.png", "[0 1]", ""},
		{"d/B/1.png d/a/1.png d/10/1.png d/9/1.png", "d", "[0 1 2 3]", ""},
		{"d/a/notes.txt d/b/1.png d/c/1.png", "d", "[1 2]", "notes.txt"},
		{"d/1.png d/2.ppm d/empty/", "d", "[0 0]", `every image has the label "d"`},
		{"d/all/a/1.png d/all/b/1.png", "d", "[0 0]", `every image has the label "all"`},
		{"d/bus/1.png d/train/1.png", "d", "[0 1]", ""},
		{"p1/a/1.png p1/c/1.png p2/b/1.png", "p?", "[0 2 1]", ""},
		{"train/a/1.png train/b/ train/c/ val/b/1.png val/c/1.png", "val", "[1 2]", `takes its ids`},
		{"d/Training/a/ d/Training/b/ d/Training/c/ d/Test/b/1.png d/Test/c/1.png", "d/Test/*/*", "[1 2]", "takes"},
		{"train/a/ train/b/ val/b/1.png val/c/1.png", "val", "[0 1]", `lacks ("c")`},
		{"train/a/ train/b/ val/a/1.png val/b/1.png", "val", "[0 1]", ""},
		{"train/a/ train/b/ train/c/ other/b/1.png other/c/1.png", "other", "[0 1]", ""},
		{"d/train/a/ d/train/b/ d/train/c/ d/val/b/1.png d/val/c/1.png", "d/val/b d/val/c", "[1 2]", "takes its ids"},
		{"train/a/ train/b/ train/c/ val/b/1.png val/c/1.png", "val/[bc]/*.png", "[1 2]", "takes its ids"},
		{"train/a/ train/b/1.png train/c/1.png", "train/b train/c", "[1 2]", "keep their ids"},
		{"train/b/1.png train/c/1.png", "train/b train/c", "[0 1]", ""},
		{"train/a/ train/b/ val/b/1.png val/c/1.png", "val/b val/c", "[0 1]", `lacks ("c")`},
		{"val/a/ val/b/1.png val/c/1.png", "val/b val/c", "[0 1]", ""},
		{"train/boxes/ train/images/1.png", "train/images", "[0]", "every image"},
		{"d/train/a/1.png d/val/b/1.png", "d/{train,val}", "[0 1]", `lacks ("b")`},
	} {
		w := worldOf(t, c.names)
		d := w.Open(strings.Fields(c.patterns)...)
		warnings := strings.Join(d.Describe().Warnings, "\n")
		if idsOf(w, d) != c.ids || !strings.Contains(warnings, c.warning) || c.warning == "" && warnings != "" {
			t.Errorf("%s in %s: ids %s, and %q", c.patterns, c.names, idsOf(w, d), warnings)
		}
	}
}

func TestRefusalsNameFilesThatOpen(t *testing.T) {
	hinted := regexp.MustCompile(`"files": "([^"]+)"`)
	for _, c := range []struct{ names, pattern, code, paths string }{
		{"d/test/a/1.png d/train/a/2.png", "d", "split_folders", "d/train/a/2.png"},
		{"d/test/a/1.png d/train/a/2.png", "d/*/*/*.png", "split_folders", "d/train/a/2.png"},
		{"Train/1.png Valid/1.png extra/1.png", ".", "split_folders", "Train/1.png"},
		{"d/Testing/a/1.png d/Training/a/2.png", "d", "split_folders", "d/Training/a/2.png"},
		{"d/val/a/1.png d/meta/notes.txt", "d", "split_folders", "d/val/a/1.png"},
		{"d/1.png d/2.png d/thumbs/1.png", "d", "ambiguous_classes", "d/thumbs/1.png"},
	} {
		w := worldOf(t, c.names)
		_, err := w.TryOpen("", nil, c.pattern)
		files := hinted.FindStringSubmatch(w.Refusal(err, c.code).Hint)[1]
		if w.Texts(w.Open(files), "path") != c.paths {
			t.Errorf("%s in %s: the hint names %s", c.pattern, c.names, files)
		}
	}
}

func TestOnlyWhatDiffersFromVersion1IsCalledMisread(t *testing.T) {
	for names, want := range map[string]string{
		"d/a/1.png d/b/1.png d/c/":    "false false false",
		"d/a/1.png d/b/1.png d/0.png": "true false false",
		"d/a/1.png d/b/1.pgm":         "true false false",
		"d/a/1.png d/b/x/1.png":       "false true false",
		"d/a/1.png d/b/ d/c/1.png":    "false false true",
	} {
		d := worldOf(t, names).Open("d")
		got := fmt.Sprint(d.Describe().Misread != "", labelField(d).Misread != "", labelField(d).Renumbered != "")
		if got != want {
			t.Errorf("%s: records, labels and ids misread: %s", names, got)
		}
	}
}

func TestNamedClassFoldersOfASplitAreCalledRenumbered(t *testing.T) {
	d := worldOf(t, "train/a/ train/b/ train/c/ val/b/1.png val/c/1.png").Open("val/b", "val/c")
	if labelField(d).Renumbered == "" {
		t.Error("a cursor with the ids 0 and 1 is taken")
	}
}
