package pipeline

import (
	"strings"
	"testing"
)

func TestBareQuotesReadWithFilesAlone(t *testing.T) {
	w := newWorld(t)
	w.write("dev.tsv", []byte("text\tlabel\n\"It was late\t1\nplain\t0\nhe said\"\t2\n"))
	w.expect(`{"files": "dev.tsv"}`, `label=[1 0 2] text=["\"It was late" "plain" "he said\""]`)
	w.expect(`{"files": "dev.tsv", "csv": {"quote": "\""}, "features": {"label": {}}}`, "label=[2]")
	w.refuse(`{"files": "dev.tsv", "csv": {"quote": "'"}}`, "invalid_spec", "csv.quote", `"none"`)

	w.write("pandas.tsv", []byte("text\tlabel\n\"say \"\"hi\"\"\"\t1\n\"two\nlines\"\t0\n"))
	w.expect(`{"files": "pandas.tsv"}`, `label=[1 0] text=["say \"hi\"" "two\nlines"]`)
}

func TestAnUnclosedQuoteBetweenCommasNamesTheKey(t *testing.T) {
	w := newWorld(t)
	w.write("t.csv", []byte("text,label\n\"open,1\nplain,0\n"))
	w.refuse(`{"files": "t.csv"}`, "unclosed_quote", `csv.quote to "none"`)
	w.expect(`{"files": "t.csv", "csv": {"quote": "none"}}`, `label=[1 0] text=["\"open" "plain"]`)
}

func TestOnlyFreeTextKeepsItsSpaces(t *testing.T) {
	w := newWorld(t)
	const text = `{"files": "t.csv", "features": {"code": {"dtype": "string"}, "n": {"dtype": "int64"},
		"lang": {"vocabulary": {"files": "t.csv"}}}}`
	w.write("t.csv", []byte("n,code,lang\n 1,    return x, py\n2,pass,py\n"))
	w.expect(text, `code=["    return x" "pass"] lang=[0 0] n=[1 2]`)
	w.write("t.csv", []byte("n, code, lang\n1, return x, py\n2,  pass, py\n"))
	w.expect(text, `code=["return x" "pass"] lang=[0 0] n=[1 2]`)
}

func TestSpacesBetweenThousands(t *testing.T) {
	w := newWorld(t)
	for _, space := range []string{" ", "\u00a0", "\u2009", "\u202f"} {
		w.write("t.csv", []byte(strings.ReplaceAll("pay;y\n52_000,5;1\n1_250,75;0\n", "_", space)))
		w.expect(`{"files": "t.csv"}`, "pay=[52000.5 1250.75] y=[1 0]")
	}
}

func TestCommasSeparateIntegersInACell(t *testing.T) {
	w := newWorld(t)
	w.write("t.tsv", []byte("text\ttags\nso good\t4,27\nso bad\t3\nso so\t6,0\n"))
	w.expect(`{"files": "t.tsv", "features": {"tags": {"dtype": "int64", "shape": [-1]}}, "batch": {"mode": "ragged"}}`,
		"tags=[4 27 3 6 0] lengths=[2 1 2]")
}

func TestAManifestSeparatedBySpaces(t *testing.T) {
	w := newWorld(t)
	w.write("a.png", greyPNG([]byte{10}))
	w.write("b.png", greyPNG([]byte{20}))
	w.write("train.txt", []byte("a.png 3\nb.png 4\n"))
	w.expect(`{"files": "train.txt"}`,
		"column_0=[[[[10 10 10]]] [[[20 20 20]]]] lengths=[[1 1] [1 1]] column_1=[3 4]")
}

func TestFeaturesDoNotSettleTheHeader(t *testing.T) {
	w := newWorld(t)
	w.write("t.csv", []byte("word\ncat\nword\ndog\n"))
	w.expect(`{"files": "t.csv", "features": {"w": {"from": 0}}}`, `w=["word" "cat" "word" "dog"]`)
	w.refuse(`{"files": "t.csv", "features": {"word": {"default": ""}}}`, "header_unclear", "csv.header to true")
	w.expect(`{"files": "t.csv", "csv": {"header": true}, "features": {"word": {}}}`, `word=["cat" "word" "dog"]`)
}
