package pipeline

import (
	"archive/tar"
	"encoding/binary"
	"regexp"
	"strings"
	"testing"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/format/formattest"
	"batchwell/pipeline/tensor"
)

// follow expects a spec to be refused, and gives it with old replaced as the error advises.
// The groups of advice, which must match the error, are $1 and so on in the replacement.
func (w *world) follow(text, advice, old, replacement string) string {
	w.Helper()
	got, err := w.shown(text)
	if err == nil {
		w.Fatalf("%s\ngave %s, want a refusal", text, got)
	}
	problem := fault.From(err)
	message := problem.Detail + " " + problem.Hint
	pattern := regexp.MustCompile(advice)
	groups := pattern.FindStringSubmatchIndex(message)
	if groups == nil || !strings.Contains(text, old) {
		w.Fatalf("%s\n%v\ndoes not advise %s, or the spec lacks %s", text, err, advice, old)
	}
	return strings.Replace(text, old, string(pattern.ExpandString(nil, replacement, message, groups)), 1)
}

func TestHintsLeadToListsInCells(t *testing.T) {
	w := newWorld(t)
	w.write("tags.csv", []byte("id,tags\na,sun rain\nb,fog\n"))
	const tags = `{"files": "tags.csv", "features": {"tags": {"shape": [-1], "vocabulary": {"files": "tags.csv"}}}}`
	w.expect(w.follow(tags, `add ("separator": ".")`, `"shape"`, `$1, "shape"`), "tags=[[2 1] [0 0]] lengths=[2 1]")
	w.expect(w.follow(tags, `remove "shape"`, `"shape": [-1],`, ""), "tags=[1 0]")

	w.write("pairs.tsv", []byte("text\tlabels\ngood\t2,10\nbad\t7\n"))
	const pairs = `{"files": "pairs.tsv"}`
	w.expect(w.follow(pairs, `lists, give its feature ("separator": ".")`, "}", `, "features": {"labels": {$1}}}`),
		"labels=[[2 10] [7 0]] lengths=[2 1]")
	w.expectFeatures(w.follow(pairs, `set csv.decimal to (".")`, "}", `, "csv": {"decimal": $1}}`), "labels", "[2.1 7]")
}

func TestHintsLeadToExactIntegers(t *testing.T) {
	w := newWorld(t)
	w.write("t.csv", []byte("time,id,x\n1700000000001,9007199254740993,0.5\n1700000000002,1,1.5\n"))
	const times = `{"files": "t.csv", "features": {"x": {"from": ["time", "x"], "dtype": "float32"}}}`
	w.expect(w.follow(times, `use ("dtype": "\w+")`, `"dtype": "float32"`, "$1"),
		"x=[[1.700000000001e+12 0.5] [1.700000000002e+12 1.5]]")
	const ids = `{"files": "t.csv", "features": {"x": {"from": ["id", "x"]}}}`
	w.expect(w.follow(ids, `^("\w+") holds .* a feature of its own`, `"x": {"from": ["id", "x"]}`, `$1: {}, "x": {}`),
		"id=[9007199254740993 1] x=[0.5 1.5]")
}

func TestHintsLeadToARawArraysWidth(t *testing.T) {
	w := newWorld(t)
	w.examples("d", fields{"x": [][]byte{tensor.BytesOf([]float32{0.5, 1, 2, 3})}})
	const narrow = `{"files": "d", "features": {"x": {"raw": {"dtype": "uint8"}, "shape": [2, 2]}}}`
	w.expect(w.follow(narrow, `set raw.dtype to ("\w+")`, `"uint8"`, "$1"), "x=[[[0.5 1] [2 3]]]")
}

func TestHintsLeadPastNullInAList(t *testing.T) {
	w := newWorld(t)
	w.write("t.csv", []byte("a,b\n3,4\n"))
	const withNull = `{"files": "t.csv", "features": {"x": {"from": ["a", "b"], "mean": [null, 1]}}}`
	w.expect(w.follow(withNull, `a mean or offset of (\d)`, "null", "$1"), "x=[[3 3]]")
}

// planarTIFF is one RGB pixel with a strip for each channel.
func planarTIFF() []byte {
	const short, values = 3, 8 + 2 + 9*12 + 4
	file := []byte("II*\x00\x08\x00\x00\x00\x09\x00")
	for _, entry := range [][3]uint32{
		{256, 1, 1}, {257, 1, 1}, {258, 3, values}, {259, 1, 1}, {262, 1, 2},
		{273, 3, values + 6}, {277, 1, 3}, {279, 3, values + 12}, {284, 1, 2},
	} {
		file, _ = binary.Append(file, binary.LittleEndian, []uint32{short<<16 | entry[0], entry[1], entry[2]})
	}
	const pixels = values + 18
	file, _ = binary.Append(file, binary.LittleEndian, []uint16{0, 0, 8, 8, 8, pixels, pixels + 1, pixels + 2, 1, 1, 1})
	return append(file, 10, 20, 30)
}

func TestHintsLeadPastAnUnsupportedImage(t *testing.T) {
	w := newWorld(t)
	w.write("d/a/planar.tif", planarTIFF())
	w.write("d/b/plain.png", greyPNG([]byte{7}))
	w.expectFeatures(w.follow(`{"files": "d"}`, `planar.* set ("on_error": "skip")`, "}", ", $1}"),
		"image", "[[[[7 7 7]]]]", "label", "[1]")
}

func TestHintsLeadToTheRightImages(t *testing.T) {
	w := newWorld(t)
	w.write("train/1.png", greyPNG([]byte{200}))
	w.write("val.csv", []byte("file,y\n1.png,0\n"))
	const advice = `only under ("\w+").*give "features".*"image": \{"dir"`
	w.expectFeatures(w.follow(`{"files": "val.csv"}`, advice, "}", `, "features": {"file": {"image": {"dir": $1}}}}`),
		"file", "[[[[200 200 200]]]]")
}

func TestHintsLeadToAShardsRecords(t *testing.T) {
	w := newWorld(t)
	packer := &formattest.World{T: t}
	w.write("old.tar", packer.Shard(tar.FormatPAX, "0.cls", "3", "1.cls", "4"))
	w.write("new.tar", packer.Shard(tar.FormatPAX, "2.label", "5", "3.label", "6"))
	const both = `{"files": ["old.tar", "new.tar"]}`
	w.expectFeatures(w.follow(both, `let "files" name records of one kind`, `, "new.tar"`, ""), "cls", "[3 4]")
	w.expect(w.follow(both, `("from": "[a-z;]+")`, "}", `, "features": {"y": {$1}}}`), "y=[3 4 5 6]")
}

func TestHintsLeadIntoASplitsFolder(t *testing.T) {
	w := newWorld(t)
	for _, name := range []string{"train/cat/1.png", "train/dog/1.png", "val/dog/1.png"} {
		w.write("pets/"+name, greyPNG([]byte{1}))
	}
	w.expectFeatures(w.follow(`{"files": "pets"}`, `"files": ("[a-z/]+")`, `"pets"`, "$1"), "label", "[0 1]")
}

func TestHintsLeadToAListOfMasks(t *testing.T) {
	w := newWorld(t)
	masks := [][]byte{greyPNG([]byte{0, 1}), greyPNG([]byte{1, 0})}
	w.examples("d", fields{"image": [][]byte{photo(2, 1, 0)}, "masks": masks})
	const one = `{"files": "d", "features": {"image": {"image": {}}, "masks": {"mask": {"image": "image"}}}}`
	w.expectFeatures(w.follow(one, `use ("shape": \[-1\])`, `"masks": {`, `"masks": {$1, `),
		"masks", "[[[[0 1]] [[1 0]]]]")
}

func TestHintsLeadToCommasBetweenThousands(t *testing.T) {
	w := newWorld(t)
	w.write("t.tsv", []byte("price\tother\n1,200\t2,5\n950\t1,5\n12,500\t3,5\n"))
	stated := w.follow(`{"files": "t.tsv"}`, `thousands.* set it to (".")`, "}", `, "csv": {"decimal": $1}}`)
	// The other column is then no number.
	const features = `"features": {"price": {}, "other": {$1}}, "csv"`
	w.expectFeatures(w.follow(stated, `"other".*("dtype": "string")`, `"csv"`, features), "price", "[1200 950 12500]")
}

func TestHintsLeadToEitherReadingOfSpaces(t *testing.T) {
	w := newWorld(t)
	w.write("t.csv", []byte("ids,y\n101 202 102,1\n7 999,2\n"))
	const bare, chosen = `{"files": "t.csv"}`, `, "features": {"ids": {$1}}}`
	w.expect(w.follow(bare, `("shape": \[-1\])`, "}", chosen), "ids=[[101 202 102] [7 999 0]] lengths=[3 2]")
	w.expect(w.follow(bare, `("dtype": "\w+")`, "}", chosen), "ids=[101202102 7999]")
}

func TestHintsLeadToNumbersThatWouldBeText(t *testing.T) {
	w := newWorld(t)
	const bare = `{"files": "t.csv"}`
	w.write("t.csv", []byte("x,y\n\"1,250.75\",1\n3.5,2\n"))
	w.expectFeatures(w.follow(bare, `csv.decimal to (".")`, "}", `, "csv": {"decimal": $1}}`), "x", "[1250.75 3.5]")
	w.expect(w.follow(bare, `("dtype": "string")`, "}", `, "features": {"x": {$1}}}`), `x=["1,250.75" "3.5"]`)
	w.write("t.csv", []byte("x,y\n-,1\n3,2\n-,3\n"))
	w.expectFeatures(w.follow(bare, `found ("-").*csv.missing`, "}", `, "csv": {"missing": [$1]}}`), "x", "[-1 3 -1]")
	w.write("t.csv", []byte("Weights\nx,y\nkg,m\n3.5,1\n4,2\n"))
	const units = `, "csv": {"skip_rows": $1, "header": false, "columns": ["x", "y"]}}`
	w.expect(w.follow(bare, `csv.skip_rows to (\d+)`, "}", units), "x=[3.5 4] y=[1 2]")
}

func TestHintsLeadPastAShardsReadme(t *testing.T) {
	w := newWorld(t)
	packer := &formattest.World{T: t}
	image := string(greyPNG([]byte{1}))
	w.write("images.tar", packer.Shard(tar.FormatPAX,
		"README.md", "# Notes", "0.png", image, "0.cls", "3", "1.png", image, "1.cls", "4"))
	w.expectFeatures(w.follow(`{"files": "images.tar"}`, `("on_error": "skip")`, "}", ", $1}"), "cls", "[3 4]")
	const sideFile = `only member "README.md".*("where": "\S+ != \S+")\.`
	w.expectFeatures(w.follow(`{"files": "images.tar"}`, sideFile, "}", ", $1}"), "cls", "[3 4]")
	w.write("labels.tar", packer.Shard(tar.FormatPAX, "README.md", "# Notes", "0.cls", "3", "1.cls", "4"))
	w.expect(w.follow(`{"files": "labels.tar"}`, `("on_error": "skip")`, "}", `, "features": {"cls": {}}, $1}`),
		"cls=[3 4]")
}

func TestHintsLeadPastAnEmptyImageName(t *testing.T) {
	w := newWorld(t)
	w.write("a.png", greyPNG([]byte{7}))
	w.write("m.csv", []byte("file,y\na.png,0\n,1\na.png,2\n"))
	const manifest = `{"files": "m.csv", "features": {"file": {"image": {"dir": "."}}, "y": {}}}`
	w.expectFeatures(w.follow(manifest, `("on_error": "skip")`, `"features"`, `$1, "features"`), "y", "[0 2]")
}

func TestHintsLeadToATableFromR(t *testing.T) {
	w := newWorld(t)
	w.write("t.txt", []byte(`"a" "b"`+"\n"+`"1" 1.5 2`+"\n"+`"2" 3.5 4`+"\n"))
	const advice = `set csv.delimiter to (" ").* add ("skip_rows": 1, "header": false)`
	const options = `, "csv": {"delimiter": $1, $2, "columns": ["row", "a", "b"]}}`
	w.expectFeatures(w.follow(`{"files": "t.txt"}`, advice, "}", options), "a", "[1.5 3.5]", "b", "[2 4]")
}
