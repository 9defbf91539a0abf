package format_test

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"batchwell/pipeline/format"
	"batchwell/pipeline/format/folder"
	"batchwell/pipeline/format/formattest"
	"batchwell/pipeline/spec"
)

const pngStart = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"

func TestForeignFilesAreNamed(t *testing.T) {
	w := formattest.NewWorld(t)
	for name, start := range map[string]string{
		"to_parquet": "ARROW1\x00\x00", "zip": "PK\x03\x04", "NumPy": "\x93NUMPY\x01\x00",
		"HDF5": "\x89HDF\r\n\x1a\n", "WAV audio": "RIFF\x24\x08\x00\x00WAVEfmt ",
		"soundfile": "fLaC\x00\x00", "Git LFS": "version https://git-lfs.github.com/spec/v1\n",
		"binary data": "\x01\x02\x03\x04\x05\x06\x07\x08\x00\xfe",
	} {
		for _, file := range [][]byte{[]byte(start), formattest.WithGzip([]byte(start))} {
			w.Write("a.csv", file)
			_, err := w.TryOpen("", nil, "a.csv")
			w.Refusal(err, "unknown_format", name, `file "a.csv"`)
		}
	}
}

func TestMixedFormats(t *testing.T) {
	w := formattest.NewWorld(t)
	w.Write("a", formattest.Numbered(0, 1, 0))
	w.Write("b.txt", []byte("some notes\n"))
	w.Write("c", w.Shard(0, "1.txt", "x"))
	w.Write("d.png", []byte(pngStart))
	for _, other := range []string{"b.txt", "c", "d.png"} {
		_, err := w.TryOpen("", nil, "a", other)
		w.Refusal(err, "mixed_formats", `"a"`, other)
		_, err = w.TryOpen("tfrecord", nil, other)
		w.Refusal(err, "wrong_format", other)
	}
}

func TestTextIsATable(t *testing.T) {
	w := formattest.NewWorld(t)
	for i, text := range []string{
		"1", "a,b\n", "x^2,y\n1,2\n", "80,1\n3,4\n", "hb,age\n", "HK,1\n", "BMI,age\n22,30\n", "GIF89a,b\n",
		"PAR1,PAR2\n", "id,freq,WAVE\n", "ID3,x\n", "caf\xe9;1\n", "\xff\xfea\x00", "a\x00,\x00b\x00\n\x00",
	} {
		w.Write(fmt.Sprint(i), []byte(text))
		d, err := w.TryOpen("", nil, fmt.Sprint(i))
		if err != nil {
			w.Refusal(err, "bad_encoding")
		} else if name := d.Describe().Format; name != "csv" {
			t.Errorf("%q is taken for %s", text, name)
		}
	}
}

func TestASpecsFormatMustBeInTheList(t *testing.T) {
	w := formattest.NewWorld(t)
	w.Refusal(w.Library.Check(&spec.Spec{Format: "tfrecords"}), "invalid_spec", `did you mean "tfrecord"`, "tar")
	w.Refusal(w.Library.Check(&spec.Spec{Format: "tar", CSV: &spec.CSV{}}), "invalid_spec", `remove "csv"`)
}

func TestOptionsGiveAnotherSource(t *testing.T) {
	w := formattest.NewWorld(t)
	w.Write("a", []byte("1,2\n3,4\n"))
	withHeader, err := w.TryOpen("", &spec.CSV{Header: new(true)}, "a")
	w.Must(err)
	if withHeader.Len() != 1 || w.Open("a").Len() != 2 {
		t.Error("two readings share a source")
	}
}

func TestAlternativesInATable(t *testing.T) {
	w := formattest.NewWorld(t)
	w.Write("a", []byte("x,y,y;x\n1,2,3\n"))
	d := w.Open("a")
	if got := w.Texts(d, "z;y;x", "y;x"); got != "2 3" {
		t.Error(got)
	}
	_, err := d.NewReader([]spec.Key{spec.Named("p;q")}, nil)
	w.Refusal(err, "missing_key", "p;q")
}

// suggested is the pattern in an error's hint.
func suggested(w *formattest.World, err error, code string) string {
	w.T.Helper()
	quoted := regexp.MustCompile(`"files": (".*?")`).FindStringSubmatch(w.Refusal(err, code, `"files": "`).Hint)
	pattern, err := strconv.Unquote(quoted[1])
	w.Must(err)
	return pattern
}

func TestSideFilesOfShardsAreLeftOut(t *testing.T) {
	w := formattest.NewWorld(t)
	for i := range int64(2) {
		w.Write(fmt.Sprintf("out/%05d.parquet", i), formattest.Parquet(w, []struct{ Key int64 }{{i}}))
		w.Write(fmt.Sprintf("out/%05d_stats.json", i), []byte(`{"count": 1}`))
		w.Write(fmt.Sprintf("out/%05d.tar", i), w.Shard(0, "0.txt", fmt.Sprint(i)))
		w.Write(fmt.Sprintf("tfds/1.0.0/set-train.tfrecord-%05d-of-00002", i), formattest.Numbered(i, 1, 0))
		w.Write(fmt.Sprintf("bare/train-%05d-of-00002", i), formattest.WithGzip(formattest.Numbered(i, 1, 0)))
	}
	w.Write("tfds/1.0.0/label.labels.txt", []byte("cat\ndog\n"))
	w.Write("tfds/1.0.0/features.json", []byte(`{"a": 1}`))
	w.Write("bare/label_map.pbtxt", []byte("item {\n id: 1\n}\n"))
	w.Write("bare/README", []byte("notes\n"))
	w.Write("bare/sample.png", []byte(pngStart))
	for _, folder := range []string{"tfds", "bare"} {
		d := w.Open(folder)
		w.ExpectIDs(d, 0, 1)
		if about := d.Describe(); about.Files != 2 || len(about.Warnings) != 1 {
			t.Errorf("%s: %+v", folder, about)
		}
	}
	stated, err := w.TryOpen("tar", nil, "out")
	w.Must(err)
	_, err = w.TryOpen("", nil, "out/*")
	hinted := w.Open(suggested(w, err, "mixed_formats"))
	if got := w.Texts(w.Open("out"), "txt") + w.Texts(stated, "txt") + w.Texts(hinted, "txt"); got != "0 10 10 1" {
		t.Error(got)
	}
	w.Write("out/00002.tar", []byte("a failed download\n"))
	_, err = w.TryOpen("", nil, "out")
	w.Refusal(err, "mixed_formats", "00002.tar")
}

func TestShardsOfSeveralSplitsAreRefused(t *testing.T) {
	for _, names := range [][2]string{
		{"set-test.tfrecord-0-of-1", "set-train.tfrecord-0-of-1"},
		{"validation-0-of-1", "train-0-of-1"},
		{"val/a[1].record", "train/a[1].record"},
		{"test.record", "train.record"},
	} {
		w := formattest.NewWorld(t)
		w.Write("data/"+names[0], formattest.Numbered(5, 1, 0))
		w.Write("data/"+names[1], formattest.Numbered(0, 2, 0))
		_, err := w.TryOpen("", nil, "data")
		w.ExpectIDs(w.Open(suggested(w, err, "several_splits")), 0, 1)
	}
}

func TestAFolderOfTablesSuggestsAPattern(t *testing.T) {
	w := formattest.NewWorld(t)
	w.Write("set/README.md", []byte("notes\n"))
	w.Write("set/a.csv", []byte("x,y\n1,2\n3,4\n"))
	_, err := w.TryOpen("", nil, "set")
	if d := w.Open(suggested(w, err, "no_images")); d.Len() != 2 {
		t.Error(d.Len())
	}
	_, err = w.TryOpen("tfrecord", nil, "set")
	w.Refusal(err, "wrong_format", "a.csv")
}

func TestAPatternThatMatchesFilesAndAFolderReadsOnlyTheFiles(t *testing.T) {
	w := formattest.NewWorld(t)
	w.Write("set/a", formattest.Numbered(0, 2, 0))
	w.Write("set/old/a", formattest.Numbered(2, 1, 0))
	if got, both := w.Open("set/*").Len(), w.Open("set/a", "set/old").Len(); got != 2 || both != 3 {
		t.Errorf("%d records, and %d with the folder named", got, both)
	}
}

func TestAFolderOfArrowOrAudioIsRefusedByName(t *testing.T) {
	w := formattest.NewWorld(t)
	w.Write("saved/data-00000-of-00001.arrow", []byte("\xff\xff\xff\xff\x10\x01\x00\x00"))
	w.Write("saved/state.json", []byte(`{"_split": null}`))
	w.Write("speech/yes/a.wav", []byte("RIFF\x24\x08\x00\x00WAVEfmt "))
	w.Write("speech/metadata.jsonl", []byte(`{"file_name": "yes/a.wav"}`))
	_, err := w.TryOpen("", nil, "saved")
	w.Refusal(err, "unknown_format", "Arrow", "to_parquet", ".arrow")
	_, err = w.TryOpen("", nil, "speech")
	w.Refusal(err, "unknown_format", "WAV audio", "soundfile", "a.wav")
}

func TestZstdWrapsAnyRows(t *testing.T) {
	w := formattest.NewWorld(t)
	frames := append(formattest.WithZstd(formattest.Numbered(0, 2, 9)),
		formattest.WithZstd(formattest.Numbered(2, 1, 0))...)
	w.Write("set/a.tfrecord.zst", frames)
	w.Write("set/notes.txt.zst", formattest.WithZstd([]byte("notes\n")))
	w.Write("table", formattest.WithZstd([]byte("x,y\n1,2\n")))
	w.Write("shard", formattest.WithZstd(w.Shard(0, "0.txt", "3")))
	w.ExpectIDs(w.Open("set"), 2, 0, 1)
	if got := w.Texts(w.Open("table"), "y") + w.Texts(w.Open("shard"), "txt"); got != "23" {
		t.Error(got)
	}
	w.Write("cut", frames[:len(frames)-5])
	_, err := w.TryOpen("", nil, "cut")
	w.Refusal(err, "truncated_file", "zstd", `"cut"`)
	w.Write("long", []byte("\x28\xb5\x2f\xfd\x00\xa8\x09\x00\x00x"))
	_, err = w.TryOpen("", nil, "long")
	w.Refusal(err, "unknown_format", "window", "--long")
}

// labelled is images with a file "labels" beside them.
type labelled struct{ folder.Format }

func (labelled) Name() string { return "labelled" }

func (labelled) Locate(ctx context.Context, r *format.Request) (bool, error) {
	labels, err := r.Beside(ctx, "../outside", "labels")
	return labels != nil, err
}

func TestALocatorSeesFilesAppearBesideTheSelection(t *testing.T) {
	w := formattest.NewWorld(t)
	w.Formats = append(slices.Clone(w.Formats), labelled{})
	w.Restart()
	w.Write("images/a.png", []byte(pngStart))
	before := w.Open("images")
	if format.Outdated(t.Context(), before) {
		t.Error("a new source is outdated")
	}
	w.Write("labels", nil)
	got := before.Describe().Format + " " + w.Open("images").Describe().Format
	if got != "folder labelled" || !format.Outdated(t.Context(), before) {
		t.Error(got)
	}
}
