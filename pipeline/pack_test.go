package pipeline

import (
	"fmt"
	"strings"
	"testing"

	"batchwell/pipeline/batch"
	"batchwell/pipeline/order"
)

const ids = number + `, "shape": [-1]`

// lists writes records of these lengths. Record n counts from 10 * (n + 1), and a negative length is a bad record.
func (w *world) lists(name string, lengths ...int) {
	var records []fields
	for n, length := range lengths {
		values := []int64{}
		for i := range length {
			values = append(values, int64(10*(n+1)+i))
		}
		records = append(records, fields{"v": values})
		if length < 0 {
			records[n]["v"] = texts("bad")
		}
	}
	w.examples(name, records...)
}

// rows shows each batch's first feature and its records.
func (w *world) rows(text string) string {
	w.Helper()
	var batches []string
	w.must(w.each(text, order.Params{}, func(b *batch.Batch) {
		shown := fmt.Sprint(nested(&b.Features[0].Tensor), b.Records)
		for _, bad := range b.Skipped {
			shown += fmt.Sprint(" -", *bad.Record)
		}
		batches = append(batches, shown)
	}))
	return strings.Join(batches, " | ")
}

func TestPackedRowsHoldEveryValue(t *testing.T) {
	w := newWorld(t)
	w.lists("d", 3, 6, 0, 1, 2)
	for packing, want := range map[string]string{
		"concat":   "[[10 11 12 20] [21 22 23 24]][0 1 1 -1] | [[25 40 50 51]][1 3 4]",
		"best_fit": "[[20 21 22 23] [10 11 12 40]][1 -1 0 3] | [[50 51 24 25]][4 1]",
	} {
		rules := `"batch": {"mode": "packed", "size": 2, "length": 4, "packing": "` + packing + `"}`
		if got := w.rows(one(ids, rules)); got != want {
			t.Errorf("%s got %s, want %s", packing, got, want)
		}
	}
}

func TestABadRecordIsNotPackedInSilence(t *testing.T) {
	w := newWorld(t)
	w.lists("d", 2, -1, 2)
	for _, packing := range []string{"concat", "best_fit"} {
		rules := `"batch": {"mode": "packed", "length": 4, "packing": "` + packing + `"}`
		w.refuse(one(ids, rules), "wrong_type", "record 1")
		if got := w.rows(one(ids, rules, `"on_error": "skip"`)); !strings.HasSuffix(got, "] -1") {
			t.Errorf("%s got %s", packing, got)
		}
	}
}

func TestARecordInSeveralRowsIsSkippedOnce(t *testing.T) {
	w := newWorld(t)
	w.examples("d", fields{"v": []int64{1, 2, 3, 4, 5}}, fields{"v": []int64{6}, "z": []int64{1}})
	text := `{"files": "d", "features": {"v": {` + ids + `}, "z": {"dtype": "int64"}}, "on_error": "skip",
		"max_skipped": 1, "batch": {"mode": "packed", "length": 2, "size": 2}}`
	if got := w.rows(text); got != "[[0 0] [0 0]][] -0 | [[6 0]][1]" {
		t.Errorf("got %s", got)
	}
}

func TestMaxTokensBoundsEachPaddedBatch(t *testing.T) {
	w := newWorld(t)
	w.lists("d", 1, 4, 2, 1, 3)
	rules := func(most int) string {
		return fmt.Sprintf(`"batch": {"mode": "bucketed", "by": "v", "max_tokens": %d}`, most)
	}
	want := "[[20 21 22 23]][1] | [[50 51 52]][4] | [[10 0] [40 0] [30 31]][0 3 2]"
	if got := w.rows(one(ids, rules(6))); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	w.refuse(one(ids, rules(3)), "too_long", "record 1", `file "d"`, `"max_length": 3`)
}

// books has records of these lengths, with a second list, a list of words, and features that are not packed.
func (w *world) books(name string, lengths ...int) {
	var records []fields
	for n, length := range lengths {
		var values, pairs []int64
		var words []string
		for i := range length {
			values = append(values, int64(n*100_000+i))
			pairs = append(pairs, int64(i), int64(n))
			words = append(words, strings.Repeat(fmt.Sprint(i), i%4))
		}
		records = append(records, fields{
			"v": values, "pairs": pairs, "words": texts(words...), "year": []int64{int64(1900 + n)},
			"title": texts(fmt.Sprint("the book numbered ", n)), "tags": pairs[:min(n, len(pairs))],
		})
	}
	w.examples(name, records...)
}

func TestLongRecordsFromTheCacheGiveTheSameBatches(t *testing.T) {
	plain := newWorld(t)
	plain.books("d", 17_000, 3, 8_193, 700)
	plain.books("e", 10_000, 100)
	const features = `"features": {"v": {` + ids + `}, "year": {"dtype": "int32"},
		"pairs": {"dtype": "int32", "shape": [-1, 2]}, "title": {"dtype": "string"},
		"words": {"dtype": "string", "shape": [-1]},
		"tags": {"dtype": "int64", "shape": [-1], "pad_to": [4]}}`
	caches := map[string]func(*Config){
		"memory": func(c *Config) { c.CacheSize = 64 << 20 },
		"small":  func(c *Config) { c.CacheSize = 400 << 10 },
		"disk": func(c *Config) {
			c.CacheSize = 64 << 20
			c.CacheDir = t.TempDir()
		},
	}
	params := order.Params{Shuffle: new(true), Seed: new(int64(3)), Shards: 2, Shard: 1}
	const mix = `"mix": [{"files": "d", "weight": 2}, {"files": "e", "weight": 1}]`
	for _, files := range []string{`"files": "d"`, mix} {
		for _, packing := range []string{"concat", "best_fit"} {
			rules := `{"mode": "packed", "by": "v", "size": 2, "length": 300, "packing": "` + packing + `"}`
			text := `{` + files + `, ` + features + `, "batch": ` + rules + `}`
			want := plain.digest(text, params)
			for name, cache := range caches {
				w := plain.with(cache)
				for pass := range 2 {
					if w.digest(text, params) != want {
						t.Errorf("%s, %s: pass %d differs with the cache %q", files, packing, pass, name)
					}
				}
				if w.engine.Stats().CacheEntries == 0 {
					t.Errorf("%s, %s: the cache %q holds nothing", files, packing, name)
				}
			}
		}
	}
}
