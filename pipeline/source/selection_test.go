package source

import (
	"strings"
	"testing"

	"batchwell/pipeline/spec"
)

const pngStart = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"

func TestImageFolders(t *testing.T) {
	w := newWorld(t)
	for _, name := range []string{"dog/b.JPG", "cat/a.png", "cat/.DS_Store", "cat/._a.png", "cat/Thumbs.db", "cat/.ipynb_checkpoints/a.png", "__MACOSX/cat/c.png", "dog/notes.txt"} {
		w.write("pets/"+name, []byte(pngStart))
	}
	for _, patterns := range [][]string{{"pets"}, {"pets/"}, {"pets/*"}, {"pets/**"}, {"pets/**/*"}, {"pets/*/*"}, {"pets/cat/a.png", "pets/dog"}, {"."}} {
		d := w.open(patterns...)
		if got := w.texts(d, "label", "path", "image"); got != "cat pets/cat/a.png pets/cat/a.png dog pets/dog/b.JPG pets/dog/b.JPG" {
			t.Errorf("%v: %s", patterns, got)
		}
		if d.Describe().Format != spec.FormatFolder || len(d.Describe().Warnings) != 1 || !strings.Contains(d.Describe().Warnings[0], "notes.txt") {
			t.Errorf("%v: %s, %v", patterns, d.Describe().Format, d.Describe().Warnings)
		}
	}
	keys := []spec.Key{spec.Named("lable")}
	_, err := w.open("pets").NewReader(keys, nil)
	w.refusal(err, "missing_key", `did you mean "label"`)
	_, err = w.open("pets").NewReader(keys, []bool{true})
	w.must(err)
}

func TestImagesWithoutExtensions(t *testing.T) {
	w := newWorld(t)
	w.write("pets/cat/1", []byte(pngStart))
	d, err := w.tryOpen(spec.FormatFolder, nil, "pets")
	w.must(err)
	if got := w.texts(d, "label") + w.texts(w.open("pets/cat/*"), "label"); got != "catcat" {
		t.Error(got)
	}
}

func TestAFolderOfRecordsSuggestsAPattern(t *testing.T) {
	w := newWorld(t)
	w.write("set/a.tfrecord", numbered(0, 1, 0))
	_, err := w.tryOpen("", nil, "set")
	w.refusal(err, "no_images", `"set/*.tfrecord"`)
	_, err = w.tryOpen(spec.FormatTFRecord, nil, "set")
	w.refusal(err, "wrong_format", `"set/*"`)
}

func TestForeignFilesAreNamed(t *testing.T) {
	w := newWorld(t)
	for name, start := range map[string]string{
		"Parquet": "PAR1\x15\x04", "zip": "PK\x03\x04", "NumPy": "\x93NUMPY\x01\x00", "HDF5": "\x89HDF\r\n\x1a\n", "zstd": "\x28\xb5\x2f\xfd",
		"JSON": "{\"a\": 1}\n", "Git LFS": "version https://git-lfs.github.com/spec/v1\n", "binary data": "\x01\x02\x03\x04\x05\x06\x07\x08\x00\xfe",
	} {
		for _, file := range [][]byte{[]byte(start), withGzip([]byte(start))} {
			w.write("a.csv", file)
			_, err := w.tryOpen("", nil, "a.csv")
			w.refusal(err, "unknown_format", name, `file "a.csv"`)
		}
	}
}

func TestTextIsATable(t *testing.T) {
	for _, text := range []string{"1", "a,b\n", "x^2,y\n1,2\n", "80,1\n3,4\n", "hb,age\n", "HK,1\n", "BMI,age\n22,30\n", "GIF89a,b\n", "PAR1,PAR2\n", "caf\xe9;1\n", "\xff\xfea\x00", "a\x00,\x00b\x00\n\x00"} {
		if found := identify([]byte(text)); found.format != spec.FormatCSV || compressionOf([]byte(text)) != "" {
			t.Errorf("%q is taken for %s", text, found.name)
		}
	}
}

func TestMixedFormats(t *testing.T) {
	w := newWorld(t)
	w.write("a", numbered(0, 1, 0))
	w.write("b.txt", []byte("some notes\n"))
	w.write("c", w.shard(0, "1.txt", "x"))
	w.write("d.png", []byte(pngStart))
	for _, other := range []string{"b.txt", "c", "d.png"} {
		_, err := w.tryOpen("", nil, "a", other)
		w.refusal(err, "mixed_formats", `"a"`, other)
		_, err = w.tryOpen(spec.FormatTFRecord, nil, other)
		w.refusal(err, "wrong_format", other)
	}
}

func TestSelectionKeyFollowsFilesAndOptions(t *testing.T) {
	w := newWorld(t)
	key := func(format string, csv *spec.CSV) string {
		s, err := w.library.Resolve(t.Context(), []string{"*"}, format, csv)
		w.must(err)
		return s.Key()
	}
	w.write("a", nil)
	keys := map[string]bool{key("", nil): true, key(spec.FormatTar, nil): true, key("", &spec.CSV{Delimiter: ";"}): true}
	keys[key("", &spec.CSV{})] = true
	w.write("a", []byte("1"))
	keys[key("", nil)] = true
	w.write("b", nil)
	if keys[key("", nil)] = true; len(keys) != 5 {
		t.Errorf("%d different keys", len(keys))
	}
}
