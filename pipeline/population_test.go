package pipeline

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"batchwell/pipeline/order"
)

func (w *world) described(text string) Description {
	w.Helper()
	dataset, err := w.open(text)
	w.must(err)
	defer dataset.Close()
	return dataset.Describe()
}

func TestAVocabularyIsLimitedByCountAndFilter(t *testing.T) {
	w := newWorld(t)
	w.examples("d.tfrecord",
		fields{"n": []int64{10}, "words": texts("d", "b", "d", "a")},
		fields{"n": []int64{9}, "words": texts("c", "d", "b")},
		fields{"n": []int64{-2}, "words": texts("e", "c")},
	)
	for _, c := range [][3]string{
		{"words", `"min_count": 2`, `["b","c","d"]`},
		{"words", `"max_size": 2`, `["b","d"]`},
		{"words", `"where": "n < 10"`, `["b","c","d","e"]`},
		{"words", `"where": "n < 10", "min_count": 2`, `["c"]`},
		{"n", `"min_count": 1`, `[-2,9,10]`},
	} {
		text := fmt.Sprintf(`{"files": "d.tfrecord", "features": {"v": {"from": %q, "shape": [-1], "unknown": -1,
			"vocabulary": {"files": "d.tfrecord", %s}}}}`, c[0], c[1])
		if got, _ := json.Marshal(w.described(text).Vocabularies["v"]); string(got) != c[2] {
			t.Errorf("%s: got %s, want %s", c[1], got, c[2])
		}
	}
	const words = `{"files": "d.tfrecord", "features": {"words": {"shape": [-1], "vocabulary": {"files": "d.tfrecord", `
	w.expect(`{"files": "d.tfrecord", "features": {"n": {"vocabulary": {"files": "d.tfrecord"}}}}`, "n=[2 1 0]")
	w.refuse(words+`"min_count": 9}}}}`, "empty_vocabulary", "min_count")
	w.refuse(words+`"min_cuont": 9}}}}`, "invalid_spec", `did you mean "min_count"`)
	w.refuse(words+`"where": "m > 0"}}}}`, "invalid_where", `feature "words"`)

	w = w.with(func(c *Config) { c.Limits.Vocabulary.Max = 2 })
	w.described(words + `"max_size": 2}}}}`)
	w.refuse(words+`"max_size": 3}}}}`, "limit_exceeded")
}

func TestAVocabularysSplitHasTheSidesOfADatasets(t *testing.T) {
	w := newWorld(t)
	var manifest strings.Builder
	manifest.WriteString("file,n,user\n")
	for n := range 40 {
		fmt.Fprintf(&manifest, "%d.png,%02d,u%d\n", n/2, n, n/4)
		w.write(fmt.Sprintf("m/%d.png", n/2), greyPNG([]byte{1}))
	}
	w.write("m/t.csv", []byte(manifest.String()))
	w.numbered("t.csv", 40)
	for _, c := range [][2]string{{"t.csv", ""}, {"t.csv", `, "split_by": "user"`}, {"m/t.csv", ""}} {
		train := fmt.Sprintf(`{"files": %q, "split": [[0, 0.3], [0.6, 1]]`, c[0])
		want := slices.Concat(w.served(train+c[1]+`, "features": {"n": {}}}`, order.Params{})...)
		validation := fmt.Sprintf(`{"files": %q, "split": [0.3, 0.6]%s,
			"features": {"n": {"unknown": -1, "vocabulary": %s}}}}`, c[0], c[1], train)
		var got []int64
		for _, value := range w.described(validation).Vocabularies["n"].List {
			var n int64
			_, err := fmt.Sscanf(value, "%d", &n)
			w.must(err)
			got = append(got, n)
		}
		slices.Sort(got)
		if !slices.Equal(got, want) {
			t.Errorf("%v: got %v, want %v", c, got, want)
		}
	}
}

func TestStandardize(t *testing.T) {
	w := newWorld(t)
	w.write("train.csv", []byte("a,b,list\n1,5,\"1,,3\"\n3,5,\"3,1\"\nNA,5,\n"))
	w.write("test.csv", []byte("a,b,list\n4,7,\"0,2\"\n,5,\"1,1\"\n"))
	const text = `{"files": "test.csv", "batch": {"size": 1}, "features": {
		"x": {"from": ["a", "b"], "default": 2, "standardize": {"files": "train.csv"}},
		"y": {"from": "list", "shape": [2], "standardize": {"files": "test.csv", "where": "b == 7"}},
		"z": {"from": "list", "shape": [-1], "standardize": {"files": "train.csv"}}}}`
	w.expect(text, "x=[[2 2]] y=[[-1 1]] z=[[-2 0]] lengths=[2] | x=[[0 0]] y=[[0 0]] z=[[-1 -1]] lengths=[2]")
	if got := fmt.Sprint(w.described(text).Statistics); got != "map[x:{[2 5] [1 1]} y:{[1] [1]} z:{[2] [1]}]" {
		t.Errorf("got %s", got)
	}
	cursor := w.firstCursor(text)
	w.write("train.csv", []byte("a,b,list\n1,5,\"1,3\"\n9,5,\"3,1\"\n"))
	w.with().expectChanged(text, cursor, "statistics")

	const a = `{"files": "test.csv", "features": {"a": {"standardize": `
	w.refuse(a+`{"files": "test.csv", "where": "b == 5"}}}}`, "empty_statistics", `"a"`)
	w.refuse(a+`{"files": "test.csv"}, "mean": 1}}}`, "invalid_spec", "mean")
	w.refuse(a+`{"split": [0, 1]}}}}`, "invalid_spec", "standardize.files")
}

func TestStatisticsDependOnNoWorkerCount(t *testing.T) {
	w := newWorld(t)
	var table strings.Builder
	table.WriteString("a\n")
	for n := range 20_000 {
		fmt.Fprintln(&table, 1e9+float64(n*n%1009)/7)
	}
	w.write("t.csv", []byte(table.String()))
	const text = `{"files": "t.csv", "features": {"a": {"standardize": {"files": "t.csv", "split": [0, 0.8]}}}}`
	alone := fmt.Sprint(w.with(func(c *Config) { c.Workers = 1 }).described(text).Statistics)
	if together := fmt.Sprint(w.described(text).Statistics); alone != together {
		t.Errorf("one worker found %s, and three found %s", alone, together)
	}
}
