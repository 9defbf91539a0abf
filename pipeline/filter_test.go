package pipeline

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"batchwell/pipeline/batch"
	"batchwell/pipeline/order"
)

func filtered(files, expression, rest string) string {
	return fmt.Sprintf(`{"files": %q, "where": %q%s}`, files, expression, rest)
}

func (w *world) keeps(files, rest string, wants map[string]string) {
	w.Helper()
	for expression, want := range wants {
		var got []int64
		err := w.each(filtered(files, expression, rest), order.Params{}, func(b *batch.Batch) {
			got = append(got, b.Records...)
		})
		if fmt.Sprint(got) != want || err != nil {
			w.Errorf("%s kept %v (%v), want %s", expression, got, err, want)
		}
	}
}

func TestFiltersOnATable(t *testing.T) {
	w := newWorld(t)
	w.write("t.csv", []byte(`id,type,price,day,tags,ok
1,a,1.5,2020-01-05,"['x', 'y']",true
2,,NA,2021-03-01,,false
3,b,3,2019-12-31,['y'],
`))
	const features = `, "features": {"id": {}}`
	w.keeps("t.csv", features, map[string]string{
		`id in [1, 3]`:                   "[0 2]",
		`type != ""`:                     "[0 2]",
		`!has(type)`:                     "[1]",
		`day >= "2020-01-01"`:            "[0 1]",
		`has(record.price) && price > 2`: "[2]",
		`price == null || price == 3`:    "[1 2]",
		`price < 2 && "price" in record`: "[0]",
		`"y" in tags`:                    "[0 2]",
		`has(ok) && !ok`:                 "[1]",
		`record[0] == 2`:                 "[1]",
	})
	w.refuse(filtered("t.csv", "price > 2", features), "missing_value", "record 1", "line 3", `has(record["price"])`)
	w.refuse(filtered("t.csv", "prize > 2", features), "invalid_where", "position 1", `did you mean "price"`)
	w.refuse(filtered("t.csv", "id > 9", features), "empty_filter", "none of the 3")
	w.refuse(filtered("t.csv", "1 / (id - 1) == 1", features), "where_failed", "record 0", "division by zero")
	w.refuse(filtered("t.csv", "price > 2", features+`, "on_error": "skip", "max_skipped": 0`), "too_many_skipped")
	w.keeps("t.csv", features+`, "on_error": "skip"`, map[string]string{"price > 2": "[2]"})
}

func TestFiltersOnExamples(t *testing.T) {
	w := newWorld(t)
	w.examples("d.tfrecord",
		fields{"n": []int64{0}, "a/b": texts("x"), "score": []float32{0.1}, "ids": []int64{1, 2, 3},
			"@steps": []any{[]int64{1}, []int64{2, 3}}},
		fields{"n": []int64{1}, "a/b": texts("y"), "score": []float32{0.7}, "ids": []int64{},
			"@steps": []any{[]int64{4, 5}}},
		fields{"n": []int64{2}, "a/b": texts("y"), "ids": []int64{9}, "@steps": []any{}},
	)
	const features = `, "features": {"n": {}}`
	w.keeps("d.tfrecord", features, map[string]string{
		`record["a/b"] == "y"`:                    "[1 2]",
		`n < 2 && score <= 0.1`:                   "[0]",
		`size(ids) <= 1`:                          "[1 2]",
		`ids == [9] || [1, 2, 3, 4] == ids + [4]`: "[0 2]",
		`size(ids) > 0 && ids[size(ids)-1] == 3`:  "[0]",
		`n < 2 && steps.exists(s, 3 in s)`:        "[0]",
		`true`:                                    "[0 1 2]",
	})
	w.refuse(filtered("d.tfrecord", "score > 0", features), "missing_value", "record 2", "d.tfrecord")
	w.refuse(filtered("d.tfrecord", "has(scores)", features), "invalid_where", `did you mean "score"`)
	w.refuse(filtered("d.tfrecord", "ids[0] == 1", features), "where_failed", "record 1")
}

func TestAFolderIsFilteredByClassIdOrName(t *testing.T) {
	w := newWorld(t)
	for _, name := range []string{"ant/1.png", "bee/1.png", "cat/1.png"} {
		w.write("d/"+name, greyPNG([]byte{1}))
	}
	w.keeps("d", "", map[string]string{
		`label in [0, 2]`: "[0 2]", `label == "bee"`: "[1]", `has(image) && size(image) > 8 && label > 1`: "[2]",
	})
	w.refuse(filtered("d", `label != "cta"`, ""), "invalid_where", "position 10", `did you mean "cat"`)
}

func TestAFilterThatOutgrowsItsRecordsIsStopped(t *testing.T) {
	w := newWorld(t)
	w.examples("d.tfrecord", fields{"ids": make([]int64, 3)}, fields{"ids": make([]int64, 300_000)})
	w.keeps("d.tfrecord", "", map[string]string{`ids.all(x, x == 0)`: "[0 1]"})
	w = w.with(func(c *Config) { c.Limits.WhereCost.Max = 200_000 })
	nested := filtered("d.tfrecord", "ids.all(a, ids.all(b, a == b))", "")
	w.refuse(nested, "invalid_where", "costs too much", "record 1")
}

// numbered writes a table whose n is each record's number.
func (w *world) numbered(name string, records int) {
	var table strings.Builder
	table.WriteString("n,user\n")
	for n := range records {
		fmt.Fprintf(&table, "%d,u%d\n", n, n/2)
	}
	w.write(name, []byte(table.String()))
}

func TestFiltersAndSharesServeTheRightRecordsOnceToEqualShards(t *testing.T) {
	const records = 200
	w := newWorld(t)
	w.numbered("t.csv", records)
	rapid.Check(t, func(t *rapid.T) {
		by := rapid.SampledFrom([]string{"", `, "split_by": "user"`}).Draw(t, "by")
		modulus := rapid.Int64Range(2, 4).Draw(t, "modulus")
		folds := rapid.SliceOfNDistinct(rapid.IntRange(0, 4), 1, 4, rapid.ID).Draw(t, "folds")
		var shares []string
		var want []int64
		for _, fold := range folds {
			share := fmt.Sprintf("[%v, %v]", float64(fold)/5, float64(fold+1)/5)
			shares = append(shares, share)
			batches := w.served(`{"files": "t.csv", "split": `+share+by+"}", order.Params{})
			want = append(want, slices.Concat(batches...)...)
		}
		want = slices.DeleteFunc(want, func(n int64) bool { return n%modulus == 0 })
		slices.Sort(want)

		rest := fmt.Sprintf(`, "split": [%s]%s, "batch": {"size": 7}`, strings.Join(shares, ","), by)
		text := filtered("t.csv", fmt.Sprintf("n %% %d != 0", modulus), rest)
		var got []int64
		params := order.Params{Shuffle: new(true), Seed: &modulus, Shards: rapid.Int64Range(1, 3).Draw(t, "shards")}
		steps := len(w.served(text, params))
		stop := rapid.IntRange(0, steps-1).Draw(t, "stop")
		var cursor string
		for params.Shard = range params.Shards {
			step := 0
			w.must(w.each(text, params, func(b *batch.Batch) {
				if step <= stop {
					got = append(got, b.Records...)
					cursor = b.Cursor
				}
				step++
			}))
			if step != steps {
				t.Fatalf("shard %d has %d batches, and the first has %d", params.Shard, step, steps)
			}
		}
		params.Cursor = cursor
		params.Shards = rapid.Int64Range(1, 3).Draw(t, "shards after resuming")
		for params.Shard = range params.Shards {
			got = append(got, slices.Concat(w.served(text, params)...)...)
		}
		slices.Sort(got)
		if !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestACursorCoversTheFilterAndTheShares(t *testing.T) {
	w := newWorld(t)
	w.numbered("t.csv", 200)
	const shares = `, "split": [[0, 0.4], [0.6, 1]]`
	cursor := w.firstCursor(filtered("t.csv", "n % 2 == 0", shares))
	w.served(filtered("t.csv", "n % 2 != 1", `, "split": [[0.6, 1], [0, 0.4]]`), order.Params{Cursor: cursor})
	w.expectChanged(filtered("t.csv", "n % 2 == 1", shares), cursor, "other data")
	w.expectChanged(filtered("t.csv", "n % 2 == 0", `, "split": [[0, 0.2], [0.4, 1]]`), cursor, "other data")
}

func TestAValueMayBeMissingOutsideTheSplit(t *testing.T) {
	w := newWorld(t)
	w.write("t.csv", []byte("n,x\n0,1\n1,\n"))
	failed := 0
	for _, share := range []string{"[0, 0.5]", "[0.5, 1]"} {
		if _, err := w.shown(filtered("t.csv", "x == 1", `, "split": `+share)); err != nil {
			failed++
		}
	}
	if failed != 1 {
		t.Errorf("%d of the two sides failed", failed)
	}
}

func TestBadShares(t *testing.T) {
	w := newWorld(t)
	for _, shares := range []string{"[]", "[0, 0.4, 0.6, 1]", "[[0, 0.5], [0.4, 1]]", "[[0.5, 0.5]]", "[[0, 1], 2]"} {
		w.refuse(`{"files": "t.csv", "split": `+shares+"}", "invalid_spec", "split")
	}
}

func TestAJSONManifestKeepsEachImageOnOneSide(t *testing.T) {
	w := newWorld(t)
	var manifest strings.Builder
	for n := range 60 {
		fmt.Fprintf(&manifest, `{"file": "%d.png", "about": {"n": %d}}`+"\n", n/2, n)
		w.write(fmt.Sprintf("m/%d.png", n/2), greyPNG([]byte{1}))
	}
	w.write("m/t.jsonl", []byte(manifest.String()))
	served := slices.Concat(w.served(filtered("m/t.jsonl", "about.n >= 2", `, "split": [0, 0.5]`), order.Params{})...)
	for _, n := range served {
		if n < 2 || !slices.Contains(served, n^1) {
			t.Fatalf("record %d is among %v", n, served)
		}
	}
}
