package voc_test

import (
	"strings"
	"testing"

	"batchwell/pipeline/format/detection/detectiontest"
)

const box = "<bndbox><xmin>1</xmin><ymin> 2.5 </ymin><xmax>3</xmax><ymax>4</ymax></bndbox>"

func objectOf(name, more string) string {
	return "\n<object><name>" + name + "</name>" + more + box + "</object>"
}

func fileOf(parts ...string) string {
	return "<annotation>" + strings.Join(parts, "") + "</annotation>"
}

func devkit(t *testing.T) detectiontest.World {
	w := detectiontest.NewWorld(t)
	w.Photos("v/JPEGImages/a.jpg", "v/JPEGImages/b 1.jpg", "v/JPEGImages/c.jpg")
	w.Text("v/Annotations/a.xml", fileOf("<filename>c.jpg</filename>",
		objectOf("zebra", "<difficult>1</difficult><part><name>head</name>"+box+"</part>"),
		objectOf("NA", "<truncated>1</truncated>")))
	w.Text("v/Annotations/b 1.xml", `<?xml version="1.0" encoding="ISO-8859-1"?>`+fileOf(objectOf("caf\xe9", "")))
	return w
}

func TestAFolderOfXMLFiles(t *testing.T) {
	w := devkit(t)
	for _, files := range []string{"v/Annotations", "v/Annotations/*.xml", "v"} {
		d := w.Open(files)
		w.ExpectProposal(d, `voc upright ["NA","café","zebra"]`)
		w.Expect(d, "image labels name difficult truncated",
			"v/JPEGImages/a.jpg [2 0] [zebra NA] [1 0] [0 1] | v/JPEGImages/b 1.jpg [1] [café] [0] [0]")
		w.Expect(d, "path boxes", "[v/JPEGImages/a.jpg] [1 2.5 3 4 1 2.5 3 4] | [v/JPEGImages/b 1.jpg] [1 2.5 3 4]")
		w.Restart()
	}
	w.ExpectWarning(w.Open("v"), `no records: 1, such as "v/JPEGImages/c.jpg"`)
}

func TestListsKeepTheirOrderAndTheIdsOfAllClasses(t *testing.T) {
	w := devkit(t)
	w.Text("v/ImageSets/Main/val.txt", "c\r\n\nb 1\n")
	w.Text("v/ImageSets/Main/zebra_val.txt", "a  1\nc -1\ngone -1\n")
	d := w.Open("v/ImageSets/Main/val.txt")
	w.ExpectProposal(d, `voc upright ["NA","café","zebra"]`)
	w.Expect(d, "image labels", "v/JPEGImages/c.jpg [] | v/JPEGImages/b 1.jpg [1]")
	w.ExpectWarning(d, "no XML file, and so no objects: 1")
	d = w.Open("v/ImageSets/Main/zebra_val.txt")
	w.Expect(d, "image labels", "v/JPEGImages/a.jpg [2 0] | v/JPEGImages/c.jpg [] | image_not_found")
	w.ExpectBad(d, 2, "image_not_found", "zebra_val.txt", "line 3", "v/JPEGImages/gone")
}

func TestXMLFilesBesideTheirImages(t *testing.T) {
	w := detectiontest.NewWorld(t)
	w.Photos("r/train/a.rf.1.jpg", "r/train/other.jpg", "r/test/a.jpg")
	w.Text("r/train/a.rf.1.xml", fileOf("<size><width>4</width><height>2.0</height></size>"))
	w.Text("r/train/renamed.xml", fileOf(`<filename>C:\photos\other.jpg</filename>`, objectOf("cat", "")))
	d := w.Open("r/train")
	w.ExpectProposal(d, `voc stored ["cat"]`)
	w.Expect(d, "image labels", "r/train/a.rf.1.jpg [] | r/train/other.jpg [0]")

	w.Text("r/test/a.xml", "<notes/>")
	if got := w.Open("r/test").Describe().Format; got != "folder" {
		t.Errorf("other XML makes the folder %s", got)
	}
	w.ExpectRefused("r", "several_splits", `"files": "r/train"`)
}

func TestBadFilesAreNamed(t *testing.T) {
	good := fileOf(objectOf("cat", ""), objectOf("dog", ""))
	for text, want := range map[string][3]string{
		good[:len(good)-20]:                 {"truncated", "line 3", "ends before"},
		"":                                  {"truncated", "line 1", "ends before"},
		strings.Replace(good, "dog", "", 1): {"bad_annotation", "line 3", "no <name>"},
		strings.Replace(good, ">3<", ">wide<", 1):   {"bad_annotation", "line 2", `<xmax> of an object's <bndbox>`},
		strings.Replace(good, "</name>", "</n>", 1): {"bad_annotation", "line 2", "closed by"},
	} {
		w := devkit(t)
		w.Text("v/Annotations/c.xml", text)
		w.ExpectBad(w.Open("v/Annotations"), 2, want[0], `file "v/Annotations/c.xml"`, want[1], want[2])
	}
	w := devkit(t)
	w.Text("v/Annotations/d.xml", good)
	w.ExpectBad(w.Open("v/Annotations"), 2, "image_not_found", "d.xml", "v/JPEGImages/d")
}
