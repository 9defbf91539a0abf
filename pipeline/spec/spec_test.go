package spec

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf16"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
)

func parse(text string) (*Spec, error) { return Parse([]byte(text), limit.Defaults()) }

func top(keys string) string     { return `{"files": "d", ` + keys + `}` }
func feature(keys string) string { return top(`"features": {"i": {"image": {}}, "v": {` + keys + `}}`) }
func step(transform string) string {
	return feature(`"image": {"transforms": [` + transform + `]}`)
}

const boxes = `"shape": [-1, 4], "boxes": {"image": "i", "format": "xyxy", "normalized": true, "with": ["l"]}`

// refusals has one broken spec for each rule, and what the error must say.
var refusals = map[string]string{
	``:                       "is empty",
	`[]`:                     "must be an object",
	`{}`:                     "at least one file",
	"{\n \"files\": \"d\",}": "line 2, column 15",
	`{"files": "d"} x`:       "not valid JSON",
	"{\"files\": \"\xe9\"}":  "UTF-8",
	`{"files": 3}`:           "files must be a string or a list of them, not 3",
	`{"Files": "d"}`:         `did you mean "files"`,

	top(`"split": [null, 0.8]`):                                                 "split holds null",
	feature(`"from": [0, 1], "mean": [null, 1.5]`):                              "features.v.mean holds null",
	feature(`"from": [0, 1], "offset": [1, null]`):                              "offset holds null",
	feature(`"vocabulary": {"a": 1, "b": null}`):                                "vocabulary holds null",
	feature(`"image": {"std": [1, null, 1]}`):                                   "image.std holds null",
	feature(`"mask": {"image": "i", "colors": [[0, null, 0]]}`):                 "colors holds null",
	step(`{"resize": {"height": 8, "width": 8, "fit": "pad", "fill": [null]}}`): "fill holds null",
	step(`{"colour_noise": {}}`):                                                "use one of those",
	feature(`"separator": " ", "shape": []`):                                    "needs a list",
	feature(`"separator": " ", "serialized": true`):                             "cannot have both",

	top(`"files": "e"`):                                  "twice",
	top(`"shuffle": true`):                               "?shuffle=true",
	top(`"csv": {"delimiter": "tab"}`):                   "one character",
	top(`"csv": {"skip_rows": -1}`):                      "negative",
	top(`"split": [0.8, 0.2]`):                           "from < to",
	top(`"batch": {"mode": "paded"}`):                    `did you mean "padded"`,
	top(`"split_by": "id"`):                              `needs "split"`,
	top(`"max_skipped": 1`):                              "on_error",
	top(`"features": {}`):                                "inferred",
	top(`"batch": 32`):                                   "batch must be an object, not 32",
	top(`"batch": {"size": 0}`):                          "at least 1",
	top(`"batch": {"size": "8"}`):                        `batch.size must be a whole number, not "8"`,
	top(`"batch": {"size": 99999999}`):                   "--max-batch-size",
	top(`"batch": {"mode": "bucketed"}`):                 "batch.by is required",
	top(`"batch": {"by": "v"}`):                          "only to bucketed",
	top(`"batch": {"mode": "fixed", "pad_multiple": 8}`): "where batches are padded",

	feature(`"dtpye": "int64"`):                                            `did you mean "dtype"`,
	feature(`"dtype": "float"`):                                            "is not a dtype",
	feature(`"from": -1`):                                                  "column number from 0",
	feature(`"from": []`):                                                  "empty list",
	feature(`"shape": [null]`):                                             "write -1",
	feature(`"pad_to": 3`):                                                 "varying axis",
	feature(`"shape": [-1], "truncate": true`):                             `needs "pad_to"`,
	feature(`"dtype": "int64", "mean": 1`):                                 "float dtype",
	feature(`"std": 0`):                                                    "above 0",
	feature(`"from": [0, 1, 2], "mean": [1, 2]`):                           "2 values for 3 sources",
	feature(`"dtype": "float32", "offset": 1`):                             "integer dtypes",
	feature(`"unknown": 0`):                                                `needs "vocabulary"`,
	feature(`"vocabulary": ["a", "a"]`):                                    `"a" twice`,
	feature(`"vocabulary": {"file": "x"}`):                                 `{"files": ...}`,
	feature(`"raw": {}`):                                                   "raw.dtype",
	feature(`"image": true`):                                               "{} for the defaults",
	feature(`"image": {}, "mean": 0.5`):                                    `inside "image"`,
	feature(`"image": {}, "shape": [224, 224, 3]`):                         "counts images",
	feature(`"image": {}, "dtype": "int64"`):                               "uint8 or a float",
	feature(`"image": {"channels": 2}`):                                    "1, 3 or 4",
	feature(`"image": {"mean": [123, 116, 103]}`):                          "by 255",
	feature(`"geometry": "j"`):                                             `the features are "i", "v"`,
	feature(`"mask": {"image": "i"}, "shape": [-1, 2]`):                    "counts the masks",
	feature(`"mask": {"image": "i", "map": {"road": 1}}`):                  "classes from 0 to 65535",
	feature(`"keypoints": {"image": "i"}, "shape": [-1]`):                  "ends in 3",
	feature(`"keypoints": {"image": "i", "flip": [[1]]}, "shape": [3]`):    "two points",
	feature(`"keypoints": {"image": "i", "flip": [[1, 1]]}, "shape": [3]`): "a point twice",
	feature(`"mask": {"image": "v"}`):                                      "holds one image",
	feature(`"mask": {"image": "i", "colors": [[1, 2]]}`):                  "red, green, blue",
	feature(`"shape": [-1, 4], "boxes": {"image": "i"}`):                   "format is required",
	feature(`"shape": [4], "boxes": {"image": "i", "format": "xyxy"}`):     "normalized is required",

	feature(`"dtype": "int8", "mask": {"image": "i"}`): "255 by default",
	feature(`"shape": [-1, 4], "boxes": {"image": "i", "format": "xyxy", "normalized": true,
		"without": ["w"]}`): "boxes.without must name a feature",
	top(`"features": {"i": {"image": {}, "pad_to": [2, 2], "truncate": true},
		"v": {` + boxes + `}}`): "cannot follow",
	top(`"features": {"i": {"image": {}}, "l": {"shape": [-1]},
		"v": {"pad_to": 2, "truncate": true, ` + boxes + `}}`): "not truncated",

	step(`{}`):                        "exactly one",
	step(`{"resize": {"height": 8}}`): `"width"`,
	step(`{"resize": {"short_side": 8, "long_side": 9}}`):                           "one of the three",
	step(`{"resize": {"height": 8, "width": 8, "fill": 1}}`):                        `"fit": "pad"`,
	step(`{"center_crop": {"height": 99999999999, "width": 99999999999}}`):          "--max-pixels",
	step(`{"random_flip": {"p": 2}}`):                                               "from 0 to 1",
	step(`{"random_resized_crop": {"height": 8, "width": 8, "scale": [0.5, 0.1]}}`): "low <= high",
	step(strings.Repeat(`{"random_flip": {}},`, 40) + `{}`):                         "--max-transforms",
}

func TestRefusals(t *testing.T) {
	for text, want := range refusals {
		_, err := parse(text)
		if err == nil || !strings.Contains(err.Error(),
			want) || fault.From(err).Hint == "" || fault.From(err).Kind == fault.Internal {
			t.Errorf("%.200s\n got %v\nwant %q and a hint", text, err, want)
		}
	}
}

func TestNullLeavesAKeyOutAndIsAWordInAString(t *testing.T) {
	if id(t, feature(`"vocabulary": ["null"], "offset": null`)) != id(t, feature(`"vocabulary": ["null"]`)) {
		t.Error("a null key changed the id")
	}
}

func TestASeparatorImpliesAList(t *testing.T) {
	if id(t, feature(`"separator": "|"`)) != id(t, feature(`"separator": "|", "shape": [-1]`)) {
		t.Error("the shape is not [-1]")
	}
}

func id(t *testing.T, text string) string {
	t.Helper()
	s, err := parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return s.ID()
}

const short = `{"files": "d", "features": {"v": {"image": {"transforms": [{"random_flip": {}}]}},
	"n": {"dtype": "int64", "default": 9007199254740993}}}`

// Users store ids, in URLs and in the state folder.
func TestIDIsPinned(t *testing.T) {
	if got := id(t, short); got != "ee68e2e7bdb37acf01f912d4" {
		t.Errorf("got %s", got)
	}
}

func TestIDIgnoresSpellingButNotMeaning(t *testing.T) {
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(short)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	spelledOut := `{"batch": {"size": 32, "mode": "padded"}, "files": ["d"], "csv": null, "features": {
		"n": {"default": 9007199254740993, "from": ["n"], "shape": [], "dtype": "int64"},
		"v": {"dtype": "uint8", "image": {"channels": 3, "antialias": true,
			"transforms": [{"random_flip": {"p": 0.5}}]}}}}`
	for _, text := range []string{"\ufeff" + short, string(wide), spelledOut} {
		if id(t, text) != id(t, short) {
			t.Errorf("another id for %q", text)
		}
	}
	if id(t, strings.Replace(short, "993", "992", 1)) == id(t, short) {
		t.Error("the same id for another default")
	}
}

// FuzzSpec checks that what is accepted can be stored and read back unchanged.
func FuzzSpec(f *testing.F) {
	f.Add(short)
	f.Add(top(`"csv": {"missing": [], "group_by": 0}, "split": [0, 1], "split_by": "a",
		"features": {"v": {"vocabulary": {"files": "d"}, "default": ""}}`))
	for text := range refusals {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := parse(text)
		if err != nil {
			if fault.From(err).Kind == fault.Internal {
				t.Fatal(err)
			}
			return
		}
		stored, err := json.Marshal(s)
		if err != nil || id(t, string(stored)) != s.ID() || s.Clone().ID() != s.ID() {
			t.Fatalf("%s does not read back: %v", stored, err)
		}
	})
}
